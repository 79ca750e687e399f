"""The two experiments of the first MetaGrad paper. The loss |w - y| has no curvature, and yet
both allow logarithmic regret, which a learner with a rate of order 1/sqrt(t) misses."""

import numpy as np

from harness import Adversary
from harness.compiled import Matrix
from harness_adversaries.convex.unit import made_for


def fixed(horizon: int) -> Matrix:
    """The same loss |w - 1/4| in every round."""
    return np.tile([1.0, 0.25], (horizon, 1))


def stochastic(horizon: int, rng: np.random.Generator) -> Matrix:
    """The loss |w - y|, where y is 1/2 with probability 0.6 and otherwise -1/2."""
    return np.column_stack([np.ones(horizon), np.where(rng.random(horizon) < 0.6, 0.5, -0.5)])


FIXED, STOCHASTIC = (
    Adversary.from_function(
        f, name=f"absolute-{f.__name__}", game="convex", requires=made_for("absolute")
    )
    for f in (fixed, stochastic)
)
