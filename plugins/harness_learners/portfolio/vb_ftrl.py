"""VB-FTRL: p minimises F_t(p) + (mu/2) ln det H_t(p).

F_t is the objective of `ftrl`, -sum_j c_j ln(p.z_j), and H_t its Hessian on the simplex. With
y_j = z_j / (p.z_j) and the leverages l_j = c_j y_j' H^-1 y_j, quasi-Newton steps use the gradient
-sum (c_j + mu l_j) y_j and the curvature sum (c_j + 3 mu l_j) y_j y_j'.

With lam = 16 and mu = 7, regret <= 30 (d - 1) ln(T + 16 d). The default lam = mu = 1/4 has no
theorem, and stays close to the universal portfolio.
"""

import math
from typing import Annotated

from msgspec import Meta

from harness import Citation, Learner, Match
from harness.compiled import CompiledLearner, Matrix, Shown, Vector, kernel, scratch
from harness.numerics.barrier import MAX_NEWTON_STEPS
from harness.numerics.leader import BLOCK, BarrierLeader
from harness.numerics.linear import cholesky
from harness.numerics.simplex import divide_by_largest
from harness.numerics.vectors import add_multiple, copy, dot, fill, scale
from harness_learners.portfolio.ftrl import BarrierWeight
from harness_learners.portfolio.tuning import check_work

VolumetricWeight = Annotated[float, Meta(ge=0, le=1e6)]
_CONVERGED = 1e-7  # the steps shrink geometrically, so the error is about the last one


class VolumetricLeader(CompiledLearner):
    """Refits on all past rounds, behind a log barrier and a volumetric one."""

    mu: float
    leader: BarrierLeader
    slopes: Vector
    curvatures: Vector
    normal: Vector  # L^-1 1 at unit length, where H = L L' in all d coordinates
    whitened: Matrix  # L^-1 z_j, for a block of terms
    scaled: Vector

    def __init__(
        self, dimension: int, horizon: int, lam: BarrierWeight = 0.25, mu: VolumetricWeight = 0.25
    ) -> None:
        check_work(dimension, horizon, steps=20, rows=dimension + horizon / 2)
        self.mu, self.leader = mu, BarrierLeader(dimension, horizon, lam)
        self.slopes, self.curvatures = scratch(dimension + horizon), scratch(dimension + horizon)
        self.normal, self.scaled = scratch(dimension), scratch(dimension)
        self.whitened = scratch(dimension, BLOCK)

    @kernel
    def predict(self, context: Shown, out: Vector) -> None:
        copy(self.leader.portfolio, out)

    @kernel
    def update(self, context: Shown, outcome: Shown) -> None:
        leader = self.leader
        divide_by_largest(outcome, self.scaled)
        leader.add(self.scaled)
        for _ in range(MAX_NEWTON_STEPS):
            leader.measure()
            self.factor_hessian()
            for start in range(0, leader.count, BLOCK):
                self.weigh_terms(start, min(start + BLOCK, leader.count))
            leader.differentiate(self.slopes, self.curvatures)
            if leader.newton.descend(leader.portfolio) < _CONVERGED:
                return

    @kernel
    def factor_hessian(self) -> None:
        leader, factor, normal = self.leader, self.leader.newton.hessian, self.normal
        leader.differentiate(leader.weights, leader.weights)
        cholesky(factor, len(normal))
        for i in range(len(normal)):
            normal[i] = (1.0 - dot(factor[i, :i], normal)) / factor[i, i]
        scale(normal, 1.0 / math.sqrt(dot(normal, normal)))

    @kernel
    def weigh_terms(self, start: int, stop: int) -> None:
        """On the simplex, z' H^-1 z is |L^-1 z|^2 less the square of its part along `normal`."""
        factor, mu = self.leader.newton.hessian, self.mu
        squares, along = self.slopes[start:stop], self.curvatures[start:stop]
        fill(squares, 0.0)
        fill(along, 0.0)
        for i in range(len(self.normal)):
            row = self.whitened[i, : stop - start]
            copy(self.leader.terms[i, start:stop], row)
            for k in range(i):
                add_multiple(row, -factor[i, k], self.whitened[k])
            scale(row, 1.0 / factor[i, i])
            add_multiple(along, self.normal[i], row)
            for j in range(len(row)):
                squares[j] += row[j] ** 2
        weights, inverse = self.leader.weights[start:], self.leader.inverse[start:]
        for j in range(len(squares)):
            leverage = weights[j] * inverse[j] ** 2 * (squares[j] - along[j] ** 2)
            squares[j], along[j] = weights[j] + mu * leverage, weights[j] + 3 * mu * leverage

    def bound(self, match: Match) -> float | None:
        if (self.leader.lam, self.mu) != (16, 7):
            return None
        d = len(self.normal)
        return 30 * (d - 1) * math.log(match.played + 16 * d)


LEARNER = Learner.from_class(
    VolumetricLeader,
    name="vb-ftrl",
    presets={"practical": {}, "paper": {"lam": 16.0, "mu": 7.0}},
    cost="O(t d^2 + d^3)",
    departures=(
        "The default has lam = mu = 1/4, and no theorem.",
        "Damped steps run to a tolerance, in place of a fixed number of undamped ones.",
    ),
    citation=Citation(
        "Rémi Jézéquel and Dmitrii M. Ostrovskii and Pierre Gaillard",
        "Efficient and Near-Optimal Online Portfolio Selection",
        "arXiv",
        2022,
    ),
)
