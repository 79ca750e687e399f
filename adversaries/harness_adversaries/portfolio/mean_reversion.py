"""A market in which yesterday's losers tend to win, as the classic strategies assume."""

import numpy as np

from harness import Adversary, Dimension, Fraction
from harness.compiled import Matrix, kernel
from harness_adversaries.portfolio.lognormal import Volatility


@kernel
def _revert(moves: Matrix, speed: float) -> None:
    """Turn shocks into the moves of log prices that start at 0 and are pulled back to it."""
    log_prices = np.zeros(moves.shape[1])
    for t in range(len(moves)):
        for i in range(len(log_prices)):
            moves[t, i] -= speed * log_prices[i]
            log_prices[i] += moves[t, i]


def mean_reversion(
    horizon: int,
    rng: np.random.Generator,
    dimension: Dimension = 5,
    speed: Fraction = 0.2,
    volatility: Volatility = 0.02,
) -> Matrix:
    """Each log price gives back the share `speed` of its distance from its start, and takes a
    normal shock."""
    returns = rng.normal(0, volatility, (horizon, dimension))
    _revert(returns, speed)
    return np.exp(returns, out=returns)


ADVERSARY = Adversary.from_function(mean_reversion, name="mean-reversion")
