"""Soft-Bayes at a fixed rate: p_i *= 1 - eta + eta g_i."""

import math
from typing import Annotated

import numpy as np
from msgspec import Meta

from harness import Citation, Learner
from harness.compiled import CompiledLearner, Shown, Vector, kernel, scratch
from harness.numerics.simplex import relative_returns
from harness.numerics.vectors import copy, normalise


class SoftBayes(CompiledLearner):
    """Moves a fraction of the way to the Bayesian posterior."""

    eta: float
    portfolio: Vector
    gradient: Vector

    def __init__(
        self, dimension: int, horizon: int, eta: Annotated[float, Meta(gt=0, le=1)] | None = None
    ) -> None:
        odds = math.sqrt(math.log(dimension) / (dimension * horizon))
        self.eta = odds / (1 + odds) if eta is None else eta
        self.portfolio, self.gradient = np.full(dimension, 1 / dimension), scratch(dimension)

    @kernel
    def predict(self, context: Shown, out: Vector) -> None:
        copy(self.portfolio, out)

    @kernel
    def update(self, context: Shown, outcome: Shown) -> None:
        portfolio, eta = self.portfolio, self.eta
        relative_returns(portfolio, outcome, self.gradient)
        for i in range(len(portfolio)):
            # The floor keeps a dormant weight from underflowing to a zero that it cannot leave.
            portfolio[i] = max(portfolio[i] * (1 - eta + eta * self.gradient[i]), 1e-300)
        normalise(portfolio)


LEARNER = Learner.from_class(
    SoftBayes,
    name="soft-bayes",
    cost="O(d)",
    citation=Citation(
        "Laurent Orseau and Tor Lattimore and Shane Legg",
        "Soft-Bayes: Prod for Mixtures of Experts with Log-Loss",
        "Algorithmic Learning Theory",
        2017,
    ),
)
