"""Online portfolio selection."""

from harness import Game
from harness.games.portfolio.hindsight import HINDSIGHT
from harness.games.portfolio.rules import PortfolioRules

GAME = Game(name="portfolio", factory=PortfolioRules, hindsight=HINDSIGHT)
