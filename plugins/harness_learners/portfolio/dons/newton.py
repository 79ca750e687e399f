"""Solves DONS's Newton system in each lane: (D + C) x = n - nu 1, with D diagonal and sum x = 0.

With D as the preconditioner, conjugate gradients need one to three products with C on market
data, so a step costs O(d^2). Small or hard systems go to Cholesky instead.

Eliminating the last coordinate would add its D_d to every entry, and once that asset's weight is
tiny, nothing else in the matrix would survive rounding.
"""

from harness.compiled import State, kernel, scratch
from harness.compiled.fields import PACK_WIDTH
from harness.compiled.packs import Pack, PackVector, any_less, larger, spread
from harness_learners.portfolio.dons.curvature import Curvature, triangle, triangle_row

_SMALL = 13  # up to this size Cholesky beats even two iterations
_SOLVES_BEFORE_RETRY = 32
_TINY = 1e-300  # a lane that has converged divides 0 by this


class NewtonSystem(State):
    """Set `diagonal` (D) and `gradient` (n), then `solve`. It leaves x in `step`, and C x + nu 1
    in `curved_step`."""

    curvature: Curvature
    diagonal: PackVector
    gradient: PackVector
    step: PackVector
    curved_step: PackVector
    iteration_limit: int
    direct_solves: int
    inverse: PackVector
    residual: PackVector
    search: PackVector
    work: PackVector
    factor: PackVector

    def __init__(self, size: int) -> None:
        self.iteration_limit = 0 if size <= _SMALL else 3 + size // 6
        self.curvature = Curvature(size, kept=0 if size <= _SMALL else size // 3)
        self.direct_solves = 0
        vectors = [scratch(size, PACK_WIDTH) for _ in range(8)]
        self.diagonal, self.gradient, self.step, self.curved_step = vectors[:4]
        self.inverse, self.residual, self.search, self.work = vectors[4:]
        self.factor = triangle(size)

    @kernel
    def solve(self, tolerance: float) -> Pack:
        """Iteration stops at a squared error, in the system's norm, of `tolerance`.

        Returns the squared Newton decrement n.x. It is never below x'D x, whatever the rounding,
        because that is what keeps a damped step inside the simplex.
        """
        self.direct_solves -= 1
        if not (self.direct_solves < 0 < self.iteration_limit and self.iterate(tolerance)):
            self.factorise()
            self.substitute()
        step, decrement, least = self.step, spread(0.0), spread(0.0)
        for i in range(len(step)):
            plain = self.diagonal[i] * step[i]
            decrement, least = decrement + step[i] * self.gradient[i], least + step[i] * plain
            self.curved_step[i] = self.gradient[i] - self.residual[i] - plain
        return larger(decrement, least)

    @kernel
    def iterate(self, tolerance: float) -> bool:
        """Projected conjugate gradients. False if they did not converge in time."""
        search, work, inverse_sum = self.search, self.work, spread(0.0)
        for i in range(len(search)):
            self.inverse[i] = 1.0 / self.diagonal[i]
            inverse_sum = inverse_sum + self.inverse[i]
            self.residual[i] = self.gradient[i]
            self.step[i] = search[i] = spread(0.0)
        normaliser, previous = 1.0 / inverse_sum, spread(1.0)
        for iteration in range(self.iteration_limit + 1):
            error = self.precondition(normaliser)
            if not any_less(tolerance, error):
                return True
            if iteration == self.iteration_limit:
                break
            momentum, previous = error / (previous + _TINY), error
            for i in range(len(search)):
                search[i] = work[i] + momentum * search[i]
                work[i] = self.diagonal[i] * search[i]
            self.curvature.add_product(search, work)
            self.descend(error)
        self.direct_solves = _SOLVES_BEFORE_RETRY
        return False

    @kernel
    def precondition(self, normaliser: Pack) -> Pack:
        """Shift the residual so that work = D^-1 residual sums to zero. Returns residual.work."""
        inverse, residual, work = self.inverse, self.residual, self.work
        level, error = spread(0.0), spread(0.0)
        for i in range(len(work)):
            level = level + inverse[i] * residual[i]
        level = level * normaliser
        for i in range(len(work)):
            residual[i] -= level
            work[i] = inverse[i] * residual[i]
            error = error + work[i] * residual[i]
        return error

    @kernel
    def descend(self, error: Pack) -> None:
        """Minimise along the search direction, whose product with D + C is in `work`."""
        search, work, bend = self.search, self.work, spread(_TINY)
        for i in range(len(search)):
            bend = bend + search[i] * work[i]
        length = error / bend
        for i in range(len(search)):
            self.step[i] += length * search[i]
            self.residual[i] -= length * work[i]

    @kernel
    def factorise(self) -> None:
        """D + C = L E L', with L in `factor` and the reciprocals of E in `inverse`."""
        scaled, inverse = self.work, self.inverse
        self.curvature.write(self.factor)
        for i in range(len(scaled)):
            row = triangle_row(self.factor, i)
            pivot = row[i]
            for j in range(i):
                other, rest = triangle_row(self.factor, j), row[j]
                for k in range(j):
                    rest = rest - scaled[k] * other[k]
                multiplier = rest * inverse[j]
                scaled[j], row[j], pivot = rest, multiplier, pivot - rest * multiplier
            inverse[i] = 1.0 / (larger(pivot, spread(0.0)) + self.diagonal[i])

    @kernel
    def substitute(self) -> None:
        """Forwards for both n and 1, which gives nu, and then backwards once."""
        step, ones, inverse = self.step, self.work, self.inverse
        pull, mass = spread(0.0), spread(0.0)
        for i in range(len(step)):
            row, rest, one = triangle_row(self.factor, i), self.gradient[i], spread(1.0)
            for j in range(i):
                rest, one = rest - row[j] * step[j], one - row[j] * ones[j]
            pull, mass = pull + one * inverse[i] * rest, mass + one * inverse[i] * one
            step[i], ones[i] = rest, one
        level = pull / mass
        for i in range(len(step)):
            step[i] = (step[i] - level * ones[i]) * inverse[i]
            self.residual[i] = spread(0.0)
        for i in range(len(step) - 1, 0, -1):
            row, entry = triangle_row(self.factor, i), step[i]
            for j in range(i):
                step[j] -= row[j] * entry
