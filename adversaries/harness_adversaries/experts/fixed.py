"""Sequences with no randomness, on which following the past goes wrong."""

import numpy as np

from harness import Adversary, Dimension
from harness.compiled import Matrix


def ftl_killer(horizon: int, dimension: Dimension = 2) -> Matrix:
    """Two experts trade the lead, and the leader always loses next. Any others always lose."""
    losses = np.ones((horizon, dimension))
    losses[1::2, 0] = losses[::2, 1] = 0.0
    losses[0, 0] = 0.5
    return losses


def switch(horizon: int, dimension: Dimension = 5) -> Matrix:
    """The first expert alone loses for a third of the rounds, and then all the others do."""
    losses = np.zeros((horizon, dimension))
    losses[: horizon // 3, 0] = losses[horizon // 3 :, 1:] = 1.0
    return losses


FTL_KILLER = Adversary.from_function(ftl_killer, name="ftl-killer", game="experts")
SWITCH = Adversary.from_function(switch, name="switch", game="experts")
