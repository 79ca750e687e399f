"""Projections on a ball around the origin, and the quadratic programme on it.

Each finds the multiplier nu at which the minimiser w(nu) has the ball's radius. 1/|w(nu)| is
concave and nearly linear, so Newton's method from nu = 0 rises to it in a few steps.
"""

import math

from harness.compiled import Matrix, Shown, ShownMatrix, State, Vector, kernel, scratch
from harness.numerics.linear import cholesky, cholesky_solve
from harness.numerics.vectors import add_multiple, copy, dot, scale

MAX_STEPS = 100
_TOLERANCE = 1e-14  # of the norm, relative to the radius


@kernel
def ridge(diagonal: float) -> float:
    """Just above rounding, so that a flat direction gets a long step whose cube is still finite."""
    return 1e-13 * diagonal + 1e-80


@kernel
def multiplier_step(square: float, decline: float, radius: float) -> float:
    """Newton's increase of nu, or 0 on the ball. `square` is |w|^2, which falls at 2 `decline`."""
    excess = math.sqrt(square) / radius - 1.0
    return excess * square / decline if excess > _TOLERANCE and decline > 0.0 else 0.0


@kernel
def project_on_ball(point: Vector, radius: float) -> None:
    square = dot(point, point)
    if square > radius * radius:
        scale(point, radius / math.sqrt(square))


@kernel
def project_on_ball_diagonally(point: Vector, spread: Shown, radius: float) -> None:
    """The projection in the norm sum v_i^2 / spread_i."""
    multiplier = 0.0
    for _ in range(MAX_STEPS):
        square, decline = 0.0, 0.0
        for i in range(len(point)):
            shrink = 1.0 / (1.0 + multiplier * spread[i])
            square += (shrink * point[i]) ** 2
            decline += (shrink * point[i]) ** 2 * shrink * spread[i]
        step = multiplier_step(square, decline, radius)
        if step == 0.0:
            break
        multiplier += step
    for i in range(len(point)):
        point[i] /= 1.0 + multiplier * spread[i]


class BallQP(State):
    """Work space for `size` coordinates."""

    factor: Matrix
    answer: Vector
    solved: Vector

    def __init__(self, size: int) -> None:
        self.factor, self.answer, self.solved = scratch(size, size), scratch(size), scratch(size)

    @kernel
    def minimise(self, curvature: ShownMatrix, slope: Vector, point: Vector, radius: float) -> None:
        """Move `point` by the v that minimises slope.v + v' curvature v / 2 and keeps it on the
        ball. `slope` becomes the gradient at the new point. The curvature is positive semidefinite.
        """
        answer, solved, multiplier = self.answer, self.solved, 0.0
        for _ in range(MAX_STEPS):
            self.solve(curvature, slope, point, multiplier)
            copy(answer, solved)
            cholesky_solve(self.factor, len(point), solved)
            step = multiplier_step(dot(answer, answer), dot(answer, solved), radius)
            if step == 0.0:
                break
            multiplier += step
        copy(answer, point)
        project_on_ball(point, radius)
        copy(point, slope)
        scale(slope, -multiplier)

    @kernel
    def solve(self, curvature: ShownMatrix, slope: Shown, point: Shown, multiplier: float) -> None:
        for i in range(len(point)):
            copy(curvature[i, : i + 1], self.factor[i])
            self.factor[i, i] += multiplier + ridge(curvature[i, i])
            self.answer[i] = -slope[i] - multiplier * point[i]
        cholesky(self.factor, len(point))
        cholesky_solve(self.factor, len(point), self.answer)
        add_multiple(self.answer, 1.0, point)
