"""What the synthetic adversaries share: features of norm at most 1, and labels within [-1, 1]."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from harness.compiled import Matrix
from harness.games.convex.losses import Loss
from harness.limits import MAX_DIMENSION

Features = Annotated[int, Meta(ge=1, le=MAX_DIMENSION)]
Settings = Mapping[str, Any]


def made_for(loss: Loss | None = None) -> Callable[[Settings], Settings]:
    """The settings of an adversary with this loss. With none, its parameter `loss` may name one."""

    def requires(params: Settings) -> Settings:
        chosen = loss or params["loss"]
        return {"feature_bound": 1.0, "label_bound": 1.0} | ({"loss": chosen} if chosen else {})

    return requires


def directions(rng: np.random.Generator, count: int, dimension: int) -> Matrix:
    """Uniform on the unit sphere, one a row."""
    points = rng.standard_normal((count, dimension))
    return np.asarray(points / np.linalg.norm(points, axis=1, keepdims=True))
