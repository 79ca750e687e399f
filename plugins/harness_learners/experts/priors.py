"""The parameters of exponential weights: a prior over the experts, and a rate."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from harness import InputError, NonNegative
from harness.compiled import Vector

Rate = Annotated[float, Meta(ge=1e-100, le=1e100)]  # so that rate x total loss stays finite
Weights = list[NonNegative] | None


def log_prior(weights: Weights, dimension: int) -> Vector:
    """The logs of `weights`, scaled to sum to one. Uniform without them."""
    prior: Vector = np.ones(dimension) if weights is None else np.array(weights)
    if len(prior) != dimension:
        raise InputError(f"weights has {len(prior)} entries for {dimension} experts")
    if not prior.any():
        raise InputError("weights are all zero")
    prior /= prior.max()
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(prior / prior.sum()))
