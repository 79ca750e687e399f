"""The ends of a vector of non-negative numbers, such as returns or the log loss's gradient."""

import numpy as np

from harness.compiled import Shown, Vector, kernel
from harness.numerics.simplex import relative_returns

_MAGNITUDE_BITS = 2**63 - 1
GRADIENT_CAP = 1e100  # sums of its square are finite


@kernel
def extremes(values: Shown) -> tuple[float, float]:
    """The smallest and the largest. Compared as integers, the loop vectorises."""
    low, high = np.int64(_MAGNITUDE_BITS), np.int64(0)
    for i in range(len(values)):
        bits = np.float64(values[i]).view(np.int64) & _MAGNITUDE_BITS
        low, high = min(low, bits), max(high, bits)
    return np.int64(low).view(np.float64), np.int64(high).view(np.float64)


@kernel
def capped_relative_returns(portfolio: Shown, returns: Shown, out: Vector) -> None:
    """`relative_returns` for a portfolio that may hold nothing of the best asset."""
    relative_returns(portfolio, returns, out)
    for i in range(len(out)):
        out[i] = min(out[i], GRADIENT_CAP)
