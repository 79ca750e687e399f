"""Stakes the same fraction eta in every round: ln K >= eta S - psi(|eta|) V, for |eta| < 1."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from harness import Learner
from harness.compiled import Shown, Vector, kernel
from harness.games.betting.boundary import psi
from harness_learners.betting.bettor import SKEPTIC_CITATION, Bettor


class FixedFraction(Bettor):
    """Stakes the fraction `eta` of its capital on heads, or on tails if that is negative."""

    eta: float

    def __init__(self, eta: Annotated[float, Meta(ge=-1, le=1)] = 0.1) -> None:
        super().__init__()
        self.eta = eta

    @kernel
    def predict(self, context: Shown, out: Vector) -> None:
        out[0] = self.eta

    def guaranteed_log_capital(self) -> float | None:
        if abs(self.eta) == 1:
            return None
        return self.eta * self.sum - float(psi(np.array(self.eta))) * self.variance


LEARNER = Learner.from_class(
    FixedFraction, name="fixed-fraction", game="betting", cost="O(1)", citation=SKEPTIC_CITATION
)
