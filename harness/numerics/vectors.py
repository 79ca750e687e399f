"""Loops over vectors. They allocate nothing, and compile far faster than array expressions."""

import math

import numpy as np

from harness.compiled.fields import Shown, Vector
from harness.compiled.kernels import kernel

_MAGNITUDE_BITS = 2**63 - 1


@kernel
def copy(source: Shown, out: Vector) -> None:
    for i in range(len(source)):
        out[i] = source[i]


@kernel
def fill(out: Vector, value: float) -> None:
    for i in range(len(out)):
        out[i] = value


@kernel
def scale(values: Vector, factor: float) -> None:
    for i in range(len(values)):
        values[i] *= factor


@kernel(reorder=True)
def add_multiple(out: Vector, factor: float, values: Shown) -> None:
    """out += factor * values"""
    for i in range(len(out)):
        out[i] += factor * values[i]


@kernel(reorder=True)
def total(values: Shown) -> float:
    result = 0.0
    for i in range(len(values)):
        result += values[i]
    return result


@kernel(reorder=True)
def dot(left: Shown, right: Shown) -> float:
    """Over the length of `left`."""
    result = 0.0
    for i in range(len(left)):
        result += left[i] * right[i]
    return result


@kernel
def _flip_negative(bits: int) -> int:
    """Maps a float's bits to an integer of the same order, and back."""
    return bits ^ ((bits >> 63) & _MAGNITUDE_BITS)


@kernel
def largest(values: Shown) -> float:
    """For values without NaN. Compared as integers, the loop vectorises."""
    best = _flip_negative(np.float64(-math.inf).view(np.int64))  # type: ignore[arg-type]
    for i in range(len(values)):
        best = max(best, _flip_negative(np.float64(values[i]).view(np.int64)))  # type: ignore[arg-type]
    return np.int64(_flip_negative(best)).view(np.float64)


@kernel
def smallest(values: Shown) -> float:
    result = math.inf
    for i in range(len(values)):
        result = min(result, values[i])
    return result


@kernel
def normalise(weights: Vector) -> None:
    """Make non-negative weights sum to one."""
    scale(weights, 1.0 / total(weights))
