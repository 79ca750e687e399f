"""The geometric median, by Weiszfeld's iteration with Vardi and Zhang's rule for hitting a point.

The distance between two points is |a (y - z)|, for given units a.
"""

import math

from harness.compiled import Matrix, Shown, ShownMatrix, State, Vector, kernel, scratch
from harness.numerics.vectors import add_multiple, copy, fill

MAX_STEPS = 200
_TOLERANCE = 1e-9  # of a step, relative, in the 1-norm
_COINCIDENT = 1e-15


class GeometricMedian(State):
    """Work space for `count` points."""

    ranked: Matrix
    pull: Vector
    steps: int

    def __init__(self, count: int, dimension: int) -> None:
        self.ranked, self.pull = scratch(count, dimension), scratch(dimension)
        self.steps = 0

    @kernel
    def find(self, points: ShownMatrix, units: Shown, out: Vector) -> None:
        self.start(points, out)
        for _ in range(MAX_STEPS):
            self.steps += 1
            if not self.step(points, units, out):
                break

    @kernel
    def start(self, points: ShownMatrix, out: Vector) -> None:
        """The median of each coordinate. An insertion network sorts them all at once."""
        ranked, count = self.ranked, len(points)
        for k in range(count):
            copy(points[k], ranked[k])
            for j in range(k, 0, -1):
                low, high = ranked[j - 1], ranked[j]
                for i in range(len(out)):
                    low[i], high[i] = min(low[i], high[i]), max(low[i], high[i])
        for i in range(len(out)):
            out[i] = 0.5 * (ranked[(count - 1) // 2, i] + ranked[count // 2, i])

    @kernel(reorder=True)
    def step(self, points: ShownMatrix, units: Shown, out: Vector) -> bool:
        pull, mass, missed = self.pull, 0.0, 0
        fill(pull, 0.0)
        for k in range(len(points)):
            point, square = points[k], 0.0
            for i in range(len(out)):
                square += (units[i] * (point[i] - out[i])) ** 2
            if square < _COINCIDENT**2:
                missed += 1
            else:
                weight = 1.0 / math.sqrt(square)
                add_multiple(pull, weight, point)
                mass += weight
        if missed == len(points):
            return False
        stay = 0.0
        if missed:
            force = 0.0
            for i in range(len(out)):
                force += (units[i] * (pull[i] - mass * out[i])) ** 2
            stay = min(1.0, 1.0 / math.sqrt(force)) if force > 0 else 0.0
        moved, size, share = 0.0, 0.0, (1 - stay) / mass
        for i in range(len(out)):
            new = share * pull[i] + stay * out[i]
            moved += units[i] * abs(new - out[i])
            size += units[i] * out[i]
            out[i] = new
        return moved > _TOLERANCE * size
