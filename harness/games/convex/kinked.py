"""The best point under the absolute or the hinge loss.

Only the residuals near zero have slopes in doubt. So the interior-point method runs on those
alone, the rest adding a constant gradient, and the choice widens until the gap over all the
rounds is small.
"""

import math

import numpy as np

from harness.compiled import Best, Matrix, Vector
from harness.games.convex.interior import InteriorPoint
from harness.games.convex.kinks import Kinks, kinks_of
from harness.games.convex.newton import Stepper
from harness.numerics.domains import BALL, SIMPLEX, Domain

_FAR_SHORT = 1e4  # times the aim


def best_of_kinked(
    kind: int, stepper: Stepper, features: Matrix, labels: Vector, point: Vector, aim: float
) -> Best:
    kinks, domain = kinks_of(kind, features, labels), stepper.domain
    best = _by_widening(kinks, stepper, point, aim)
    if best.gap > _FAR_SHORT * aim and domain.shape != BALL:
        return min(best, _by_pivoting(kinks, domain) or best, key=lambda answer: answer.gap)
    return best


def _certified(
    kinks: Kinks, domain: Domain, point: Vector, residuals: Vector, slopes: Vector
) -> Best:
    """No loss is negative, so the loss itself is a gap too."""
    loss = float(kinks.losses(residuals).sum())
    return Best(point, loss, min(kinks.gap(domain, point, residuals, slopes), loss))


def _by_widening(kinks: Kinks, stepper: Stepper, point: Vector, aim: float) -> Best:
    domain = stepper.domain
    residuals = kinks.residuals(point)
    sides = np.where(residuals > 0, kinks.high, kinks.low)
    norms = np.sqrt(np.einsum("ti,ti->t", kinks.features, kinks.features))
    distances = np.abs(residuals) / np.maximum(norms, 1e-100)
    slopes, doubted = sides.copy(), np.zeros(len(sides), bool)
    # The last answer, on most of these n rounds, is about sqrt(d/n) from this one.
    count = int(2 * math.sqrt(kinks.features.size)) + 10 * domain.dimension + 100
    start = point
    while True:
        best = _certified(kinks, domain, point, residuals, slopes)
        crossed = ~doubted & (kinks.losses(residuals) > sides * residuals)
        if best.gap <= aim or (doubted.any() and not crossed.any()):
            return best
        if 0 < crossed.sum() <= count // 4:
            doubted |= crossed
        else:
            rank = min(count, len(sides) - 1)
            doubted |= distances <= np.partition(distances, rank)[rank]
            count *= 2
        pull = np.where(doubted, 0.0, sides) @ kinks.features
        near = Kinks(*(column[doubted] for column in kinks[:4]), pull)  # type: ignore[call-arg]
        point, slopes[doubted] = InteriorPoint(near, stepper, start).solve(aim / 2)
        residuals = kinks.residuals(point)


def _by_pivoting(kinks: Kinks, domain: Domain) -> Best | None:
    """The dual linear programme, by the simplex method. It is slower, but it does not square the
    condition of the features, which is what stops the other on nearly parallel ones."""
    from scipy.optimize import linprog

    size, simplex = domain.dimension, domain.shape == SIMPLEX
    low, high = (0.0, 1.0) if simplex else (-domain.radius, domain.radius)
    # The variables: the slopes, the gradient's positive and negative parts, and its level.
    constraints = np.hstack([kinks.features.T, -np.eye(size), np.eye(size), -np.ones((size, 1))])
    others = [(0, np.inf)] * (2 * size) + [(-np.inf, np.inf) if simplex else (0, 0)]
    answer = linprog(  # type: ignore[call-overload]
        np.concatenate([kinks.labels, np.full(size, -low), np.full(size, high), [-1.0]]),
        A_eq=constraints,
        b_eq=np.zeros(size),
        bounds=np.vstack([np.column_stack([kinks.low, kinks.high]), others]),
        options={"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10},
    )
    if not answer.success:
        return None
    domain.project(point := np.array(answer.eqlin.marginals))
    return _certified(kinks, domain, point, kinks.residuals(point), answer.x[: len(kinks.labels)])
