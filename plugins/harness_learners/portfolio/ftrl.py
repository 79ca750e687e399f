"""Follow the regularised leader: p minimises F_t(p) = -sum_s ln(p.x_s) - lam sum_i ln p_i.

On a horse race that is (n_i + lam) / (t + d lam). No bound of order d ln T holds on all returns,
but each match has the certificate

    regret <= lam d ln T + 2 + sum_t [F_t(p_t) - F_t(p_{t+1})].
"""

import math
from typing import Annotated

from msgspec import Meta

from harness import Citation, Learner, Match
from harness.compiled import CompiledLearner, Shown, Vector, kernel, scratch
from harness.numerics.leader import BarrierLeader
from harness.numerics.simplex import divide_by_largest
from harness.numerics.vectors import copy, dot
from harness_learners.portfolio.tuning import check_work, log_horizon

BarrierWeight = Annotated[float, Meta(ge=1e-6, le=1e12)]


class RegularisedLeader(CompiledLearner):
    """Refits the best portfolio of all past rounds, behind a log barrier."""

    leader: BarrierLeader
    own_loss: float
    scaled: Vector

    def __init__(self, dimension: int, horizon: int, lam: BarrierWeight = 1.0) -> None:
        check_work(dimension, horizon, steps=3, rows=dimension + horizon / 2)
        self.leader = BarrierLeader(dimension, horizon, lam)
        self.own_loss, self.scaled = 0.0, scratch(dimension)

    @kernel
    def predict(self, context: Shown, out: Vector) -> None:
        copy(self.leader.portfolio, out)

    @kernel
    def update(self, context: Shown, outcome: Shown) -> None:
        divide_by_largest(outcome, self.scaled)
        self.own_loss -= math.log(dot(self.scaled, self.leader.portfolio))
        self.leader.add(self.scaled)
        self.leader.solve()

    def bound(self, match: Match) -> float | None:
        """The sum telescopes to its own loss + F_0(p_1) - F_T(p_{T+1})."""
        d = len(self.scaled)
        penalty = self.leader.lam * d * (log_horizon(match.played) + math.log(d))
        return penalty + 2 + self.own_loss - self.leader.minimum()


LEARNER = Learner.from_class(
    RegularisedLeader,
    name="ftrl",
    presets={"paper": {}},
    cost="O(t d^2 + d^3)",
    citation=Citation(
        "Amit Agarwal and Elad Hazan",
        "Efficient Algorithms for Online Game Playing and Universal Portfolio Management",
        "Electronic Colloquium on Computational Complexity",
        2005,
    ),
)
