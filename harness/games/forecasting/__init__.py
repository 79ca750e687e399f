"""Combining forecasts, under square loss and under log loss."""

from harness import Game
from harness.games.forecasting.log_loss import LogLossRules
from harness.games.forecasting.square_loss import SquareLossRules

SQUARE_LOSS = Game(name="square-loss", factory=SquareLossRules)
LOG_LOSS = Game(name="log-loss", factory=LogLossRules)
FORECASTING_GAMES = (SQUARE_LOSS.name, LOG_LOSS.name)
