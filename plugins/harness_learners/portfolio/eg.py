"""Exponentiated Gradient: q_i ~ q_i exp(eta g_i).

With a share m of uniform mixing it plays (1 - m) q + m/d, and takes g at q on the returns
(1 - m/d) x / max x + m/d. For every eta and m < 1,

    regret <= ln d / eta + (eta/8) sum_t (max g_t - min g_t)^2 - T ln(1 - m).

The theory's m = (d^2 ln d / 8T)^(1/4) makes that O(T^(3/4)) on any returns. Its eta is
2 c sqrt(2 ln d / T), where c is the least ratio of two returns in a round, after mixing.
"""

import math

import numpy as np

from harness import Citation, Fraction, InputError, Learner, Match
from harness.compiled import CompiledLearner, Shown, Vector, kernel, scratch
from harness.numerics.elementary import LOWEST_EXPONENT
from harness.numerics.extremes import capped_relative_returns, extremes
from harness.numerics.simplex import divide_by_largest
from harness.numerics.special import exponential
from harness.numerics.vectors import add_multiple, largest, total
from harness_learners.portfolio.tuning import Rate, Theory, chosen


class ExponentiatedGradient(CompiledLearner):
    """Multiplicative updates along the gradient."""

    eta: float
    mixing: float
    rounds: int
    squared_ranges: float
    log_weights: Vector
    weights: Vector
    mixed: Vector
    gradient: Vector

    def __init__(
        self,
        dimension: int,
        horizon: int,
        eta: Rate | Theory = 0.05,
        mixing: Fraction | Theory = 0.0,
        floor: Fraction = 0.0,
    ) -> None:
        spread = math.log(dimension) / horizon
        self.mixing = chosen(mixing, theory=min(0.5, (dimension**2 * spread / 8) ** 0.25))
        floor += (1 - floor) * self.mixing / dimension
        self.eta = chosen(eta, theory=2 * floor * math.sqrt(2 * spread))
        if self.eta == 0:
            raise InputError('eta = "theory" needs a floor or mixing above 0')
        self.rounds, self.squared_ranges = 0, 0.0
        self.log_weights = np.zeros(dimension)
        self.weights, self.mixed, self.gradient = (scratch(dimension) for _ in range(3))

    @kernel
    def predict(self, context: Shown, out: Vector) -> None:
        weights, log_weights, top = self.weights, self.log_weights, largest(self.log_weights)
        for i in range(len(out)):
            # Not softmax, whose floor would insure the learner against its own ruin.
            log_weight = log_weights[i] = log_weights[i] - top
            weights[i] = exponential(log_weight) if log_weight > LOWEST_EXPONENT else 0.0
        share, kept, uniform = 1.0 / total(weights), 1.0 - self.mixing, self.mixing / len(out)
        for i in range(len(out)):
            weights[i] *= share
            out[i] = kept * weights[i] + uniform

    @kernel
    def update(self, context: Shown, outcome: Shown) -> None:
        gradient, log_weights = self.gradient, self.log_weights
        if self.mixing > 0.0:
            mixed, uniform = self.mixed, self.mixing / len(outcome)
            divide_by_largest(outcome, mixed)
            for i in range(len(mixed)):
                mixed[i] += uniform * (1.0 - mixed[i])
            capped_relative_returns(self.weights, mixed, gradient)
        else:
            capped_relative_returns(self.weights, outcome, gradient)
        low, high = extremes(gradient)
        self.squared_ranges += (high - low) ** 2
        self.rounds += 1
        add_multiple(log_weights, self.eta, gradient)

    def bound(self, match: Match) -> float | None:
        if self.rounds < match.played or self.mixing == 1:
            return None
        unmixed = math.log(len(self.weights)) / self.eta + self.eta / 8 * self.squared_ranges
        return unmixed - self.rounds * math.log1p(-self.mixing)


LEARNER = Learner.from_class(
    ExponentiatedGradient,
    name="eg",
    presets={"customary": {}, "paper": {"eta": "theory", "mixing": "theory"}},
    cost="O(d)",
    departures=(
        "The theory's mixing is capped at 1/2, which it passes when T < 2 d^2 ln d.",
        "A weight below exp(-700) of the largest is played as 0, and gradients stop at 1e100.",
    ),
    citation=Citation(
        "David P. Helmbold and Robert E. Schapire and Yoram Singer and Manfred K. Warmuth",
        "On-Line Portfolio Selection Using Multiplicative Updates",
        "Mathematical Finance",
        1998,
    ),
)
