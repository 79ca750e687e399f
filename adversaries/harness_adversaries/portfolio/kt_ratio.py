"""Pays only the asset that the learner holds least of, relative to the KT estimate.

With win counts n it plays e_i for i = argmin p_i / (n_i + offset). At the default offset of 1/2
the learner loses at least as much as the Krichevsky-Trofimov estimator does, so every learner has

    regret >= sum n_i ln(n_i/T) - sum lnG(n_i + 1/2) + d lnG(1/2) - lnG(d/2) + lnG(T + d/2),

which is within a few tenths of the minimax value. Another offset, or flat opening rounds, catch
out a learner that merely imitates that estimator.
"""

from typing import Annotated

import numpy as np
from msgspec import Meta

from harness import Adversary, Dimension, Positive
from harness.compiled import CompiledAdversary, Shown, Vector, kernel
from harness.numerics.vectors import fill


class KtRatio(CompiledAdversary):
    """Adaptive: forces nearly the minimax regret on every learner."""

    counts: Vector
    warmup: int

    def __init__(
        self,
        dimension: Dimension = 2,
        offset: Positive = 0.5,
        warmup: Annotated[int, Meta(ge=0)] = 0,
    ) -> None:
        self.counts, self.warmup = np.full(dimension, offset), warmup

    @kernel
    def choose(self, context: Shown, action: Shown, outcome: Vector) -> None:
        if self.warmup > 0:
            self.warmup -= 1
            fill(outcome, 1.0)
            return
        counts, winner = self.counts, 0
        for i in range(len(action)):
            if action[i] / counts[i] < action[winner] / counts[winner]:
                winner = i
        counts[winner] += 1.0
        outcome[winner] = 1.0


ADVERSARY = Adversary.from_class(KtRatio, name="kt-ratio")
