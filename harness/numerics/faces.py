"""The quadratic programme on a box or simplex, by guessing the face that holds the answer.

Minimise on the guessed face, and change the guess for every coordinate that then leaves the
domain or wants to leave its bound. From a good guess this takes a solve or two, where changing
one coordinate at a time takes many. But it can cycle, so if it stops making progress the primal
active-set method takes over.
"""

import math
from typing import Any

from harness.compiled import Cube, Integers, Matrix, Shown, State, Vector, kernel, scratch
from harness.numerics.linear import cholesky, cholesky_solve, multiply
from harness.numerics.vectors import add_multiple, copy, dot, fill, total

_PATIENCE = 3
_TOLERANCE = 1e-13  # of a position relative to the move, and of a gradient relative to the slope


class DenseSystems(State):
    """Positive definite matrices, with the kernels that FaceQP asks of a system."""

    matrices: Cube
    factor: Matrix

    def __init__(self, slots: int, size: int) -> None:
        self.matrices, self.factor = scratch(slots, size, size), scratch(size, size)

    @kernel
    def multiply(self, slot: int, vector: Shown, out: Vector) -> None:
        multiply(self.matrices[slot], vector, out)

    @kernel
    def factor_face(self, slot: int, free: Integers) -> None:
        """Prepare `solve_face` for the rows and columns that `free` lists."""
        for a in range(len(free)):
            row, packed = self.matrices[slot, free[a]], self.factor[a]
            for b in range(a + 1):
                packed[b] = row[free[b]]
        cholesky(self.factor, len(free))

    @kernel
    def solve_face(self, vector: Vector) -> None:
        cholesky_solve(self.factor, len(vector), vector)


class FaceQP(State):
    """On the box of this radius or, given None, on the simplex."""

    low: float
    high: float
    keeps_sum: bool
    bounds: Vector  # where each coordinate is fixed, or NaN if it is free
    free: Integers
    move: Vector
    gradient: Vector  # after the move, less the simplex's multiplier
    feasible: Vector
    solved: Vector
    sharing: Vector

    def __init__(self, size: int, radius: float | None) -> None:
        self.keeps_sum = radius is None
        self.low, self.high = (0.0, math.inf) if radius is None else (-radius, radius)
        self.free = scratch(size, dtype=int)
        self.bounds, self.move, self.gradient = (scratch(size) for _ in range(3))
        self.feasible, self.solved, self.sharing = (scratch(size) for _ in range(3))

    @kernel
    def minimise(self, system: Any, slot: int, slope: Shown, point: Vector, guess: Shown) -> None:
        """Move `point` within the domain by the v that minimises slope.v + v' A v / 2, for the
        system's matrix A in `slot`. `guess` is a point of the domain near the answer."""
        noise = _TOLERANCE * math.sqrt(dot(slope, slope))
        self.take_face_of(guess)
        fewest, patience = len(point) + 1, _PATIENCE
        while fewest > 0 and patience > 0:
            self.minimise_on_face(system, slot, slope, point)
            wrong = self.amend_all(point, noise)
            patience = _PATIENCE if wrong < fewest else patience - 1
            fewest = min(fewest, wrong)
        if fewest > 0:
            self.take_face_of(point)
            copy(point, self.feasible)
            for _ in range(20 * len(point) + 20):
                self.minimise_on_face(system, slot, slope, point)
                if self.advance(point) and not self.release_one(noise):
                    break
        for i in range(len(point)):
            is_free = math.isnan(self.bounds[i])
            point[i] = self.clipped(point[i] + self.move[i]) if is_free else self.bounds[i]

    @kernel
    def clipped(self, position: float) -> float:
        return min(max(position, self.low), self.high)

    @kernel
    def urge(self, i: int) -> float:
        """How strongly a fixed coordinate wants to leave its bound."""
        return float(self.gradient[i] if self.bounds[i] > 0.0 else -self.gradient[i])

    @kernel
    def take_face_of(self, point: Shown) -> None:
        for i in range(len(point)):
            self.bounds[i] = math.nan if self.low < point[i] < self.high else self.clipped(point[i])

    @kernel
    def minimise_on_face(self, system: Any, slot: int, slope: Shown, point: Shown) -> None:
        move, gradient, count = self.move, self.gradient, 0
        for i in range(len(point)):
            is_free = math.isnan(self.bounds[i])
            move[i] = 0.0 if is_free else self.bounds[i] - point[i]
            self.free[count] = i
            count += is_free
        free, solved, level = self.free[:count], self.solved[:count], 0.0
        system.multiply(slot, move, gradient)
        for k in range(count):
            solved[k] = -slope[free[k]] - gradient[free[k]]
        system.factor_face(slot, free)
        system.solve_face(solved)
        if self.keeps_sum:
            sharing = self.sharing[:count]
            fill(sharing, 1.0)
            system.solve_face(sharing)
            level = -(total(move) + total(solved)) / total(sharing)
            add_multiple(solved, level, sharing)
        for k in range(count):
            move[free[k]] = solved[k]
        system.multiply(slot, move, gradient)
        for i in range(len(point)):
            gradient[i] += slope[i] - level

    @kernel
    def amend_all(self, point: Shown, noise: float) -> int:
        """Change the guess wherever it is wrong. Returns in how many coordinates."""
        bounds, wrong = self.bounds, 0
        for i in range(len(point)):
            reached = point[i] + self.move[i]
            if not math.isnan(bounds[i]):
                if self.urge(i) > noise:
                    bounds[i] = math.nan
                    wrong += 1
            elif abs(reached - self.clipped(reached)) > _TOLERANCE * abs(self.move[i]):
                bounds[i] = self.clipped(reached)
                wrong += 1
        return wrong

    @kernel
    def advance(self, point: Shown) -> bool:
        """Take `feasible` to the face's minimum, or fix the coordinate that stops it first."""
        feasible, length, blocked = self.feasible, 1.0, -1
        for i in range(len(point)):
            reached = point[i] + self.move[i]
            if math.isnan(self.bounds[i]) and reached != self.clipped(reached):
                share = (self.clipped(reached) - feasible[i]) / (reached - feasible[i])
                if share < length:
                    length, blocked = share, i
        for i in range(len(point)):
            feasible[i] = self.clipped(
                feasible[i] + length * (point[i] + self.move[i] - feasible[i])
            )
        if blocked >= 0:
            self.bounds[blocked] = self.clipped(point[blocked] + self.move[blocked])
        return blocked < 0

    @kernel
    def release_one(self, noise: float) -> bool:
        """Free the fixed coordinate that most wants to move, if any does."""
        worst = -1
        for i in range(len(self.bounds)):
            if not math.isnan(self.bounds[i]) and self.urge(i) > noise:
                worst, noise = i, self.urge(i)
        if worst >= 0:
            self.bounds[worst] = math.nan
        return worst >= 0
