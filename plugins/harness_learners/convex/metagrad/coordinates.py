"""One method for each coordinate, on an interval. The regret is at most the sum of their bounds.

The intervals make a box around the domain. On a ball or simplex, the point played is the
projection of theirs, and a gradient that pulls them further out loses its outward part. That
never lowers the regret that they see (Cutkosky, 2020).
"""

from collections.abc import Callable

import numpy as np

from harness.compiled import Copies, Shown, Vector, kernel, scratch
from harness.numerics.domains import SIMPLEX, Domain
from harness.numerics.vectors import add_multiple, copy, dot
from harness_learners.convex.descent import Descent

_ROUNDING = 1e-13  # a distance from the domain, relative to its radius, that has no direction


class Coordinates(Descent):
    domain: Domain
    started: bool
    methods: Copies[Descent]
    offsets: Vector  # their points, from the domain's centre
    outward: Vector
    slopes: Vector

    def __init__(self, domain: Domain, on_interval: Callable[[Domain], Descent]) -> None:
        size, self.domain, self.started = domain.dimension, domain, False
        radius = 1 - domain.middle if domain.shape == SIMPLEX else domain.radius
        self.methods = Copies(on_interval(Domain("box", 1, radius)), size)
        self.offsets, self.outward, self.slopes = np.zeros(size), scratch(size), scratch(size)

    @kernel
    def step(self, point: Vector, gradient: Shown) -> None:
        self.remove_outward_pull(point, gradient)
        for i in range(len(point)):
            if not self.started:
                self.methods.restart(i)
            self.methods[i].step(self.offsets[i : i + 1], self.slopes[i : i + 1])
            point[i] = self.domain.middle + self.offsets[i]
        self.started = True
        self.domain.project(point)

    @kernel
    def remove_outward_pull(self, point: Shown, gradient: Shown) -> None:
        outward = self.outward
        for i in range(len(point)):
            outward[i] = self.domain.middle + self.offsets[i] - point[i]
        pull, square = dot(gradient, outward), dot(outward, outward)
        copy(gradient, self.slopes)
        if pull < 0.0 and square > (_ROUNDING * self.domain.radius) ** 2:
            add_multiple(self.slopes, -pull / square, outward)

    def bound(self, comparator: Vector) -> float | None:
        offsets = (comparator - self.domain.middle)[:, None]
        bounds = [self.methods[i].bound(offset) for i, offset in enumerate(offsets)]
        return sum(bound or 0.0 for bound in bounds) if self.started else None
