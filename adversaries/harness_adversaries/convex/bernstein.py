"""Absolute losses that meet the Bernstein condition with a chosen exponent beta, and no larger.

The label is u.x plus noise in [-1/2, 1/2] with density proportional to |z|^(2/beta - 2). At a
distance z from u, the linearised excess loss then has a second moment of order z^2 and a mean of
order z^(2/beta). MetaGrad's expected regret is of order T^((1 - beta)/(2 - beta)), up to
logarithms.
"""

from typing import Annotated

import numpy as np
from msgspec import Meta

from harness import Adversary
from harness.compiled import Matrix
from harness_adversaries.convex.unit import Features, directions, made_for

Exponent = Annotated[float, Meta(gt=0, le=1)]


def bernstein(
    horizon: int, rng: np.random.Generator, dimension: Features = 2, exponent: Exponent = 0.5
) -> Matrix:
    """Median regression, from as easy as a curved loss at exponent 1 to the worst case near 0."""
    truth, features = directions(rng, 1, dimension)[0] / 2, directions(rng, horizon, dimension)
    draws = rng.uniform(-1, 1, horizon)
    noise = np.sign(draws) * np.abs(draws) ** (exponent / (2 - exponent)) / 2
    return np.column_stack([features, np.clip(features @ truth + noise, -1, 1)])


ADVERSARY = Adversary.from_function(
    bernstein, name="bernstein", game="convex", requires=made_for("absolute")
)
