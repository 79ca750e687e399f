"""Pays only the asset that the learner holds least of, relative to the KT estimate.

With win counts n it plays e_i for i = argmin p_i / (n_i + 1/2). The learner then loses at least
as much as the Krichevsky-Trofimov estimator does, so every learner has

    regret >= sum n_i ln(n_i/T) - sum lnG(n_i + 1/2) + d lnG(1/2) - lnG(d/2) + lnG(T + d/2),

which is within a few tenths of the minimax value.
"""

import numpy as np

from harness import Adversary, Dimension
from harness.compiled import CompiledAdversary, Shown, Vector, kernel


class KtRatio(CompiledAdversary):
    """Adaptive: forces nearly the minimax regret on every learner."""

    counts: Vector

    def __init__(self, dimension: Dimension = 2) -> None:
        self.counts = np.full(dimension, 0.5)

    @kernel
    def choose(self, context: Shown, action: Shown, outcome: Vector) -> None:
        counts, winner = self.counts, 0
        for i in range(len(action)):
            if action[i] / counts[i] < action[winner] / counts[winner]:
                winner = i
        counts[winner] += 1.0
        outcome[winner] = 1.0


ADVERSARY = Adversary.from_class(KtRatio, name="kt-ratio")
