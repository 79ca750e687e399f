"""The learner sees features x, plays w with |w|_1 <= 1, and so gives the label y = -1 or +1 the
probability (1 + y w.x) / 2. It loses minus the log of that. Features count in units of
`feature_bound`, so that each lies in [-1, 1].

This is the portfolio game on 2d assets that return (1 + y x_j) / 2 and (1 - y x_j) / 2, with
w_j = p_j - p_(d+j).
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from harness import InputError
from harness.compiled import Best, Matrix, Rules, Shown, ShownMatrix, Vector, kernel
from harness.games.convex.labelled import Size, column, explain_class, explain_number, within
from harness.games.portfolio.comparator import BestPortfolio
from harness.numerics.simplex import SUM_TOLERANCE
from harness.numerics.vectors import dot

RESOLUTION = 1e-14  # 1 + y w.x is a difference, and below this it is only rounding: ruin


class LinearLogLossRules(Rules):
    """Give a label a probability that is linear in the features; lose minus its log."""

    feature_bound: float

    mixability = exp_concavity = 1.0
    outcome_name = "label"

    def __init__(self, dimension: int, feature_bound: Size = 1.0) -> None:
        if dimension < 1:
            raise InputError("a round of this game is at least one feature, then a label")
        super().__init__(dimension, action_size=dimension, context_size=dimension, outcome_size=1)
        self.feature_bound = feature_bound

    @classmethod
    def dimension_of(cls, columns: int) -> int:
        return columns - 1

    @kernel
    def is_legal(self, context: Shown, action: Shown) -> bool:
        return l1_norm(action) <= 1.0 + SUM_TOLERANCE

    @kernel
    def is_possible_context(self, context: Shown) -> bool:
        return within(context, self.feature_bound)

    @kernel
    def is_possible(self, outcome: Shown) -> bool:
        return bool(abs(outcome[0]) == 1.0)

    @kernel
    def loss(self, context: Shown, action: Shown, outcome: Shown) -> float:
        doubled = 1.0 + outcome[0] * dot(action, context) / self.feature_bound
        return -math.log(doubled / 2.0) if doubled > RESOLUTION else math.inf

    @kernel
    def gradient(self, context: Shown, action: Shown, outcome: Shown, out: Vector) -> None:
        rate = -outcome[0] / (self.feature_bound + outcome[0] * dot(action, context))
        for i in range(len(out)):
            out[i] = rate * context[i]

    def explain_action(self, action: Vector) -> str:
        return f"the sizes of its entries sum to {np.abs(action).sum()}, past 1"

    def explain_round(self, row: Vector, names: Sequence[str] | None = None) -> str:
        for i, feature in enumerate(row[:-1]):
            if not abs(feature) <= self.feature_bound:
                return explain_number(
                    column(i, names), feature, "feature_bound", self.feature_bound
                )
        return explain_class(row, names)

    def comparator(self, rounds: Matrix) -> Callable[[int, int], Best]:
        return BestModel(rounds, self.feature_bound)


class BestModel:
    """The best constant portfolio of the 2d assets, and so its certificate."""

    def __init__(self, rounds: Matrix, feature_bound: float) -> None:
        self._rounds, self._feature_bound = np.asarray(rounds), feature_bound
        self._returns = np.zeros((len(rounds), 2 * (rounds.shape[1] - 1)))
        self._solve, self._converted = BestPortfolio(self._returns), 0

    def __call__(self, start: int, stop: int) -> Best:
        fresh = slice(self._converted, stop)
        all_as_returns(self._rounds[fresh], self._feature_bound, self._returns[fresh])
        self._converted = max(self._converted, stop)
        best = self._solve(start, stop)
        long, short = np.split(best.action, 2)
        return best._replace(action=long - short)


@kernel
def l1_norm(model: Shown) -> float:
    result = 0.0
    for i in range(len(model)):
        result += abs(model[i])
    return result


@kernel
def as_returns(features: Shown, label: float, feature_bound: float, out: Vector) -> None:
    for j in range(len(features)):
        signed = label * features[j] / feature_bound
        out[j], out[len(features) + j] = (1.0 + signed) / 2.0, (1.0 - signed) / 2.0


@kernel
def all_as_returns(rounds: ShownMatrix, feature_bound: float, returns: Matrix) -> None:
    for t in range(len(rounds)):
        as_returns(rounds[t, :-1], rounds[t, -1], feature_bound, returns[t])
