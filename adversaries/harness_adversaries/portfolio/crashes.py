"""A market with heavy tails and sudden falls."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from harness import Adversary, Dimension, Fraction
from harness.compiled import Matrix
from harness_adversaries.portfolio.lognormal import Drift, Volatility

_LARGEST_LOG_RETURN = 300.0  # the tails are heavy enough to overflow exp


def crashes(
    horizon: int,
    rng: np.random.Generator,
    dimension: Dimension = 5,
    drift: Drift = 0.001,
    volatility: Volatility = 0.02,
    freedom: Annotated[float, Meta(gt=2)] = 3.0,
    probability: Fraction = 0.002,
    depth: Fraction = 0.6,
) -> Matrix:
    """Student-t log returns with `freedom` degrees. With `probability` a round is a crash, in
    which each asset loses a further share that is uniform between 0 and `depth`."""
    returns = rng.standard_t(freedom, (horizon, dimension))
    returns *= volatility * np.sqrt(1 - 2 / freedom)
    returns += drift
    np.exp(returns.clip(-_LARGEST_LOG_RETURN, _LARGEST_LOG_RETURN, out=returns), out=returns)
    crashed = np.flatnonzero(rng.random(horizon) < probability)
    returns[crashed] *= 1 - depth * rng.random((len(crashed), dimension))
    return returns


ADVERSARY = Adversary.from_function(crashes, name="crashes")
