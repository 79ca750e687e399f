"""Experts with a full matrix, whose inverse follows by the Sherman-Morrison formula."""

import math

from harness.compiled import Cube, Matrix, Shown, Vector, kernel, scratch
from harness.numerics.domains import BALL, Domain
from harness.numerics.faces import DenseSystems
from harness.numerics.linear import add_outer, multiply
from harness.numerics.vectors import dot, fill, scale
from harness_learners.convex.experts.newton import NewtonExperts


class FullExperts(NewtonExperts):
    leverage: float  # 2 eta^2 g' A^-1 g, of the last step
    inverses: Cube
    dense: DenseSystems  # empty on a ball, which needs only the inverses

    def __init__(self, domain: Domain, slots: int, variance: float) -> None:
        size = domain.dimension
        super().__init__(domain, slots, variance, rank=size)
        self.leverage = 0.0
        self.inverses = scratch(slots, size, size)
        self.dense = DenseSystems(slots, size * (domain.shape != BALL))

    @kernel
    def forget(self, slot: int) -> None:
        set_identity(self.inverses[slot], self.variance)
        if self.domain.shape != BALL:
            set_identity(self.dense.matrices[slot], 1.0 / self.variance)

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
        if self.domain.shape != BALL:
            add_outer(self.dense.matrices[slot], 1.0, self.scaled)

    @kernel
    def solve(self, slot: int, vector: Shown, out: Vector) -> None:
        multiply(self.inverses[slot], vector, out)

    @kernel
    def system(self) -> DenseSystems:
        return self.dense


@kernel
def set_identity(matrix: Matrix, factor: float) -> None:
    for i in range(len(matrix)):
        fill(matrix[i], 0.0)
        matrix[i, i] = factor
