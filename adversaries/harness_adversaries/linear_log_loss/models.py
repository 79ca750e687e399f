"""Labels drawn from a true linear model."""

import numpy as np

from harness import Adversary, Fraction
from harness.compiled import Matrix
from harness_adversaries.convex.unit import Features, Settings


def linear_model(
    horizon: int,
    rng: np.random.Generator,
    settings: Settings,
    dimension: Features = 5,
    norm: Fraction = 0.9,
) -> Matrix:
    """Features of -1 or +1, and labels from a hidden model whose entries' sizes sum to `norm`."""
    truth = norm * rng.dirichlet(np.ones(dimension)) * rng.choice([-1, 1], dimension)
    features = rng.choice([-1.0, 1.0], (horizon, dimension))
    labels = np.where(rng.uniform(-1, 1, horizon) < features @ truth, 1.0, -1.0)
    return np.column_stack([settings["feature_bound"] * features, labels])


def betrayal(
    horizon: int, rng: np.random.Generator, settings: Settings, dimension: Features = 5
) -> Matrix:
    """The label is the first feature, until that is wrong in the last three rounds."""
    features = rng.choice([-1.0, 1.0], (horizon, dimension))
    labels = features[:, 0].copy()
    labels[-3:] *= -1
    return np.column_stack([settings["feature_bound"] * features, labels])


MODEL = Adversary.from_function(linear_model, name="linear-model", game="linear-log-loss")
BETRAYAL = Adversary.from_function(betrayal, name="betrayal", game="linear-log-loss")
