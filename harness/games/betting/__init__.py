"""Coin betting."""

from harness import Game
from harness.games.betting.rules import BettingRules

GAME = Game(name="betting", factory=BettingRules)
