"""Prediction with expert advice."""

from harness import Game
from harness.games.experts.rules import ExpertsRules

GAME = Game(name="experts", factory=ExpertsRules)
