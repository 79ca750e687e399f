"""C = sum_t s_t z_t z_t': the outer products of DONS's gradients, a matrix for each lane.

All lanes see the same direction z_t and differ in its strength s_t. Most instances are restarted
young, and for those it is cheaper to keep the directions than to build the matrix.
"""

from harness.compiled import Matrix, Shown, State, kernel, scratch
from harness.compiled.fields import PACK_WIDTH
from harness.compiled.packs import Pack, PackVector, spread
from harness.numerics.vectors import copy


def triangle(size: int) -> PackVector:
    """Room for a lower triangle, row after row."""
    return scratch(size * (size + 1) // 2, PACK_WIDTH)


@kernel
def triangle_row(matrix: PackVector, i: int) -> PackVector:
    return matrix[i * (i + 1) >> 1 :]


class Curvature(State):
    count: int
    directions: Matrix
    strengths: PackVector
    matrix: PackVector  # valid once the directions no longer fit

    def __init__(self, size: int, kept: int) -> None:
        self.count = 0
        self.directions, self.strengths = scratch(kept, size), scratch(kept, PACK_WIDTH)
        self.matrix = triangle(size)

    @kernel
    def add(self, direction: Shown, strength: Pack) -> None:
        if self.count < len(self.strengths):
            copy(direction, self.directions[self.count])
            self.strengths[self.count] = strength
        else:
            if self.count == len(self.strengths):
                self.write(self.matrix)
            _add_outer(self.matrix, direction, strength)
        self.count += 1

    @kernel
    def write(self, out: PackVector) -> None:
        """Write the lower triangle."""
        if self.count > len(self.strengths):
            for k in range(len(out)):
                out[k] = self.matrix[k]
            return
        for k in range(len(out)):
            out[k] = spread(0.0)
        for t in range(self.count):
            _add_outer(out, self.directions[t], self.strengths[t])

    @kernel
    def add_product(self, vector: PackVector, out: PackVector) -> None:
        """out += C vector"""
        if self.count > len(self.strengths):
            _add_symmetric_product(self.matrix, vector, out)
            return
        for t in range(self.count):
            direction, along = self.directions[t], spread(0.0)
            for i in range(len(vector)):
                along = along + direction[i] * vector[i]
            along = along * self.strengths[t]
            for i in range(len(vector)):
                out[i] += direction[i] * along


@kernel
def _add_outer(matrix: PackVector, direction: Shown, strength: Pack) -> None:
    for i in range(len(direction)):
        row, factor = triangle_row(matrix, i), strength * direction[i]
        for j in range(i + 1):
            row[j] += factor * direction[j]


@kernel
def _add_symmetric_product(matrix: PackVector, vector: PackVector, out: PackVector) -> None:
    for i in range(len(vector)):
        row, entry = triangle_row(matrix, i), vector[i]
        across = out[i] + row[i] * entry
        for j in range(i):
            across = across + row[j] * vector[j]
            out[j] += row[j] * entry
        out[i] = across
