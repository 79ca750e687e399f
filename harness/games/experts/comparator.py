"""The best single expert in hindsight. Every expert is totalled, so the gap is zero."""

from collections.abc import Callable

import numpy as np

from harness.compiled import Best, Matrix

_BLOCK_CELLS = 2**16  # losses at a time: they stay in cache, and long sums gather less rounding


class BestExpert:
    """Solves spans of `rounds`. `losses_of` maps some rounds to a column of losses an expert.

    The best action is the unit vector of the best expert, the first one on a tie.
    """

    def __init__(
        self, rounds: Matrix, experts: int, losses_of: Callable[[Matrix], Matrix] = np.asarray
    ) -> None:
        self._rounds, self._losses_of = rounds, losses_of
        self._totals = np.zeros(experts)
        self._block = _BLOCK_CELLS // experts + 1
        self._start = self._stop = 0

    def __call__(self, start: int, stop: int) -> Best:
        if start != self._start or stop < self._stop:
            self._totals[:] = 0.0
            self._start = self._stop = start
        for first in range(self._stop, stop, self._block):
            losses = self._losses_of(self._rounds[first : min(first + self._block, stop)])
            # NumPy sums pairwise only along the contiguous axis.
            self._totals += np.asfortranarray(losses).sum(axis=0)
        self._stop = stop
        best, action = self._totals.argmin(), np.zeros(len(self._totals))
        action[best] = 1.0
        return Best(action, float(self._totals[best]), 0.0)
