"""MetaGrad as of 2016, for a horizon T, a diameter D and gradients of norm at most G.

Expert i = 0..k, for k = ceil(log2(T) / 2), has eta = 2^-i / (5 D G), the variance D^2 and the prior
weight pi = (1 + 1/(k + 1)) / ((i + 1)(i + 2)). Each round, q *= exp(-its surrogate loss), and the
sum of the q never rises. For every expert and every u, the regret is at most

    eta V(u) + [ln(1/pi) + |u - w_1|^2 / (2 D^2) + ln det(I + 2 eta^2 D^2 F) / 2] / eta.

With diagonal matrices, D and G are in the largest coordinate, V and F are summed coordinate by
coordinate, and ln(1/pi) counts d times.
"""

import math

import numpy as np

from harness import MatchError
from harness.compiled import Shown, Vector, kernel
from harness.numerics.domains import Domain
from harness.numerics.vectors import dot
from harness_learners.convex.experts.interface import wake
from harness_learners.convex.metagrad.mixture import Curvature, TiltedMixture

_ROUNDING = 1e-8


class FixedGrid(TiltedMixture):
    lipschitz: float
    diagonal: bool
    started: bool
    log_potential: float  # of the sum of the q, which are stored with sum 1

    def __init__(
        self, domain: Domain, curvature: Curvature, horizon: int, lipschitz: float
    ) -> None:
        self.diagonal = curvature.kind == "diagonal"
        diameter = domain.width if self.diagonal else domain.diameter
        levels = np.arange(math.ceil(math.log2(horizon) / 2) + 1)
        super().__init__(domain, curvature, len(levels), diameter**2)
        self.etas = 0.5**levels / (5 * diameter * lipschitz)
        self.prior = (1 + 1 / len(levels)) / ((levels + 1) * (levels + 2))
        self.weights = self.prior.copy()
        self.lipschitz, self.started, self.log_potential = lipschitz, False, 0.0

    @kernel
    def step(self, point: Vector, gradient: Shown) -> None:
        self.check(gradient)
        self.tally.add(1.0, point, gradient)
        for slot in range(len(self.etas)):
            if not self.started:
                wake(self.experts, slot)
            loss = self.experts.step(slot, self.etas[slot], point, gradient)
            self.weights[slot] *= math.exp(-loss)
        self.started = True
        self.log_potential += math.log(self.restore_total(1.0))
        self.blend(point)

    @kernel
    def check(self, gradient: Shown) -> None:
        square = 0.0 if self.diagonal else dot(gradient, gradient)
        for i in range(len(gradient) * self.diagonal):
            square = max(square, gradient[i] * gradient[i])
        if square > self.lipschitz**2 * (1.0 + _ROUNDING):
            raise MatchError("a gradient is larger than lipschitz; raise that, or use form = 2021")

    def bound(self, comparator: Vector) -> float | None:
        if self.curvature.kind == "sketch":
            return None
        etas, spectrum = self.etas, self.experts.variance * self.tally.eigenvalues()
        prices = (
            -np.log(self.prior) * (len(comparator) if self.diagonal else 1)
            + self.distance_price(comparator)
            + np.log1p(2 * np.outer(etas**2, spectrum)).sum(axis=1) / 2
        )
        return float(np.min(etas * self.tally.variance(comparator) + prices / etas))
