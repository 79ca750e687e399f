"""The projection on a ball in the norm of a matrix A, from products with S = A^-1 alone.

The projection of y is (I + nu S)^-1 y, for the nu that puts it on the ball. One step leaves y
barely outside, so nu S is small and a few Lanczos vectors of S hold the answer: O(d^2) each,
where a factorisation is O(d^3). In their basis S is tridiagonal, and y is the first.
"""

import math
from typing import Any

from harness.compiled import Matrix, State, Vector, kernel, scratch
from harness.numerics.ball import MAX_STEPS, multiplier_step, project_on_ball
from harness.numerics.vectors import add_multiple, copy, dot, fill, scale

_TOLERANCE = 1e-13  # of the answer, relative to the radius


class KrylovBall(State):
    """`rank` bounds the number of distinct eigenvalues of S."""

    basis: Matrix
    diagonal: Vector
    beside: Vector  # entry k joins vectors k and k + 1
    pivots: Vector  # reciprocals
    answer: Vector  # in the basis

    def __init__(self, dimension: int, rank: int) -> None:
        self.basis = scratch(rank + 1, dimension)
        self.diagonal, self.beside, self.pivots = (scratch(rank) for _ in range(3))
        self.answer = scratch(rank)

    @kernel
    def project(self, experts: Any, slot: int, point: Vector, radius: float) -> None:
        """`experts.solve(slot, vector, out)` multiplies by S."""
        norm = math.sqrt(dot(point, point))
        copy(point, self.basis[0])
        scale(self.basis[0], 1.0 / norm)
        size, multiplier, missing = 0, 0.0, True
        for _ in range(len(self.answer) + MAX_STEPS):
            if missing:
                experts.solve(slot, self.basis[size], self.basis[size + 1])
                self.orthonormalise(size)
                size += 1
            step = self.settle(size, multiplier, radius / norm)
            multiplier += step
            leak = multiplier * self.beside[size - 1] * abs(self.answer[size - 1])
            missing = size < len(self.answer) and leak * norm > _TOLERANCE * radius
            if step == 0.0 and not missing:
                break
        fill(point, 0.0)
        for k in range(size):
            add_multiple(point, norm * self.answer[k], self.basis[k])
        project_on_ball(point, radius)

    @kernel
    def orthonormalise(self, last: int) -> None:
        """Turn S times vector `last` into the next vector."""
        fresh = self.basis[last + 1]
        self.diagonal[last] = dot(fresh, self.basis[last])
        add_multiple(fresh, -self.diagonal[last], self.basis[last])
        for k in range(last - 1, -1, -1):
            add_multiple(fresh, -dot(fresh, self.basis[k]), self.basis[k])
        self.beside[last] = math.sqrt(dot(fresh, fresh))
        if self.beside[last] > 0.0:
            scale(fresh, 1.0 / self.beside[last])

    @kernel
    def settle(self, size: int, multiplier: float, radius: float) -> float:
        """Solve for the answer at this nu, with y of norm 1. Returns Newton's increase of nu."""
        answer, pivots, beside = self.answer[:size], self.pivots, self.beside
        lost, carried = 0.0, 1.0
        for k in range(size):
            pivots[k] = 1.0 / (1.0 + multiplier * self.diagonal[k] - lost)
            answer[k] = carried * pivots[k]
            lost = (multiplier * beside[k]) ** 2 * pivots[k]
            carried = -multiplier * beside[k] * answer[k]
        for k in range(size - 2, -1, -1):
            answer[k] -= multiplier * beside[k] * pivots[k] * answer[k + 1]
        # answer' (I + nu S)^-1 S answer, with one forward substitution for each side.
        decline, plain, image = 0.0, 0.0, 0.0
        for k in range(size):
            plain += answer[k]
            image += self.diagonal[k] * answer[k] + (
                beside[k] * answer[k + 1] if k + 1 < size else 0.0
            )
            decline += plain * image * pivots[k]
            ratio = -multiplier * beside[k] * pivots[k]
            plain, image = ratio * plain, ratio * image + beside[k] * answer[k]
        return multiplier_step(dot(answer, answer), decline, radius)
