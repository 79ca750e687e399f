"""The projection on a box or simplex in the norm of a matrix A, by block principal pivoting.

Guess the face that the answer lies on, minimise on that face, and change the guess for every
coordinate that then leaves the domain or wants to leave its bound. The Euclidean projection is a
good first guess, so this takes a solve or two where a method that changes one coordinate at a
time takes many. If the number of wrong coordinates stops falling, it changes only the last of
them, which cannot cycle (Judice and Pires, 1994).
"""

import math
from typing import Any

from harness.compiled import Integers, Shown, State, Vector, kernel, scratch
from harness.numerics.domains import SIMPLEX, Domain
from harness.numerics.vectors import add_multiple, dot, fill, total

_PATIENCE = 3
_TOLERANCE = 1e-12  # relative to the step, for both tests


class Faces(State):
    """`experts` has the kernels `multiply`, by A, and `factor_face` and `solve_face`, for the
    rows and columns of A that are listed in `free`."""

    domain: Domain
    low: float
    high: float
    bounds: Vector  # where each coordinate is fixed, or NaN if it is free
    free: Integers
    move: Vector
    gradient: Vector
    solved: Vector
    sharing: Vector

    def __init__(self, domain: Domain) -> None:
        self.domain, size = domain, domain.dimension
        simplex = domain.shape == SIMPLEX
        self.low, self.high = (0.0, math.inf) if simplex else (-domain.radius, domain.radius)
        self.free = scratch(size, dtype=int)
        self.bounds, self.move, self.gradient = (scratch(size) for _ in range(3))
        self.solved, self.sharing = scratch(size), scratch(size)

    @kernel
    def minimise(self, experts: Any, slot: int, slope: Shown, point: Vector, guess: Shown) -> None:
        """Move `point` within the domain by the v that minimises slope.v + v' A v / 2."""
        bounds = self.bounds
        for i in range(len(point)):
            bounds[i] = math.nan if self.low < guess[i] < self.high else guess[i]
        fewest, patience = len(point) + 1, _PATIENCE
        for _ in range(20 * len(point) + 20):
            self.minimise_on_face(experts, slot, slope, point)
            wrong = self.amend(slope, point, len(point) if patience > 0 else 1)
            if wrong == 0:
                break
            patience = _PATIENCE if wrong < fewest else patience - 1
            fewest = min(fewest, wrong)
        for i in range(len(point)):
            moved = min(max(point[i] + self.move[i], self.low), self.high)
            point[i] = moved if math.isnan(bounds[i]) else bounds[i]

    @kernel
    def minimise_on_face(self, experts: Any, slot: int, slope: Shown, point: Shown) -> None:
        """Set `move`, and `gradient` there, less the simplex's multiplier."""
        move, gradient, count = self.move, self.gradient, 0
        for i in range(len(point)):
            is_free = math.isnan(self.bounds[i])
            move[i] = 0.0 if is_free else self.bounds[i] - point[i]
            self.free[count] = i
            count += is_free
        free, solved, level = self.free[:count], self.solved[:count], 0.0
        experts.multiply(slot, move, gradient)
        for k in range(count):
            solved[k] = -slope[free[k]] - gradient[free[k]]
        experts.factor_face(slot, free)
        experts.solve_face(solved)
        if self.domain.shape == SIMPLEX:
            sharing = self.sharing[:count]
            fill(sharing, 1.0)
            experts.solve_face(sharing)
            level = -(total(move) + total(solved)) / total(sharing)
            add_multiple(solved, level, sharing)
        for k in range(count):
            move[free[k]] = solved[k]
        experts.multiply(slot, move, gradient)
        for i in range(len(point)):
            gradient[i] += slope[i] - level

    @kernel
    def amend(self, slope: Shown, point: Shown, limit: int) -> int:
        """Count the coordinates that are guessed wrong, and change the last `limit` of them."""
        bounds, move, wrong = self.bounds, self.move, 0
        play = _TOLERANCE * math.sqrt(dot(move, move))
        noise = _TOLERANCE * math.sqrt(dot(slope, slope))
        for i in range(len(point) - 1, -1, -1):
            if math.isnan(bounds[i]):
                reached = point[i] + move[i]
                better = min(max(reached, self.low), self.high)
                is_wrong = abs(reached - better) > play
            else:
                better = math.nan
                is_wrong = (self.gradient[i] if bounds[i] > 0.0 else -self.gradient[i]) > noise
            wrong += is_wrong
            if is_wrong and wrong <= limit:
                bounds[i] = better
        return wrong
