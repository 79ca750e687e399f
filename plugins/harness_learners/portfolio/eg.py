"""Exponentiated Gradient: p_i ~ p_i exp(eta g_i)."""

import numpy as np

from harness import Citation, Learner, Positive
from harness.compiled import CompiledLearner, Shown, Vector, kernel, scratch
from harness.numerics.elementary import softmax
from harness.numerics.simplex import relative_returns
from harness.numerics.vectors import add_multiple, copy


class ExponentiatedGradient(CompiledLearner):
    """Multiplicative updates along the gradient."""

    eta: float
    log_weights: Vector
    portfolio: Vector
    gradient: Vector

    def __init__(self, dimension: int, eta: Positive = 0.05) -> None:
        self.eta = eta
        self.log_weights = np.zeros(dimension)
        self.portfolio, self.gradient = scratch(dimension), scratch(dimension)

    @kernel
    def predict(self, context: Shown, out: Vector) -> None:
        softmax(self.log_weights, self.portfolio)
        copy(self.portfolio, out)

    @kernel
    def update(self, context: Shown, outcome: Shown) -> None:
        relative_returns(self.portfolio, outcome, self.gradient)
        add_multiple(self.log_weights, self.eta, self.gradient)


LEARNER = Learner.from_class(
    ExponentiatedGradient,
    name="eg",
    cost="O(d)",
    citation=Citation(
        "David P. Helmbold and Robert E. Schapire and Yoram Singer and Manfred K. Warmuth",
        "On-Line Portfolio Selection Using Multiplicative Updates",
        "Mathematical Finance",
        1998,
    ),
)
