"""Linear models of a binary label, under the log loss."""

from harness import Game
from harness.games.linear_log_loss.rules import LinearLogLossRules

GAME = Game(name="linear-log-loss", factory=LinearLogLossRules)
