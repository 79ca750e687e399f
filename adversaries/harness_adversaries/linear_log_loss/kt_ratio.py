"""Shows features that are all 1, and picks the label that the learner underrates most, relative
to the Krichevsky-Trofimov estimate. That is a horse race of two, so every learner has nearly its
minimax regret, ln(pi T / 2) / 2."""

from harness import Adversary
from harness.compiled import CompiledAdversary, Shown, Vector, kernel
from harness.games.linear_log_loss.rules import LinearLogLossRules
from harness.numerics.vectors import fill, total
from harness_adversaries.convex.unit import Features


class UnderratedLabel(CompiledAdversary):
    """Adaptive: forces a logarithmic regret on every learner."""

    feature_bound: float
    rounds: int
    lead: float  # of the label +1 over -1

    def __init__(self, game: LinearLogLossRules, dimension: Features = 1) -> None:
        self.feature_bound, self.rounds, self.lead = game.feature_bound, 0, 0.0

    @kernel
    def reveal(self, context: Vector) -> None:
        fill(context, self.feature_bound)

    @kernel
    def choose(self, context: Shown, action: Shown, outcome: Vector) -> None:
        outcome[0] = 1.0 if total(action) <= self.lead / (self.rounds + 1) else -1.0
        self.lead += outcome[0]
        self.rounds += 1


ADVERSARY = Adversary.from_class(UnderratedLabel, name="kt-ratio", game="linear-log-loss")
