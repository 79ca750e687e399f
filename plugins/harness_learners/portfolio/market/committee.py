"""Experts that each manage a share of the initial wealth, which is never reallocated."""

import numpy as np

from harness.compiled import Matrix, Shown, State, Vector, kernel, scratch
from harness.numerics.elementary import log_in_place, softmax
from harness.numerics.vectors import add_multiple, dot, fill, normalise


class Committee(State):
    """Their owner moves the `portfolios`, one a row, between `reward` and `blend`."""

    portfolios: Matrix
    log_wealth: Vector
    shares: Vector

    def __init__(self, experts: int, dimension: int) -> None:
        self.portfolios = np.full((experts, dimension), 1 / dimension)
        self.log_wealth, self.shares = np.zeros(experts), scratch(experts)

    @kernel
    def reward(self, relatives: Shown, experts: int) -> None:
        """Let the wealth of the first `experts` grow, free of fees."""
        growth = self.shares[:experts]
        for expert in range(experts):
            growth[expert] = dot(self.portfolios[expert], relatives)
        log_in_place(growth)
        add_multiple(self.log_wealth[:experts], 1.0, growth)

    @kernel
    def blend(self, out: Vector) -> None:
        """The portfolios' mean, weighted by wealth."""
        softmax(self.log_wealth, self.shares)
        fill(out, 0.0)
        for expert in range(len(self.shares)):
            add_multiple(out, self.shares[expert], self.portfolios[expert])
        normalise(out)
