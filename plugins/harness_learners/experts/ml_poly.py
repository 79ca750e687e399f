"""ML-Poly: w_k ~ max(R_k, 0) / (1 + V_k), and uniform when no regret is positive.

R_k <= sqrt(K (1 + ln(1 + T)) (1 + V_k))
"""

import math

from harness import Citation, Learner
from harness.compiled import Vector, kernel
from harness.numerics.vectors import fill, total
from harness_learners.experts.second_order import SecondOrder

CITATION = Citation(
    "Pierre Gaillard and Gilles Stoltz and Tim van Erven",
    "A Second-order Bound with Excess Losses",
    "Conference on Learning Theory",
    2014,
)


class MlPoly(SecondOrder):
    """Polynomial weights, with a rate for each expert."""

    @kernel
    def weigh(self, out: Vector) -> None:
        for k in range(len(out)):
            out[k] = max(self.regrets[k], 0.0) / (1.0 + self.variances[k])
        mass = total(out)
        if mass == 0.0:
            fill(out, 1.0 / len(out))
            return
        for k in range(len(out)):
            out[k] /= mass  # its reciprocal may overflow

    def bound_for(self, expert: int) -> float:
        spread = 1 + self.variances[expert]
        return math.sqrt(len(self.regrets) * (1 + math.log1p(self.rounds)) * spread)


LEARNER = Learner.from_class(MlPoly, name="ml-poly", game="experts", cost="O(K)", citation=CITATION)
