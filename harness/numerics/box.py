"""The small quadratic programme on a box around the origin, by a primal active-set method."""

from harness.compiled import Integers, Matrix, ShownMatrix, State, Vector, kernel, scratch
from harness.numerics.linear import cholesky, cholesky_solve
from harness.numerics.vectors import add_multiple

_TOLERANCE = 1e-14  # a slope this much smaller than the largest is rounding
_RIDGE = 1e-13  # just above rounding: a flat direction gets a long step, which a face stops


@kernel
def project_on_box(point: Vector, radius: float) -> None:
    for i in range(len(point)):
        point[i] = min(max(point[i], -radius), radius)


class BoxQP(State):
    """Work space for `size` coordinates."""

    free: Integers
    factor: Matrix
    step: Vector

    def __init__(self, size: int) -> None:
        self.free = scratch(size, dtype=int)
        self.factor, self.step = scratch(size, size), scratch(size)

    @kernel
    def minimise(self, curvature: ShownMatrix, slope: Vector, point: Vector, radius: float) -> None:
        """Move `point` by the v that minimises slope.v + v' curvature v / 2 and keeps each entry
        within `radius` of zero. `slope` becomes the gradient at the new point.

        The curvature is symmetric positive semidefinite, with both triangles filled.
        """
        count, noise = 0, 0.0
        for i in range(len(point)):
            noise = max(noise, _TOLERANCE * abs(slope[i]))
            if abs(point[i]) < radius:
                self.free[count] = i
                count += 1
        for _ in range(10 * len(point) + 20):
            self.newton_step(curvature, slope, count)
            blocked = self.advance(curvature, slope, point, radius, count)
            if blocked >= 0:
                count -= 1
                self.free[blocked] = self.free[count]
                continue
            offender = self.worst_offender(slope, point, radius, count, noise)
            if offender < 0:
                break
            self.free[count] = offender
            count += 1
        for k in range(count):
            slope[self.free[k]] = 0.0  # all that is left there is the ridge's

    @kernel
    def newton_step(self, curvature: ShownMatrix, slope: Vector, count: int) -> None:
        free = self.free
        for a in range(count):
            for b in range(a + 1):
                self.factor[a, b] = curvature[free[a], free[b]]
            self.factor[a, a] += _RIDGE * self.factor[a, a] + 1e-100
            self.step[a] = -slope[free[a]]
        cholesky(self.factor, count)
        cholesky_solve(self.factor, count, self.step)

    @kernel
    def advance(
        self, curvature: ShownMatrix, slope: Vector, point: Vector, radius: float, count: int
    ) -> int:
        """Take as much of the step as fits. Returns the place in `free` that stopped it, or -1."""
        free, step = self.free, self.step
        length, blocked = 1.0, -1
        for k in range(count):
            room = radius - point[free[k]] if step[k] > 0.0 else radius + point[free[k]]
            if length * abs(step[k]) > room:
                length, blocked = room / abs(step[k]), k
        for k in range(count):
            point[free[k]] += length * step[k]
            add_multiple(slope, length * step[k], curvature[free[k]])
        project_on_box(point, radius)
        if blocked >= 0:
            point[free[blocked]] = radius if step[blocked] > 0.0 else -radius
        return blocked

    @kernel
    def worst_offender(
        self, slope: Vector, point: Vector, radius: float, count: int, noise: float
    ) -> int:
        """The fixed coordinate that most wants to leave its face, or -1."""
        for k in range(count):
            noise = max(noise, abs(slope[self.free[k]]))
        offender = -1
        for i in range(len(point)):
            urge = slope[i] if point[i] > 0.0 else -slope[i]
            if abs(point[i]) >= radius and urge > noise:
                offender, noise = i, urge
        return offender
