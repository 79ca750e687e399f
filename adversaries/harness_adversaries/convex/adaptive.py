"""Unit gradients chosen after the learner's point w, so that the learner never gains.

`outward` plays w / |w|. `sideways` plays a vector orthogonal to the sum S of the past gradients,
with the sign that makes w.g >= 0. Then |S|^2 = T, so on a ball of radius R in two or more
dimensions every learner has regret >= R sqrt(T), which is the minimax value.
"""

import math
from typing import Literal

import numpy as np

from harness import Adversary, InputError
from harness.compiled import CompiledAdversary, Shown, Vector, kernel
from harness.numerics.vectors import add_multiple, dot, scale
from harness_adversaries.convex.unit import Features, made_for

_TIE = 1e-13


class AdaptiveGradients(CompiledAdversary):
    """Adaptive: unit gradients that point away from the learner's gain."""

    sideways: bool
    round: int
    total: Vector

    def __init__(
        self, dimension: Features = 5, aim: Literal["sideways", "outward"] = "sideways"
    ) -> None:
        if aim == "sideways" and dimension < 2:
            raise InputError('aim = "sideways" needs a dimension of at least 2; try "outward"')
        self.sideways, self.round, self.total = aim == "sideways", 0, np.zeros(dimension)

    @kernel
    def choose(self, context: Shown, action: Shown, outcome: Vector) -> None:
        gradient = outcome[:-1]
        if self.sideways:
            self.turn(gradient)
        else:
            add_multiple(gradient, 1.0, action)
        if dot(gradient, gradient) < 1e-200:
            gradient[self.round % len(gradient)] = 1.0
        scale(gradient, 1.0 / math.sqrt(dot(gradient, gradient)))
        # Ties are common. Leaning towards w settles them, where rounding otherwise would.
        length = math.sqrt(dot(action, action))
        if abs(dot(gradient, action)) < _TIE * length:
            add_multiple(gradient, 2 * _TIE / length, action)
        outcome[-1] = 1.0 if dot(gradient, action) >= 0.0 else -1.0
        add_multiple(self.total, outcome[-1], gradient)
        self.round += 1

    @kernel
    def turn(self, gradient: Vector) -> None:
        """A quarter turn of S in a plane of two neighbouring axes, a new one each round."""
        i, j = self.round % len(gradient), (self.round + 1) % len(gradient)
        gradient[i], gradient[j] = self.total[j], -self.total[i]


ADVERSARY = Adversary.from_class(
    AdaptiveGradients, name="adaptive-gradients", game="convex", requires=made_for("linear")
)
