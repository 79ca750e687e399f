"""Independent tosses of a coin that shows +1 or -1."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from harness import Adversary
from harness.compiled import Matrix


def biased(
    horizon: int, rng: np.random.Generator, mean: Annotated[float, Meta(ge=-1, le=1)] = 0.1
) -> Matrix:
    """A coin that shows +1 with probability (1 + mean)/2, and otherwise -1."""
    return np.where(rng.random((horizon, 1)) < (1 + mean) / 2, 1.0, -1.0)


def fair(horizon: int, rng: np.random.Generator) -> Matrix:
    """A fair coin: no bettor's capital ever reaches c with probability above 1/c."""
    return biased(horizon, rng, 0.0)


BIASED = Adversary.from_function(biased, name="biased", game="betting")
FAIR = Adversary.from_function(fair, name="fair", game="betting")
