"""A primal-dual interior-point method for losses with a kink."""

import math

import numpy as np

from harness.compiled import Matrix, Vector
from harness.games.convex.kinks import Kinks
from harness.games.convex.newton import Stepper, gram

_MAX_STEPS = 100
_PATIENCE = 8  # steps without a better gap, before giving up on the aim
_PROGRESS = 0.99
_TO_BOUNDARY = 0.995
_RIDGE = 1e-13
_LEAD = 1e-3  # how far the slack may run ahead of the gap; further, and the weights drown the rest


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
        """The point with the least loss, and the slopes with the highest lower bound."""
        point, slopes, upper, lower, idle = self.point, self.slopes, math.inf, -math.inf, 0
        for _ in range(_MAX_STEPS):
            loss = self.kinks.losses(self.residuals).sum() + self.kinks.pull @ self.point
            gap, before = self.gap(), upper - lower
            if loss < upper:
                point, upper = self.point, loss
            if loss - gap > lower:
                slopes, lower = self.slopes, loss - gap
            idle = 0 if upper - lower < _PROGRESS * before else idle + 1
            if upper - lower <= aim or idle == _PATIENCE:
                break
            self.advance((upper - lower) * (_LEAD if idle < 2 else 0.5))
        return point, slopes

    def advance(self, least_slack: float) -> None:
        parts, rooms = self.parts, self.rooms
        weights = 1 / (parts / rooms).sum(axis=0)
        curvature, slack = gram(self.kinks.features, weights), np.vdot(parts, rooms)
        _, to_parts, to_rooms, length = self.direction(curvature, weights, np.zeros_like(parts))
        reached = np.vdot(parts + length * to_parts, rooms + length * to_rooms)
        wanted = max(min(reached / slack, 1) ** 3 * slack, least_slack)
        targets = wanted / parts.size - length * to_parts * to_rooms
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
        padded = curvature + np.diag(_RIDGE * curvature.diagonal() + 1e-100)
        turn += weights * (features @ np.linalg.solve(padded, error))
        to_rooms = np.array([-turn, turn])
        growth = to_rooms / self.rooms
        to_parts = wanted - self.parts * (1 + growth)
        shrinkage = -min(growth.min(), (to_parts / self.parts).min())
        return step, to_parts, to_rooms, _TO_BOUNDARY / max(shrinkage, _TO_BOUNDARY)
