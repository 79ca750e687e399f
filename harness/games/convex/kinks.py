"""The absolute and hinge losses, as max(low r, high r) in the residual r = w.x - y.

For any point w and any slopes a in [low, high], the duality gap is

    sum_t [max(low r, high r) - a r] + max over v in the domain of (sum_t a x).(w - v).
"""

import math
from typing import NamedTuple

import numpy as np

from harness.compiled import Matrix, Vector
from harness.games.convex.losses import HINGE
from harness.numerics.domains import Domain


class Kinks(NamedTuple):
    """Rounds, each with its slopes below and above the kink, beside a linear term `pull`."""

    features: Matrix
    labels: Vector
    low: Vector
    high: Vector
    pull: Vector

    def residuals(self, point: Vector) -> Vector:
        return self.features @ point - self.labels

    def losses(self, residuals: Vector) -> Vector:
        return np.maximum(self.low * residuals, self.high * residuals)

    def gap(self, domain: Domain, point: Vector, residuals: Vector, slopes: Vector) -> float:
        slopes = np.clip(slopes, self.low, self.high)
        slack = float((self.losses(residuals) - slopes * residuals).sum())
        return slack + domain.descent(self.pull + slopes @ self.features, point)


def kinks_of(kind: int, features: Matrix, labels: Vector) -> Kinks:
    """Equal rounds become one with steeper slopes, or they would all be in doubt together."""
    keys = features @ np.sqrt(np.arange(2, features.shape[1] + 2) / math.pi) + labels
    counts = np.ones(len(labels))
    if 2 * len(np.unique(keys[:1000])) < len(keys[:1000]):
        order = np.argsort(keys)
        features, labels = features[order], labels[order]
        differs = (features[1:] != features[:-1]).any(axis=1) | (labels[1:] != labels[:-1])
        firsts = np.flatnonzero(np.append(True, differs))
        features, labels, counts = (
            features[firsts],
            labels[firsts],
            np.diff(firsts, append=len(keys)),
        )
    low, high = (labels > 0, labels < 0) if kind == HINGE else (1.0, 1.0)
    return Kinks(
        features, labels, -1.0 * counts * low, 1.0 * counts * high, np.zeros(features.shape[1])
    )
