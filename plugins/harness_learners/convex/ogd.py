"""Online gradient descent, at a rate that adapts to the gradients g. On a domain of diameter D,

    w = the projection of w - D g / sqrt(2 Q),   Q = sum |g|^2 so far,

and the regret is at most D sqrt(2 Q). A fixed rate eta gives D^2 / (2 eta) + eta Q / 2.
"""

import math

from harness import Citation, Learner, Positive
from harness.compiled import Shown, Vector, kernel
from harness.games.convex.rules import ConvexRules
from harness.numerics.domains import Domain
from harness.numerics.vectors import add_multiple, dot
from harness_learners.convex.descent import Descent, GradientLearner


class ProjectedDescent(Descent):
    domain: Domain
    diameter: float
    eta: float  # 0 for the adaptive rate
    squares: float

    def __init__(self, domain: Domain, eta: float) -> None:
        self.domain, self.diameter, self.eta, self.squares = domain, domain.diameter, eta, 0.0

    @kernel
    def step(self, point: Vector, gradient: Shown) -> None:
        self.squares += dot(gradient, gradient)
        if self.squares > 0.0:
            rate = self.eta if self.eta else self.diameter / math.sqrt(2.0 * self.squares)
            add_multiple(point, -rate, gradient)
            self.domain.project(point)

    def bound(self, comparator: Vector) -> float:
        if self.eta:
            return self.diameter**2 / (2 * self.eta) + self.eta * self.squares / 2
        return self.diameter * math.sqrt(2 * self.squares)


class OnlineGradientDescent(GradientLearner):
    """Steps against the gradient and projects back."""

    def __init__(self, game: ConvexRules, eta: Positive | None = None) -> None:
        super().__init__(game, ProjectedDescent(game.domain, eta or 0.0))


LEARNER = Learner.from_class(
    OnlineGradientDescent,
    name="ogd",
    game="convex",
    cost="O(d)",
    departures=("The default rate follows the gradients seen, and needs no bound on them.",),
    citation=Citation(
        "Martin Zinkevich",
        "Online Convex Programming and Generalized Infinitesimal Gradient Ascent",
        "International Conference on Machine Learning",
        2003,
    ),
)
