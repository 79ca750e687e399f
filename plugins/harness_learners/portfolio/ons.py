"""The Online Newton Step. Both forms keep A = epsilon I + sum g g' and a point q on the simplex,
play (1 - m) q + m/d, and take g at the played point.

    2006:  q = argmin q'A q/2 - delta (1 + 1/beta) (sum g).q
    2007:  q = the projection, in A's norm, of q + A^-1 g / gamma

The default is the 2007 form with m = min(1, sqrt(d/t)/2), which is never ruined. The customary
setting of the 2006 form moves towards the loser and has linear regret.
"""

import math
from typing import Literal

import numpy as np

from harness import Citation, Fraction, Learner, Positive
from harness.compiled import CompiledLearner, Matrix, Shown, Vector, kernel, scratch
from harness.numerics.linear import add_outer
from harness.numerics.quadratic import SimplexQP
from harness.numerics.simplex import relative_returns
from harness.numerics.vectors import add_multiple, copy, dot, fill, normalise


class OnlineNewtonStep(CompiledLearner):
    """Follows a quadratic model of the past losses."""

    follows_leader: bool
    pull: float
    mixing: float  # negative for the schedule
    round: int
    point: Vector
    curvature: Matrix
    slope: Vector  # of the model at the point
    portfolio: Vector
    gradient: Vector
    programme: SimplexQP

    def __init__(
        self,
        dimension: int,
        form: Literal[2006, 2007] = 2007,
        gamma: Positive = 0.125,
        epsilon: Positive = 1.0,
        beta: Positive = 1.0,
        delta: Positive = 0.125,
        mixing: Fraction | None = None,
    ) -> None:
        self.follows_leader = form == 2006
        self.pull = delta * (1 + 1 / beta) if self.follows_leader else 1 / gamma
        self.mixing = -1.0 if mixing is None else mixing
        self.round = 1
        self.point, self.curvature = np.full(dimension, 1 / dimension), epsilon * np.eye(dimension)
        self.slope = np.zeros(dimension)
        self.portfolio, self.gradient = scratch(dimension), scratch(dimension)
        self.programme = SimplexQP(dimension)

    @kernel
    def predict(self, context: Shown, out: Vector) -> None:
        dimension = len(out)
        share = self.mixing if self.mixing >= 0 else min(1.0, math.sqrt(dimension / self.round) / 2)
        fill(self.portfolio, share / dimension)
        add_multiple(self.portfolio, 1.0 - share, self.point)
        copy(self.portfolio, out)

    @kernel
    def update(self, context: Shown, outcome: Shown) -> None:
        gradient = self.gradient
        relative_returns(self.portfolio, outcome, gradient)
        add_outer(self.curvature, 1.0, gradient)
        if self.follows_leader:
            add_multiple(self.slope, dot(gradient, self.point) - self.pull, gradient)
        else:
            fill(self.slope, 0.0)
            add_multiple(self.slope, -self.pull, gradient)
        self.programme.minimise(self.curvature, self.slope, self.point, 0.0)
        normalise(self.point)
        self.round += 1


LEARNER = Learner.from_class(
    OnlineNewtonStep,
    name="ons",
    presets={"practical": {}, "customary": {"form": 2006, "mixing": 0.0}},
    cost="O(d^3)",
    citation=Citation(
        "Elad Hazan and Amit Agarwal and Satyen Kale",
        "Logarithmic Regret Algorithms for Online Convex Optimization",
        "Machine Learning",
        2007,
    ),
)
