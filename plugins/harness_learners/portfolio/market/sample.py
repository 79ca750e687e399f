"""The log-optimal portfolio of a choice of past rounds."""

import numpy as np

from harness.compiled import Integers, Matrix, Shown, Vector, kernel, scratch
from harness.numerics.log_optimal import LogOptimal
from harness.numerics.vectors import copy, fill, largest, smallest, total
from harness_learners.portfolio.market.strategy import NEGLIGIBLE

_CHUNK = 32  # rounds that stay in the nearest cache while they are transposed


class Sample(LogOptimal):
    """Remembers every round in the solver's own form, so that choosing one is only a copy."""

    remembered: int
    past_excess: Matrix  # one round a row
    past_smallest: Vector
    informative: bool  # whether a chosen round is not flat
    started: bool

    def __init__(self, dimension: int, horizon: int, capacity: int) -> None:
        super().__init__(dimension, capacity)
        self.remembered = 0
        self.past_excess, self.past_smallest = scratch(horizon, dimension), scratch(horizon)
        self.informative = self.started = False

    @kernel
    def remember(self, relatives: Shown) -> None:
        excess = self.past_excess[self.remembered]
        top, bottom = largest(relatives), smallest(relatives)
        for i in range(len(relatives)):
            excess[i] = (relatives[i] - bottom) / top
        self.past_smallest[self.remembered] = bottom / top
        self.remembered += 1

    @kernel
    def reset(self) -> None:
        """Choose no rounds."""
        self.clear()
        self.informative = self.started = False

    @kernel
    def choose(self, rounds: Integers) -> None:
        """Add these remembered rounds, numbered from 0."""
        for start in range(0, len(rounds), _CHUNK):
            chunk = rounds[start : start + _CHUNK]
            for i in range(len(self.portfolio)):
                column = self.excess[i, self.count + start :]
                for s in range(len(chunk)):
                    column[s] = self.past_excess[np.uint64(chunk[s]), i]
        bottoms, informative = self.smallest[self.count :], self.informative
        for s in range(len(rounds)):
            bottoms[s] = self.past_smallest[rounds[s]]
            informative |= bottoms[s] < 1.0 - NEGLIGIBLE
        fill(self.log_scale[self.count : self.count + len(rounds)], 1.0)
        self.count, self.informative = self.count + len(rounds), informative

    @kernel
    def best(self, out: Vector) -> None:
        """Uniform if every chosen round is flat, or there is none."""
        if not self.informative:
            fill(out, 1.0 / len(out))
            return
        if not self.started:
            self.start_at_best_asset()
        self.solve(NEGLIGIBLE * self.count)
        copy(self.portfolio, out)

    @kernel
    def start_at_best_asset(self) -> None:
        """The optimum holds few assets. Of assets that tie, this favours the first."""
        best, most = 0, 0.0
        for i in range(len(self.portfolio)):
            summed = total(self.excess[i, : self.count])
            if summed > most:
                best, most = i, summed
        fill(self.portfolio, 0.0)
        self.portfolio[best], self.started = 1.0, True
