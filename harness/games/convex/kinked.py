"""The best point under the absolute or the hinge loss, by a primal-dual interior-point method.

Both losses are max(low r, high r) in the residual r = w.x - y. For any slopes a in [low, high],

    gap = sum_t [max(low r, high r) - a r] + max over the domain of (sum_t a x).(w - v).

Only the residuals near zero have slopes in doubt. So the method runs on those alone, the rest
adding a constant gradient, and widens its choice until the gap over all the rounds is small.
"""

import math
from typing import NamedTuple

import numpy as np

from harness.compiled import Best, Matrix, Vector
from harness.games.convex.losses import HINGE
from harness.games.convex.newton import Stepper, gram
from harness.numerics.domains import Domain

_MAX_STEPS = 100
_PATIENCE = 8  # steps without a better gap, before giving up on the aim
_TO_BOUNDARY = 0.995
_RIDGE = 1e-13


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


def best_of_kinked(
    kind: int, stepper: Stepper, features: Matrix, labels: Vector, point: Vector, aim: float
) -> Best:
    kinks, domain = _distinct(kind, features, labels), stepper.domain
    residuals = kinks.residuals(point)
    sides = np.where(residuals > 0, kinks.high, kinks.low)
    norms = np.sqrt(np.einsum("ti,ti->t", kinks.features, kinks.features))
    distances = np.abs(residuals) / np.maximum(norms, 1e-100)
    slopes, doubted = sides.copy(), np.zeros(len(sides), bool)
    # The last answer, on most of these n rounds, is about sqrt(d/n) from this one.
    count = int(2 * math.sqrt(kinks.features.size)) + 10 * domain.dimension + 100
    start = point
    while True:
        loss = float(kinks.losses(residuals).sum())
        gap = min(kinks.gap(domain, point, residuals, slopes), loss)
        crossed = ~doubted & (kinks.losses(residuals) > sides * residuals)
        if gap <= aim or (doubted.any() and not crossed.any()):
            return Best(point, loss, gap)
        if 0 < crossed.sum() <= count // 4:
            doubted |= crossed
        else:
            rank = min(count, len(sides) - 1)
            doubted |= distances <= np.partition(distances, rank)[rank]
            count *= 2
        pull = np.where(doubted, 0.0, sides) @ kinks.features
        near = Kinks(*(column[doubted] for column in kinks[:4]), pull)  # type: ignore[call-arg]
        point, slopes[doubted] = InteriorPoint(near, stepper, start).solve(aim / 2)
        residuals = kinks.residuals(point)


def _distinct(kind: int, features: Matrix, labels: Vector) -> Kinks:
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


class InteriorPoint:
    """Mehrotra's predictor and corrector, with the domain kept exactly in each step.

    A residual is the difference of two positive `parts`. Its slope is `rooms[0]` below `high`
    and `rooms[1]` above `low`. The products of parts and rooms are driven to zero together.
    """

    def __init__(self, kinks: Kinks, stepper: Stepper, point: Vector) -> None:
        self.kinks, self.stepper, self.point = kinks, stepper, point
        self.residuals = kinks.residuals(point)
        self.rooms = np.tile((kinks.high - kinks.low) / 2, (2, 1))
        slack = self.gap() / self.rooms.size
        self.parts = np.maximum([self.residuals, -self.residuals], 0) + slack / self.rooms

    @property
    def slopes(self) -> Vector:
        return np.asarray(self.kinks.low + self.rooms[1])

    def gap(self) -> float:
        return self.kinks.gap(self.stepper.domain, self.point, self.residuals, self.slopes)

    def solve(self, aim: float) -> tuple[Vector, Vector]:
        """The point and the slopes with the smallest gap."""
        least, best, idle = math.inf, (self.point, self.slopes), 0
        for _ in range(_MAX_STEPS):
            idle += 1
            if (gap := self.gap()) < least:
                least, best, idle = gap, (self.point, self.slopes), 0
            if gap <= aim or idle == _PATIENCE:
                break
            self.advance()
        return best

    def advance(self) -> None:
        parts, rooms = self.parts, self.rooms
        weights = 1 / (parts / rooms).sum(axis=0)
        curvature, slack = gram(self.kinks.features, weights), np.vdot(parts, rooms)
        _, to_parts, to_rooms, length = self.direction(curvature, weights, np.zeros_like(parts))
        reached = np.vdot(parts + length * to_parts, rooms + length * to_rooms)
        targets = min(reached / slack, 1) ** 3 * slack / parts.size - length * to_parts * to_rooms
        step, to_parts, to_rooms, length = self.direction(curvature, weights, targets)
        self.point = self.point + length * step
        self.parts, self.rooms = parts + length * to_parts, rooms + length * to_rooms
        self.residuals = self.kinks.residuals(self.point)

    def direction(
        self, curvature: Matrix, weights: Vector, targets: Matrix
    ) -> tuple[Vector, Matrix, Matrix, float]:
        """Newton's step towards parts * rooms = targets, and how much of it keeps both positive."""
        features, wanted = self.kinks.features, targets / self.rooms
        turn = weights * (self.residuals - wanted[0] + wanted[1])
        slope = self.kinks.pull + (self.slopes + turn) @ features
        step, normal = self.stepper.step(curvature, slope, self.point)
        turn += weights * (features @ step)
        # The weights grow huge, and magnify the step's rounding: take that out of the slopes.
        error = normal - self.kinks.pull - (self.slopes + turn) @ features
        ridge = np.diag(_RIDGE * curvature.diagonal() + 1e-100)
        turn += weights * (features @ np.linalg.solve(curvature + ridge, error))
        to_rooms = np.array([-turn, turn])
        growth = to_rooms / self.rooms
        to_parts = wanted - self.parts * (1 + growth)
        shrinkage = -min(growth.min(), (to_parts / self.parts).min())
        return step, to_parts, to_rooms, _TO_BOUNDARY / max(shrinkage, _TO_BOUNDARY)
