"""Minimising on the simplex behind a log barrier: a linear loss exactly, others by Newton."""

import math

from harness.compiled import Matrix, Shown, State, Vector, kernel, scratch
from harness.numerics.linear import cholesky, cholesky_solve
from harness.numerics.vectors import add_multiple, copy, dot, fill, largest, normalise, scale, total

MAX_NEWTON_STEPS = 500
# After a Newton step that changes no weight by more than this share, the error is its square.
CONVERGED = 1e-6
_MAX_ROOT_STEPS = 100
_FULL_STEP = 0.25


@kernel
def barrier_root(gains: Vector, weights: Shown, out: Vector) -> None:
    """The p on the simplex that maximises gains.p + sum weights_i ln p_i, for weights > 0.

    It is p_i = weights_i / (level - gains_i). As 1 / sum p is concave in the level, Newton's
    method on it rises to the root and never crosses a pole. `gains` is shifted to a top of 0.
    """
    top = largest(gains)
    for i in range(len(out)):
        gains[i] -= top
        out[i] = gains[i] + weights[i]
    level = largest(out)
    for _ in range(_MAX_ROOT_STEPS):
        mass, slope = _weights_at(level, gains, weights, out)
        if mass - 1.0 < 1e-14:
            break
        level += mass * (mass - 1.0) / slope
    scale(out, 1.0 / mass)


@kernel(reorder=True)
def _weights_at(level: float, gains: Shown, weights: Shown, out: Vector) -> tuple[float, float]:
    mass, slope = 0.0, 0.0
    for i in range(len(out)):
        inverse = 1.0 / (level - gains[i])
        out[i] = weights[i] * inverse
        mass += out[i]
        slope += out[i] * inverse
    return mass, slope


@kernel
def advance_inside(point: Vector, step: Shown) -> float:
    """Move a positive point along a Newton step. Returns the step's largest relative entry.

    The objective is any sum of convex quadratics and terms -c ln(p.x) with c, x >= 0. No p.x
    falls by a larger share f than some weight does, so the length 1 / (1 + f) always descends.
    """
    fall, rise = 0.0, 0.0
    for i in range(len(point)):
        change = step[i] / point[i]
        fall, rise = max(fall, -change), max(rise, change)
    add_multiple(point, 1.0 if fall <= _FULL_STEP else 1.0 / (1.0 + fall), step)
    return max(fall, rise)


class SimplexNewton(State):
    """Newton steps that keep the sum. Fill `gradient` and the lower triangle of `hessian`."""

    gradient: Vector
    hessian: Matrix
    step: Vector
    normal: Vector

    def __init__(self, dimension: int) -> None:
        self.hessian = scratch(dimension, dimension)
        self.gradient, self.step, self.normal = (scratch(dimension) for _ in range(3))

    @kernel
    def solve(self, point: Shown) -> float:
        """Set `step`, and replace `hessian` by its factor. Returns the Newton decrement."""
        gradient, step, normal = self.gradient, self.step, self.normal
        level = dot(gradient, point)  # moves nothing, and would cost digits
        for i in range(len(point)):
            gradient[i] = level - gradient[i]
        copy(gradient, step)
        fill(normal, 1.0)
        cholesky(self.hessian, len(point))
        cholesky_solve(self.hessian, len(point), step)
        cholesky_solve(self.hessian, len(point), normal)
        add_multiple(step, -total(step) / total(normal), normal)
        return math.sqrt(max(dot(gradient, step), 0.0))

    @kernel
    def descend(self, point: Vector) -> float:
        """Solve, and move by `advance_inside`. Returns the step's largest relative entry."""
        self.solve(point)
        size = advance_inside(point, self.step)
        normalise(point)
        return size
