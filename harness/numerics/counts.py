"""Count vectors: the ways n to share t wins among d assets, numbered so that loops vectorise.

With s_k = n_0 + ... + n_k, the rank of n is the sum of C(s_k + k, k + 1) over k < d - 1. Those of
one total t, a *layer*, have the ranks 0, 1, 2, ... A *run* is a stretch of a layer in which n_0
rises from 0 while n_1 falls to 0. One more win for asset i moves a whole run by the same shift.
"""

import math

import numpy as np

from harness.compiled import IntegerMatrix, Integers, State, kernel


def layer_size(dimension: int, total: int) -> int:
    """How many count vectors have this total."""
    return math.comb(total + dimension - 1, dimension - 1)


def lattice_size(dimension: int, total: int) -> int:
    """How many count vectors have at most this total."""
    return math.comb(total + dimension, dimension)


class CountWalk(State):
    """A count vector with a total of up to `horizon`. It starts at zero."""

    binomials: IntegerMatrix  # C(s + k, k) at [k, s]
    sums: Integers
    rank: int
    shifts: Integers  # rank(n + e_i) - rank(n)

    def __init__(self, dimension: int, horizon: int) -> None:
        self.binomials = np.ones((dimension + 1, horizon + 1), int)
        for k in range(dimension):
            self.binomials[k + 1] = np.cumsum(self.binomials[k])
        self.sums, self.rank = np.zeros(dimension, int), 0
        self.shifts = np.arange(dimension)[::-1].copy()

    @kernel
    def layer_size(self, total: int) -> int:
        return int(self.binomials[len(self.sums) - 1, total])

    @kernel
    def layer_start(self, total: int) -> int:
        """Its place when the layers are stored one after another."""
        return int(self.binomials[len(self.sums), total]) - self.layer_size(total)

    @kernel
    def count(self, asset: int) -> int:
        return int(self.sums[asset] - self.sums[asset - 1] if asset else self.sums[0])

    @kernel
    def add_win(self, asset: int) -> None:
        self.rank += self.shifts[asset]
        for k in range(asset, len(self.sums)):
            self.sums[k] += 1
        self.find_shifts()

    @kernel
    def first_run(self, total: int) -> int:
        """Go to the start of a layer. Returns the length of its first run."""
        for k in range(len(self.sums)):
            self.sums[k] = 0
        self.sums[-1], self.rank = total, 0
        self.find_shifts()
        return int(self.sums[1]) + 1

    @kernel
    def next_run(self) -> int:
        """Go to the start of the next run. Returns its length, or 0 at the end of the layer."""
        sums = self.sums
        self.rank += sums[1] + 1
        for k in range(1, len(sums) - 1):
            if sums[k] < sums[k + 1]:
                sums[k] += 1
                self.find_shifts()
                return int(sums[1]) + 1
            sums[k] = 0
        return 0

    @kernel
    def find_shifts(self) -> None:
        for k in range(len(self.sums) - 2, -1, -1):
            self.shifts[k] = self.shifts[k + 1] + self.binomials[k, self.sums[k]]
