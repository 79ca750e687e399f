"""Small symmetric systems, in the leading `size` rows and columns of a work matrix."""

import math

from harness.compiled.fields import Matrix, Shown, ShownMatrix, Vector
from harness.compiled.kernels import kernel
from harness.numerics.vectors import add_multiple, dot

_SMALLEST_PIVOT = 1e-14  # relative to its diagonal entry; below it, a pivot is rounding


@kernel(reorder=True)
def cholesky(matrix: Matrix, size: int) -> None:
    """Replace the lower triangle of a positive semidefinite matrix by its Cholesky factor.

    A vanishing pivot is raised to rounding level, so a flat direction gets a long finite step.
    """
    for i in range(size):
        row = matrix[i]
        for j in range(i + 1):
            other, rest = matrix[j], row[j]
            for k in range(j):
                rest -= row[k] * other[k]
            if j < i:
                row[j] = rest / other[j]
            else:
                row[i] = math.sqrt(max(rest, _SMALLEST_PIVOT * row[i], 1e-200))


@kernel
def cholesky_solve(factor: ShownMatrix, size: int, vector: Vector) -> None:
    """Replace `vector` by the solution of (factor factor') x = vector."""
    for i in range(size):
        vector[i] = (vector[i] - dot(factor[i, :i], vector)) / factor[i, i]
    for i in range(size - 1, -1, -1):
        vector[i] /= factor[i, i]
        add_multiple(vector[:i], -vector[i], factor[i])


@kernel
def add_outer(matrix: Matrix, factor: float, vector: Shown) -> None:
    """matrix += factor * vector vector'"""
    for i in range(len(vector)):
        add_multiple(matrix[i], factor * vector[i], vector)


@kernel
def multiply(matrix: ShownMatrix, vector: Shown, out: Vector) -> None:
    """out = matrix vector"""
    for i in range(len(out)):
        out[i] = dot(vector, matrix[i])
