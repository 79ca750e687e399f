"""The mixture Skeptic: gives the share gamma_i of its capital to the fixed fraction eta_i.

    K = cash + sum_i gamma_i prod_t (1 + eta_i r_t)
    ln K >= max_i [ln gamma_i + eta_i S - psi(|eta_i|) V]

So either its capital grows or the coins obey the law of large numbers and stay under an
iterated-logarithm boundary. `harness.games.betting.boundary` has the grid and psi.
"""

from typing import Annotated

import numpy as np
from msgspec import Meta

from harness import Learner
from harness.compiled import Shown, Vector, kernel, scratch
from harness.games.betting.boundary import FRACTIONS, RATIO, psi, skeptic_grid
from harness.numerics.elementary import log_in_place, softmax
from harness.numerics.vectors import add_multiple, dot
from harness_learners.betting.bettor import SKEPTIC_CITATION, Bettor


class Skeptic(Bettor):
    """Spreads its capital over fixed fractions, and so gets rich on any biased coin."""

    fractions: Vector  # the last is 0, for the cash
    log_capitals: Vector  # as logarithms, since a share that has underflowed may yet win
    work: Vector

    def __init__(
        self,
        two_sided: bool = True,
        ratio: Annotated[float, Meta(gt=1, le=100)] = RATIO,
        count: Annotated[int, Meta(ge=1, le=10_000)] = FRACTIONS,
    ) -> None:
        super().__init__()
        fractions, shares = skeptic_grid(ratio, count)
        if two_sided:
            fractions, shares = np.append(fractions, -fractions), np.tile(shares / 2, 2)
        self.fractions = np.append(fractions, 0.0)
        self.log_shares = np.log(np.append(shares, 1 / (count + 1)))
        self.log_capitals, self.work = np.array(self.log_shares), scratch(len(self.fractions))

    @kernel
    def predict(self, context: Shown, out: Vector) -> None:
        softmax(self.log_capitals, self.work)
        out[0] = dot(self.work, self.fractions)

    @kernel
    def learn(self, coin: float) -> None:
        for i in range(len(self.work)):
            self.work[i] = 1.0 + self.fractions[i] * coin
        log_in_place(self.work)
        add_multiple(self.log_capitals, 1.0, self.work)

    def guaranteed_log_capital(self) -> float:
        growths = self.fractions * self.sum - psi(self.fractions) * self.variance
        return float((self.log_shares + growths).max())


LEARNER = Learner.from_class(
    Skeptic,
    name="skeptic",
    game="betting",
    cost="O(count)",
    departures=("The grid of fractions is finite. The capital left over is kept as cash.",),
    citation=SKEPTIC_CITATION,
)
