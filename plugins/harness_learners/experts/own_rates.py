"""What Adapt-ML-Prod and BOA share: a rate and a score for each expert.

w_k ~ eta_k exp(eta_k score_k)        eta_k = min(1/2, sqrt(ln K / (offset + V_k)))
"""

import math

import numpy as np

from harness.compiled import Vector, kernel, scratch
from harness.numerics.elementary import softmax
from harness.numerics.vectors import normalise
from harness_learners.experts.second_order import SecondOrder


class OwnRates(SecondOrder):
    """A subclass's `learn` moves the scores at the old rates, and then calls `retune`."""

    offset: float
    rates: Vector
    scores: Vector
    work: Vector

    def __init__(self, dimension: int, offset: float, score: float) -> None:
        super().__init__(dimension)
        self.offset = offset
        self.rates, self.scores = np.full(dimension, 0.5), np.full(dimension, score)
        self.work = scratch(dimension)

    @kernel
    def weigh(self, out: Vector) -> None:
        for k in range(len(out)):
            self.work[k] = self.rates[k] * self.scores[k]
        softmax(self.work, out)
        for k in range(len(out)):
            out[k] *= self.rates[k]
        normalise(out)

    @kernel
    def retune(self) -> None:
        log_experts, offset = math.log(len(self.rates)), self.offset
        for k in range(len(self.rates)):
            spread = max(offset + self.variances[k], 4.0 * log_experts)
            self.rates[k] = math.sqrt(log_experts / spread)
