"""The learner stakes a signed fraction b of its capital, sees r in [-1, 1], loses -ln(1 + b r).

This is the portfolio game on the returns (1 + r, 1 - r), with b = p_1 - p_2.
"""

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated

import numpy as np
from msgspec import Meta

from harness import InputError
from harness.compiled import Best, Matrix, Rules, Shown, Vector, kernel
from harness.games.betting.boundary import boundary
from harness.games.portfolio.comparator import BestPortfolio
from harness.games.portfolio.minimax import minimax_regret
from harness.games.ranges import describe_cell, within
from harness.numerics.simplex import SUM_TOLERANCE

if TYPE_CHECKING:
    from harness import Match

Level = Annotated[float, Meta(gt=0, lt=1)]


class BettingRules(Rules):
    """Bet a fraction of the capital on a coin in [-1, 1]; lose minus the log of its growth."""

    mixability = exp_concavity = 1.0

    def __init__(self, dimension: int, delta: Level = 0.05) -> None:
        if dimension != 1:
            raise InputError(f"the betting game has one coin a round, not {dimension}")
        super().__init__(dimension, action_size=1, context_size=0, outcome_size=1)
        self.delta = delta

    @kernel
    def is_legal(self, context: Shown, action: Shown) -> bool:
        return bool(abs(action[0]) <= 1.0 + SUM_TOLERANCE)

    @kernel
    def is_possible(self, outcome: Shown) -> bool:
        return within(outcome, -1.0, 1.0)

    @kernel
    def loss(self, context: Shown, action: Shown, outcome: Shown) -> float:
        gain = action[0] * outcome[0]
        return -math.log1p(gain) if gain > -1.0 else math.inf

    @kernel
    def gradient(self, context: Shown, action: Shown, outcome: Shown, out: Vector) -> None:
        out[0] = -outcome[0] / (1.0 + action[0] * outcome[0])

    def explain_action(self, action: Vector) -> str:
        return f"it stakes the fraction {action[0]} of its capital, outside [-1, 1]"

    def explain_round(self, row: Vector, names: Sequence[str] | None = None) -> str:
        return f"{describe_cell(row, 0, names)}, but a coin must lie in [-1, 1]"

    def comparator(self, rounds: Matrix) -> Callable[[int, int], Best]:
        return BestFraction(rounds)

    def minimax(self, horizon: int) -> float:
        return minimax_regret(2, horizon)

    def measures(self, match: "Match") -> dict[str, float]:
        peak = max(0.0, -float(match.losses.cumsum().min()))
        return {"log_capital": -match.loss, "max_log_capital": peak, "p_value": math.exp(-peak)}

    def curves(self, match: "Match") -> dict[str, Vector]:
        coins, starts = match.outcomes[:, 0], [0, *match.checkpoints[:-1]]
        losses, sums, variances = (
            np.add.reduceat(terms, starts).cumsum() for terms in (match.losses, coins, coins**2)
        )
        return {
            "log_capital": -losses,
            "sum": sums,
            "variance": variances,
            "boundary": boundary(variances, self.delta),
        }


class BestFraction:
    """The best constant fraction of a span, with the portfolio game's certificate."""

    def __init__(self, rounds: Matrix) -> None:
        self._rounds, self._returns = rounds, np.empty((len(rounds), 2))
        self._converted = 0
        self._solve = BestPortfolio(self._returns)

    def __call__(self, start: int, stop: int) -> Best:
        if stop > self._converted:
            fresh = slice(self._converted, stop)
            self._returns[fresh] = 1 + self._rounds[fresh] * (1, -1)
            self._converted = stop
        portfolio, loss, gap = self._solve(start, stop)
        return Best(portfolio[:1] - portfolio[1:], loss, gap)
