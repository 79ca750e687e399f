"""The whole past, for strategies that look for earlier rounds like the latest ones.

Rounds are numbered from 0. The *pattern* of round s is the rounds just before it.
"""

from typing import Annotated

import numpy as np
from msgspec import Meta

from harness.compiled import Shown, State, Vector, kernel, scratch
from harness.compiled.fields import PACK_WIDTH
from harness.compiled.packs import (
    PackMatrix,
    PackVector,
    packs_for,
    spread,
    store,
    where_less,
)
from harness.numerics.vectors import add_multiple
from harness_learners.portfolio.market.recent import Recent

Pattern = Annotated[int, Meta(ge=1, le=1000)]

SHORTER_HISTORY = "set `history` to the number of past rounds to search, such as 1000"


class Archive(State):
    """Holds every round, and offers the last `history` of them for comparison."""

    count: int
    history: int
    window: int
    packed: PackMatrix  # consecutive rounds share a pack
    lane_numbers: PackVector
    distances: Recent  # squared, from each of the latest rounds to those before it

    def __init__(self, dimension: int, horizon: int, window: int, history: int) -> None:
        blocks = packs_for(horizon)
        self.count, self.history, self.window = 0, history, window
        self.packed = scratch(blocks, dimension, PACK_WIDTH)
        self.lane_numbers = np.arange(PACK_WIDTH, dtype=float)[None]
        self.distances = Recent(window, blocks * PACK_WIDTH)

    @kernel
    def first(self) -> int:
        """The earliest round on offer."""
        return max(self.count - self.history, 0)

    @kernel
    def add(self, relatives: Shown) -> None:
        block, lane = self.packed[self.count // PACK_WIDTH], self.count % PACK_WIDTH
        for i in range(len(relatives)):
            block[i] = where_less(self.lane_numbers[0], lane, block[i], relatives[i])
        self.count += 1
        self.measure(relatives, self.distances.push())

    @kernel
    def measure(self, relatives: Shown, out: Vector) -> None:
        start = max(self.first() - self.window, 0) // PACK_WIDTH
        for index in range(start, (self.count - 1) // PACK_WIDTH + 1):
            block, distance = self.packed[index], spread(0.0)
            for i in range(len(relatives)):
                gap = block[i] - relatives[i]
                distance = distance + gap * gap
            store(distance, out, index * PACK_WIDTH)

    @kernel
    def add_distances(self, lag: int, start: int, out: Vector) -> None:
        """For each round s from `start` >= `lag` on, add to out[s] the squared distance between
        the rounds `lag` before s and `lag` before the coming one."""
        add_multiple(out[start : self.count], 1.0, self.distances.ago(lag - 1)[start - lag :])
