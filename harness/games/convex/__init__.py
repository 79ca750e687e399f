"""Online convex optimisation."""

from harness import Game
from harness.games.convex.rules import ConvexRules

GAME = Game(name="convex", factory=ConvexRules)
