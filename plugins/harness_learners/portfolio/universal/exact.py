"""The universal portfolio, exactly. A Dirichlet(a) prior has c_i(n) = (n_i + a) / (t + d a).

For a >= 1/2 its worst case is one asset that alone pays in every round, where

    regret = lnG(a) + lnG(T + d a) - lnG(d a) - lnG(T + a).
"""

import math

from harness import Match
from harness.compiled import Shown, Vector, kernel, scratch
from harness_learners.portfolio.universal.posterior import CountPosterior


class ExactUniversal(CountPosterior):
    """Sums over all win counts."""

    prior: float
    log_total: float  # ln(t + d a)
    log_counts: Vector  # ln(n + a), for n up to this round

    def __init__(self, dimension: int, horizon: int, prior: float) -> None:
        super().__init__(dimension, horizon)
        self.prior, self.log_total, self.log_counts = prior, 0.0, scratch(horizon + 1)

    @kernel
    def write_terms(self, asset: int, run: Shown, out: Vector) -> None:
        log_counts = self.log_counts
        if self.walk.rank == 0:
            log_counts[self.rounds] = math.log(self.rounds + self.prior)
            self.log_total = math.log(self.rounds + len(self.portfolio) * self.prior)
        log_total = self.log_total
        if asset < 2:
            along = log_counts[: len(run)][:: -1 if asset else 1]
            for j in range(len(run)):
                out[j] = run[j] + (along[j] - log_total)
        else:
            log_chance = log_counts[self.walk.count(asset)] - log_total
            for j in range(len(run)):
                out[j] = run[j] + log_chance

    def bound(self, match: Match) -> float | None:
        if self.prior < 0.5:
            return None
        # As a sum, since the difference of log-gammas loses the digits of an equality.
        others = (len(self.portfolio) - 1) * self.prior
        return math.fsum(math.log1p(others / (t + self.prior)) for t in range(self.rounds))
