"""Solves DONS's Newton system (P + C) x = n in each lane, where P = diag(e) + c 1 1'.

P inverts in O(d). With it as the preconditioner, conjugate gradients need one to three products
with C on market data, so a step costs O(d^2). Small or hard systems go to Cholesky instead.
"""

from harness.compiled import State, kernel, scratch
from harness.compiled.fields import PACK_WIDTH
from harness.compiled.packs import Pack, PackVector, any_less, spread
from harness_learners.portfolio.dons.curvature import Curvature, triangle, triangle_row

_SMALL = 12  # up to this size Cholesky beats even two iterations
_ROUNDS_BEFORE_RETRY = 32
_TINY = 1e-300  # a lane that has converged divides 0 by this


class NewtonSystem(State):
    """Set `diagonal` (e) and `gradient` (n), then `solve`. It leaves x in `step`, and C x in
    `curved_step`."""

    curvature: Curvature
    diagonal: PackVector
    gradient: PackVector
    step: PackVector
    curved_step: PackVector
    iteration_limit: int
    direct_rounds: int
    inverse: PackVector
    residual: PackVector
    search: PackVector
    plain_search: PackVector  # P times the search direction
    work: PackVector
    factor: PackVector

    def __init__(self, size: int) -> None:
        self.iteration_limit = 0 if size <= _SMALL else 3 + size // 6
        self.curvature = Curvature(size, kept=0 if size <= _SMALL else size // 3)
        self.direct_rounds = 0
        vectors = (scratch(size, PACK_WIDTH) for _ in range(9))
        self.diagonal, self.gradient, self.step, self.curved_step, *rest = vectors
        self.inverse, self.residual, self.search, self.plain_search, self.work = rest
        self.factor = triangle(size)

    @kernel
    def solve(self, shared: Pack, tolerance: float) -> Pack:
        """`shared` is c. Iteration stops at a squared error, in the system's norm, of
        `tolerance`. Returns n.x, the squared Newton decrement."""
        step, residual = self.step, self.residual
        self.direct_rounds -= 1
        if not (self.direct_rounds < 0 < self.iteration_limit and self.iterate(shared, tolerance)):
            self.factorise(shared)
            self.substitute()
        total, decrement = spread(0.0), spread(0.0)
        for i in range(len(step)):
            total, decrement = total + step[i], decrement + step[i] * self.gradient[i]
        for i in range(len(step)):
            plain = self.diagonal[i] * step[i] + shared * total
            self.curved_step[i] = self.gradient[i] - residual[i] - plain
        return decrement

    @kernel
    def iterate(self, shared: Pack, tolerance: float) -> bool:
        """Preconditioned conjugate gradients. False if they did not converge in time."""
        search, plain, residual, work = self.search, self.plain_search, self.residual, self.work
        inverse_sum = spread(0.0)
        for i in range(len(search)):
            self.inverse[i] = 1.0 / self.diagonal[i]
            inverse_sum = inverse_sum + self.inverse[i]
            residual[i] = self.gradient[i]
            self.step[i] = search[i] = plain[i] = spread(0.0)
        correction, previous = shared / (1.0 + shared * inverse_sum), spread(1.0)
        for iteration in range(self.iteration_limit + 1):
            error = self.precondition(correction)
            if not any_less(tolerance, error):
                return True
            if iteration == self.iteration_limit:
                break
            momentum, previous = error / (previous + _TINY), error
            for i in range(len(search)):
                search[i] = work[i] + momentum * search[i]
                plain[i] = residual[i] + momentum * plain[i]
                work[i] = plain[i]
            self.curvature.add_product(search, work)
            self.descend(error)
        self.direct_rounds = _ROUNDS_BEFORE_RETRY
        return False

    @kernel
    def precondition(self, correction: Pack) -> Pack:
        """work = P^-1 residual, by Sherman-Morrison. Returns residual.work."""
        inverse, residual, work = self.inverse, self.residual, self.work
        total, error = spread(0.0), spread(0.0)
        for i in range(len(work)):
            total = total + inverse[i] * residual[i]
        total = total * correction
        for i in range(len(work)):
            work[i] = inverse[i] * (residual[i] - total)
            error = error + work[i] * residual[i]
        return error

    @kernel
    def descend(self, error: Pack) -> None:
        """Minimise along the search direction, whose product with P + C is in `work`."""
        search, work, bend = self.search, self.work, spread(_TINY)
        for i in range(len(search)):
            bend = bend + search[i] * work[i]
        length = error / bend
        for i in range(len(search)):
            self.step[i] += length * search[i]
            self.residual[i] -= length * work[i]

    @kernel
    def factorise(self, shared: Pack) -> None:
        """P + C = L D L', with L in `factor` and the reciprocals of D in `inverse`."""
        scaled, inverse = self.work, self.inverse
        self.curvature.write(self.factor)
        for i in range(len(scaled)):
            row = triangle_row(self.factor, i)
            pivot = row[i] + shared + self.diagonal[i]
            for j in range(i):
                other, rest = triangle_row(self.factor, j), row[j] + shared
                for k in range(j):
                    rest = rest - scaled[k] * other[k]
                scaled[j], row[j] = rest, rest * inverse[j]
                pivot = pivot - rest * row[j]
            inverse[i] = 1.0 / pivot

    @kernel
    def substitute(self) -> None:
        step = self.step
        for i in range(len(step)):
            row, rest = triangle_row(self.factor, i), self.gradient[i]
            for j in range(i):
                rest = rest - row[j] * step[j]
            step[i] = rest
        for i in range(len(step)):
            step[i] *= self.inverse[i]
            self.residual[i] = spread(0.0)
        for i in range(len(step) - 1, 0, -1):
            row, entry = triangle_row(self.factor, i), step[i]
            for j in range(i):
                step[j] -= row[j] * entry
