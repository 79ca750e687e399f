"""Gives a loss of 1 to the heaviest expert and to all that weigh more than 1/K, and 0 to the rest.

In every round the learner then loses at least as much as the average expert, so its regret is
never negative. With two experts, one that plays corners has regret at least T/2.
"""

from harness import Adversary, Dimension
from harness.compiled import CompiledAdversary, Shown, Vector, kernel

_ABOVE_ROUNDING = 1.0 + 1e-12


class Spoiler(CompiledAdversary):
    """Adaptive: the experts that the learner favours lose."""

    def __init__(self, dimension: Dimension = 10) -> None:
        pass

    @kernel
    def choose(self, context: Shown, action: Shown, outcome: Vector) -> None:
        heaviest, average = 0, _ABOVE_ROUNDING / len(action)
        for k in range(len(action)):
            outcome[k] = 1.0 if action[k] > average else 0.0
            heaviest = k if action[k] > action[heaviest] else heaviest
        outcome[heaviest] = 1.0


ADVERSARY = Adversary.from_class(Spoiler, name="spoiler", game="experts")
