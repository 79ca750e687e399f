"""Cover's example, in which no asset gains and rebalancing does."""

import numpy as np

from harness import Adversary, Dimension
from harness.compiled import Matrix


def cover(horizon: int, dimension: Dimension = 2) -> Matrix:
    """Cash beside an asset that doubles and halves in turn. Further assets repeat that pair."""
    returns = np.ones((horizon, dimension))
    returns[0::2, 1::2] = 2.0
    returns[1::2, 1::2] = 0.5
    return returns


ADVERSARY = Adversary.from_function(cover, name="cover")
