"""Square loss (p - y)^2 on a range of width W: 1/(2 W^2)-exp-concave and 2/W^2-mixable.

With G(y) the mix loss of some forecasts, Vovk's substitute is the middle of the range plus
(G(low) - G(high)) / (2 W). It loses at most G(y) whatever the truth y.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import numpy as np
from msgspec import Meta

from harness import InputError
from harness.compiled import Matrix, Shown, ShownMatrix, Vector, kernel
from harness.games.forecasting.rules import ForecastRules
from harness.games.ranges import describe_cell, first_outside, within
from harness.numerics.special import exponential

if TYPE_CHECKING:
    from harness import Match

# Within these, squares and their reciprocals are ordinary numbers.
End = Annotated[float, Meta(ge=-1e100, le=1e100)]
_NARROWEST = 1e-100


class SquareLossRules(ForecastRules):
    """Combine forecasts of a number between `low` and `high`; lose the squared error."""

    def __init__(self, dimension: int, low: End = 0.0, high: End = 1.0) -> None:
        if high - low < _NARROWEST:
            raise InputError(f"high = {high} must be above low = {low}, by {_NARROWEST} or more")
        super().__init__(dimension, forecasts=(low, high), truths=(low, high))
        self.mixability = 2 / (high - low) ** 2
        self.exp_concavity = self.mixability / 4

    @kernel
    def is_possible(self, outcome: Shown) -> bool:
        return within(outcome, self.low, self.high)

    @kernel
    def loss(self, context: Shown, action: Shown, outcome: Shown) -> float:
        return float((action[0] - outcome[0]) ** 2)

    @kernel
    def gradient(self, context: Shown, action: Shown, outcome: Shown, out: Vector) -> None:
        out[0] = 2.0 * (action[0] - outcome[0])

    @kernel
    def losses(self, context: Shown, actions: ShownMatrix, outcome: Shown, out: Vector) -> None:
        predictions, truth = actions[0], outcome[0]
        for k in range(len(out)):
            out[k] = (predictions[k] - truth) ** 2

    @kernel
    def substitute(self, context: Shown, weights: Shown, actions: ShownMatrix, out: Vector) -> None:
        width = self.high - self.low
        out[0] = self.low + width * _unit_substitute(weights, actions[0], self.low, 1.0 / width)

    def explain_round(self, row: Vector, names: Sequence[str] | None = None) -> str:
        column = first_outside(row, self.low, self.high) or 0
        role = "a forecast" if column < self.dimension else "the truth"
        advice = "; the settings low and high give the range" if np.isfinite(row[column]) else ""
        cell = describe_cell(row, column, names)
        return f"{cell}, but {role} must lie in [{self.low}, {self.high}]{advice}"

    def measures(self, match: "Match") -> dict[str, float]:
        means = super().measures(match)
        return means | {
            "rmse": math.sqrt(means["mean_loss"]),
            "best_rmse": math.sqrt(means["best_mean_loss"]),
        }

    def forecasters_losses(self, rounds: Matrix) -> Matrix:
        return np.square(rounds[:, :-1] - rounds[:, -1:])

    def linear_span(self) -> float:
        return 2 * (self.high - self.low) ** 2


@kernel(reorder=True)
def _unit_substitute(weights: Shown, predictions: Shown, low: float, per_width: float) -> float:
    """Vovk's rule, with the range mapped to [0, 1]."""
    if_low, if_high = 0.0, 0.0
    for k in range(len(weights)):
        unit = (predictions[k] - low) * per_width
        if_low += weights[k] * exponential(-2.0 * unit * unit)
        if_high += weights[k] * exponential(-2.0 * (1.0 - unit) * (1.0 - unit))
    return min(max(0.5 + 0.25 * math.log(if_high / if_low), 0.0), 1.0)
