"""The small quadratic programme on the simplex, by a primal active-set method."""

from harness.compiled import Integers, Matrix, ShownMatrix, State, Vector, kernel, scratch
from harness.numerics.linear import cholesky, cholesky_solve
from harness.numerics.vectors import add_multiple

_TOLERANCE = 1e-14  # slopes that differ by less, relative to their size, are equal
_RIDGE = 1e-13  # just above rounding: a flat direction gets a long step, which the floor stops
_MANY = 4


class SimplexQP(State):
    """Work space for up to `size` coordinates."""

    free: Integers  # the coordinates above the floor; the first is the pivot that keeps the sum
    free_count: int
    factor: Matrix
    step: Vector

    def __init__(self, size: int) -> None:
        self.free = scratch(size, dtype=int)
        self.free_count = 0
        self.factor = scratch(size, size)
        self.step = scratch(size)

    @kernel
    def minimise(self, curvature: ShownMatrix, slope: Vector, point: Vector, floor: float) -> None:
        """Move `point` by the v that minimises slope.v + v' curvature v / 2, keeping its sum and
        every entry at or above `floor`. `slope` becomes the gradient at the new point.

        The curvature is symmetric positive semidefinite, with both triangles filled.
        """
        self.free_count = 0
        for i in range(len(point)):
            if point[i] > floor:
                self.set_free(i)
        leaping = True
        for _ in range(10 * len(point) + 20):
            self.newton_step(curvature, slope, point)
            if leaping and self.leap(curvature, slope, point, floor):
                continue
            leaping = False  # from here on the objective only falls, so the search ends
            if not self.advance(curvature, slope, point, floor):
                continue
            offender = self.worst_offender(slope, point, floor)
            if offender < 0:
                return
            self.set_free(offender)

    @kernel
    def set_free(self, coordinate: int) -> None:
        self.free[self.free_count] = coordinate
        self.free_count += 1

    @kernel
    def newton_step(self, curvature: ShownMatrix, slope: Vector, point: Vector) -> None:
        """The best step that sums to zero over the free coordinates."""
        free, step, others = self.free, self.step, self.free_count - 1
        for k in range(1, others + 1):
            if point[free[k]] > point[free[0]]:
                free[0], free[k] = free[k], free[0]
        pivot = free[0]
        pivot_row, rest = curvature[pivot], step[1:]
        for a in range(others):
            row = curvature[free[a + 1]]
            shift = pivot_row[pivot] - row[pivot]
            for b in range(a + 1):
                self.factor[a, b] = row[free[b + 1]] - pivot_row[free[b + 1]] + shift
            self.factor[a, a] += _RIDGE * (row[free[a + 1]] + pivot_row[pivot]) + 1e-100
            rest[a] = slope[pivot] - slope[free[a + 1]]
        cholesky(self.factor, others)
        cholesky_solve(self.factor, others, rest)
        step[0] = 0.0
        for a in range(others):
            step[0] -= rest[a]

    @kernel
    def leap(self, curvature: ShownMatrix, slope: Vector, point: Vector, floor: float) -> bool:
        """If the step takes many coordinates under the floor, fix them all and rescale the rest.

        Any feasible point will do as a start, and each one fixed singly costs a factorisation.
        """
        free, step = self.free, self.step
        under, room, wanted = 0, 0.0, 0.0
        for k in range(self.free_count):
            height = point[free[k]] - floor
            under += height + step[k] <= 0.0
            room, wanted = room + height, wanted + max(height + step[k], 0.0)
        if under < _MANY or wanted == 0.0:
            return False
        count, self.free_count = self.free_count, 0
        for k in range(count):
            i = free[k]
            target = floor + max(point[i] - floor + step[k], 0.0) * (room / wanted)
            add_multiple(slope, target - point[i], curvature[i])
            point[i] = target
            if target > floor:
                self.set_free(i)
        return True

    @kernel
    def advance(self, curvature: ShownMatrix, slope: Vector, point: Vector, floor: float) -> bool:
        """Take the step, or as much as the floor allows and fix the coordinate that hits it."""
        free, step = self.free, self.step
        length, blocked = 1.0, -1
        for k in range(self.free_count):
            room = point[free[k]] - floor
            if room + length * step[k] < 0.0:
                length, blocked = room / -step[k], k
        for k in range(self.free_count):
            point[free[k]] = max(point[free[k]] + length * step[k], floor)
            add_multiple(slope, length * step[k], curvature[free[k]])
        if blocked >= 0:
            point[free[blocked]] = floor
            self.free_count -= 1
            free[blocked] = free[self.free_count]
        return blocked < 0

    @kernel
    def worst_offender(self, slope: Vector, point: Vector, floor: float) -> int:
        """The coordinate on the floor that most wants to rise, or -1."""
        level = slope[self.free[0]]
        for k in range(self.free_count):
            level = min(level, slope[self.free[k]])
        offender, lowest = -1, level - _TOLERANCE * (1.0 + abs(level))
        for i in range(len(point)):
            if point[i] <= floor and slope[i] < lowest:
                offender, lowest = i, slope[i]
        return offender
