"""Eigenvalues of a small symmetric matrix, by Jacobi rotations."""

import math

from harness.compiled import Matrix, Vector, kernel

_MAX_SWEEPS = 50
_NEGLIGIBLE = 1e-16  # an entry off the diagonal, relative to the trace


@kernel
def diagonalise(matrix: Matrix, basis: Matrix) -> None:
    """Rotate a positive semidefinite `matrix` until it is diagonal, and the rows of `basis` with
    it, so that basis' matrix basis is unchanged. A nearly diagonal matrix takes few sweeps."""
    negligible = 0.0
    for i in range(len(matrix)):
        negligible += _NEGLIGIBLE * matrix[i, i]
    for _ in range(_MAX_SWEEPS):
        settled = True
        for i in range(len(matrix)):
            for j in range(i):
                if abs(matrix[i, j]) > abs(negligible):
                    _annihilate(matrix, basis, i, j)
                    settled = False
        if settled:
            return


@kernel
def _annihilate(matrix: Matrix, basis: Matrix, i: int, j: int) -> None:
    entry, first, second = matrix[i, j], matrix[i, i], matrix[j, j]
    ratio = (second - first) / (2.0 * entry)
    tangent = math.copysign(1.0, ratio) / (abs(ratio) + math.sqrt(1.0 + ratio * ratio))
    cosine = 1.0 / math.sqrt(1.0 + tangent * tangent)
    _rotate(basis[i], basis[j], cosine, tangent * cosine)
    _rotate(matrix[i], matrix[j], cosine, tangent * cosine)
    matrix[i, i], matrix[j, j] = first - tangent * entry, second + tangent * entry
    matrix[i, j] = matrix[j, i] = 0.0
    for k in range(len(matrix)):
        matrix[k, i], matrix[k, j] = matrix[i, k], matrix[j, k]


@kernel
def _rotate(first: Vector, second: Vector, cosine: float, sine: float) -> None:
    for k in range(len(first)):
        one, other = first[k], second[k]
        first[k], second[k] = cosine * one - sine * other, sine * one + cosine * other
