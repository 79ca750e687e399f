"""The last asset pays nothing until learners have dropped it, and then is the only one to pay."""

import numpy as np

from harness import Adversary, Dimension
from harness.compiled import Matrix


def _waking(horizon: int, dimension: int, awake: slice) -> Matrix:
    returns = np.ones((horizon, dimension))
    returns[:, -1] = 0.0
    returns[awake] = 1.0 - returns[awake]
    return returns


def flip(horizon: int, dimension: Dimension = 2) -> Matrix:
    """The last asset sleeps for half the rounds, then alternates with the others."""
    return _waking(horizon, dimension, slice(horizon // 2, None, 2))


def dormant(horizon: int, dimension: Dimension = 2) -> Matrix:
    """The last asset sleeps for nine tenths of the rounds, then alone pays."""
    return _waking(horizon, dimension, slice(9 * horizon // 10, None))


def late(horizon: int, dimension: Dimension = 2) -> Matrix:
    """The last asset alone pays in the last three rounds, too late to repay the shock."""
    return _waking(horizon, dimension, slice(-3, None))


FLIP = Adversary.from_function(flip, name="flip")
DORMANT = Adversary.from_function(dormant, name="dormant")
LATE = Adversary.from_function(late, name="late")
