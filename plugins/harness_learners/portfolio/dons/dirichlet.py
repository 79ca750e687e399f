"""Cover's universal portfolio with its posterior kept as one Dirichlet distribution, at O(d).

DONS fits a parabola to each loss where it stood, which is poor while weights still change by large
factors. That is where this expert is exact. From Dirichlet(a), with A = sum a and
s_i = a_i r_i / (a.r), the true posterior mixes Dirichlet(a + e_i) by s. It is replaced by the
Dirichlet with the same mean m = (a + s) / (A + 1) and the same sum_i variance_i / m_i:

    A' + 1 = (A + 2) (d - 1) / (d - 1 + sum_i s_i (1 - s_i) / (a_i + s_i)),    a' = A' m

A rise A' - A, which is at most 1, is then squared: a Dirichlet's tails are too thin for evidence
from rounds in which every asset paid, and overconfidence costs far more than doubt.

A round that one asset alone wins adds 1 to its count, as in the KT estimator. A flat round changes
nothing. It has no guarantee of its own.
"""

import numpy as np

from harness.compiled import Matrix, Shown, Vector, kernel, scratch
from harness.numerics.simplex import drift
from harness_learners.meta.intervals import Panel

_LEAST_COUNT = 1e-100


class DirichletExpert(Panel):
    counts: Vector
    total: float
    shares: Vector

    def __init__(self, dimension: int) -> None:
        self.counts, self.total = np.full(dimension, 0.5), dimension / 2
        self.shares = scratch(dimension)

    @kernel
    def propose(self, context: Shown, actions: Matrix, first: int) -> None:
        for i in range(len(self.counts)):
            actions[i, first] = self.counts[i] / self.total

    @kernel
    def update(self, context: Shown, outcome: Shown) -> None:
        counts, shares, doubt = self.counts, self.shares, 0.0
        drift(counts, outcome, shares)
        for i in range(len(counts)):
            counts[i] += shares[i]
            doubt += shares[i] * (1.0 - shares[i]) / counts[i]
        rise = (self.total + 2.0) / (1.0 + doubt / (len(counts) - 1)) - 1.0 - self.total
        matched = self.total + (rise * rise if rise > 0.0 else rise)
        factor, total = matched / (self.total + 1.0), 0.0
        for i in range(len(counts)):
            counts[i] = max(counts[i] * factor, _LEAST_COUNT)
            total += counts[i]
        self.total = total
