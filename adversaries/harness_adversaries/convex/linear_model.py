"""Regression or classification with a true linear model, under any of the losses."""

import numpy as np

from harness import Adversary, NonNegative
from harness.compiled import Matrix
from harness.games.convex.losses import CLASSIFYING, Loss
from harness_adversaries.convex.unit import Features, Settings, directions, made_for


def linear_model(
    horizon: int,
    rng: np.random.Generator,
    settings: Settings,
    dimension: Features = 5,
    norm: NonNegative = 0.5,
    noise: NonNegative = 0.1,
    loss: Loss | None = None,
) -> Matrix:
    """Features on the unit sphere, and a hidden model of this `norm`. The label is its prediction
    plus normal `noise`, cut to [-1, 1], or the sign of that under a loss that classifies."""
    truth, features = norm * directions(rng, 1, dimension)[0], directions(rng, horizon, dimension)
    labels = np.clip(features @ truth + noise * rng.standard_normal(horizon), -1, 1)
    if (loss or settings["loss"]) in CLASSIFYING:
        labels = np.where(labels >= 0, 1.0, -1.0)
    return np.column_stack([features, labels])


ADVERSARY = Adversary.from_function(
    linear_model, name="linear-model", game="convex", requires=made_for()
)
