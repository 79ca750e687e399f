"""The geometric median, by Weiszfeld's iteration with Vardi and Zhang's rule for hitting a point.

The distance between two points is |a (y - z)|, for given units a.
"""

import math

from harness.compiled import Shown, ShownMatrix, State, Vector, kernel, scratch
from harness.compiled.fields import PACK_WIDTH
from harness.compiled.packs import (
    PackMatrix,
    PackVector,
    from_packs,
    lane_sum,
    packs_for,
    spread,
    to_packs,
    where_less,
)

_MAX_STEPS = 200
_TOLERANCE = 1e-9  # of a step, relative, in the 1-norm
_COINCIDENT = 1e-15


class GeometricMedian(State):
    """Work space for `count` points with positive coordinates."""

    points: PackMatrix
    ranked: PackMatrix
    units: PackVector
    estimate: PackVector
    weights: Vector  # 1 / distance, or 0 for a point that the estimate has hit

    def __init__(self, count: int, dimension: int) -> None:
        packs = packs_for(dimension)
        self.points, self.ranked = (scratch(count, packs, PACK_WIDTH) for _ in range(2))
        self.units, self.estimate = (scratch(packs, PACK_WIDTH) for _ in range(2))
        self.weights = scratch(count)

    @kernel
    def find(self, points: ShownMatrix, units: Shown, out: Vector) -> None:
        for k in range(len(points)):
            to_packs(points[k], self.points[k])
        to_packs(units, self.units)
        self.start()
        for _ in range(_MAX_STEPS):
            mass, hits = self.weigh()
            if hits == len(points) or not self.move(mass, self.inertia() if hits else 0.0):
                break
        from_packs(self.estimate, out)

    @kernel
    def start(self) -> None:
        """At the median of each coordinate. An insertion network sorts all lanes at once."""
        ranked, count = self.ranked, len(self.points)
        for j in range(len(self.estimate)):
            for k in range(count):
                new = self.points[k, j]
                for place in range(k):
                    old = ranked[place, j]
                    low, new = where_less(new, old, new, old), where_less(new, old, old, new)
                    ranked[place, j] = low
                ranked[k, j] = new
            self.estimate[j] = 0.5 * (ranked[(count - 1) // 2, j] + ranked[count // 2, j])

    @kernel
    def weigh(self) -> tuple[float, int]:
        """Set `weights`. Returns their sum and the number of hits."""
        mass, hits = 0.0, 0
        for k in range(len(self.weights)):
            point, squares = self.points[k], spread(0.0)
            for j in range(len(point)):
                gap = self.units[j] * (point[j] - self.estimate[j])
                squares = squares + gap * gap
            square = lane_sum(squares)
            hit = square < _COINCIDENT**2
            self.weights[k] = 0.0 if hit else 1.0 / math.sqrt(square)
            mass, hits = mass + self.weights[k], hits + hit
        return mass, hits

    @kernel
    def inertia(self) -> float:
        """The share of the estimate that a hit holds in place against the other points' pull."""
        squares = spread(0.0)
        for j in range(len(self.estimate)):
            pull = spread(0.0)
            for k in range(len(self.weights)):
                pull = pull + self.weights[k] * (self.points[k, j] - self.estimate[j])
            squares = squares + (self.units[j] * pull) * (self.units[j] * pull)
        force = math.sqrt(lane_sum(squares))
        return min(1.0, 1.0 / force) if force > 0.0 else 0.0

    @kernel
    def move(self, mass: float, inertia: float) -> bool:
        """To the weighted mean of the points. Returns whether that was far enough to go on."""
        share, surplus = (1.0 - inertia) / mass, spread(0.0)
        for j in range(len(self.estimate)):
            old, summed = self.estimate[j], spread(0.0)
            for k in range(len(self.weights)):
                summed = summed + self.weights[k] * self.points[k, j]
            new = share * summed + inertia * old
            moved = where_less(new, old, old - new, new - old)
            surplus = surplus + self.units[j] * (moved - _TOLERANCE * old)
            self.estimate[j] = new
        return lane_sum(surplus) > 0.0
