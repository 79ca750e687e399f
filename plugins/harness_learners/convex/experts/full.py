"""Experts with a full matrix, whose inverse follows by the Sherman-Morrison formula."""

import math

from harness.compiled import Cube, Integers, Matrix, Shown, Vector, kernel, scratch
from harness.numerics.domains import BALL, Domain
from harness.numerics.linear import add_outer, cholesky, cholesky_solve, multiply
from harness.numerics.vectors import dot, fill, scale
from harness_learners.convex.experts.newton import NewtonExperts


class FullExperts(NewtonExperts):
    leverage: float  # 2 eta^2 g' A^-1 g, of the last step
    inverses: Cube
    matrices: Cube  # empty on a ball, which needs only the inverses
    face: Matrix

    def __init__(self, domain: Domain, slots: int, variance: float) -> None:
        size = domain.dimension
        super().__init__(domain, slots, variance, rank=size)
        self.leverage = 0.0
        self.inverses = scratch(slots, size, size)
        self.matrices = scratch(slots * (domain.shape != BALL), size, size)
        self.face = scratch(size * (domain.shape != BALL), size)

    @kernel
    def forget(self, slot: int) -> None:
        set_identity(self.inverses[slot], self.variance)
        if len(self.matrices):
            set_identity(self.matrices[slot], 1.0 / self.variance)

    @kernel
    def absorb(self, slot: int) -> None:
        direction = self.direction
        self.solve(slot, self.scaled, direction)
        before = max(dot(self.scaled, direction), 0.0)
        self.leverage = before / (1.0 + before)
        # Half of the factor on each side keeps the inverse exactly symmetric.
        root = 1.0 / math.sqrt(1.0 + before)
        scale(direction, root)
        add_outer(self.inverses[slot], -1.0, direction)
        scale(direction, root)
        if len(self.matrices):
            add_outer(self.matrices[slot], 1.0, self.scaled)

    @kernel
    def solve(self, slot: int, vector: Shown, out: Vector) -> None:
        multiply(self.inverses[slot], vector, out)

    @kernel
    def multiply(self, slot: int, vector: Shown, out: Vector) -> None:
        multiply(self.matrices[slot], vector, out)

    @kernel
    def factor_face(self, slot: int, free: Integers) -> None:
        for a in range(len(free)):
            row, packed = self.matrices[slot, free[a]], self.face[a]
            for b in range(a + 1):
                packed[b] = row[free[b]]
        cholesky(self.face, len(free))

    @kernel
    def solve_face(self, vector: Vector) -> None:
        cholesky_solve(self.face, len(vector), vector)


@kernel
def set_identity(matrix: Matrix, factor: float) -> None:
    for i in range(len(matrix)):
        fill(matrix[i], 0.0)
        matrix[i, i] = factor
