"""The learner loses at least ln d a round. So may the comparator: only regret >= 0 is certain."""

from harness import Adversary, Dimension
from harness.compiled import CompiledAdversary, Shown, Vector, kernel


class Greedy(CompiledAdversary):
    """Adaptive: pays only the asset that the learner holds least of."""

    def __init__(self, dimension: Dimension = 2) -> None:
        pass

    @kernel
    def choose(self, context: Shown, action: Shown, outcome: Vector) -> None:
        outcome[action.argmin()] = 1.0


ADVERSARY = Adversary.from_class(Greedy, name="greedy")
