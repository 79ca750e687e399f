"""What the market strategies share: the uniform start, and relatives that are safe to divide by.

In every file here, b is the portfolio, x the price relatives just seen, cen(f) = f - mean(f),
and P the Euclidean projection on the simplex. Products and quotients of vectors act per entry.
"""

from typing import Annotated

import numpy as np
from msgspec import Meta

from harness.compiled import CompiledLearner, Shown, Vector, kernel, scratch
from harness.limits import check_operations
from harness.numerics.vectors import copy

# The upper limits keep every step finite.
Level = Annotated[float, Meta(ge=0, le=1e6)]
Rate = Annotated[float, Meta(gt=0, le=1e6)]
Window = Annotated[int, Meta(ge=2, le=1000)]

CLIPPING = "Price relatives are clipped to [1e-12, 1e12] before the rule sees them."
NEGLIGIBLE = 1e-12
_MAX_WORK = 1e12


class Strategy(CompiledLearner):
    """A subclass writes `rebalance`."""

    round: int  # the number of rounds seen
    portfolio: Vector
    relatives: Vector

    def __init__(self, dimension: int) -> None:
        self.round = 0
        self.portfolio = np.full(dimension, 1 / dimension)
        self.relatives = scratch(dimension)

    @kernel
    def predict(self, context: Shown, out: Vector) -> None:
        copy(self.portfolio, out)

    @kernel
    def update(self, context: Shown, outcome: Shown) -> None:
        for i in range(len(outcome)):
            self.relatives[i] = min(max(outcome[i], NEGLIGIBLE), 1 / NEGLIGIBLE)
        self.round += 1
        self.rebalance()

    @kernel
    def rebalance(self) -> None:
        """Move `portfolio`, now that `relatives` are known."""
        raise NotImplementedError("the strategy has no rebalance kernel")


@kernel
def is_flat(values: Shown) -> bool:
    """Whether positive values differ by no more than rounding could explain."""
    low = high = values[0]
    for i in range(1, len(values)):
        low, high = min(low, values[i]), max(high, values[i])
        if high - low > NEGLIGIBLE * high:
            return False
    return True


def check_work(operations: float, remedy: str) -> None:
    """Skip a match that would take minutes."""
    check_operations(operations, _MAX_WORK, remedy)
