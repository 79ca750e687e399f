"""The best point under a smooth loss: Newton's method, each step a programme on the domain."""

import numpy as np

from harness.compiled import Best, Matrix, Vector
from harness.compiled.machine import Machine
from harness.games.convex.losses import tabulate
from harness.numerics.domains import Domain, DomainQP

_MAX_STEPS, _MAX_HALVINGS = 200, 50
_PATIENCE = 3  # steps that gain only rounding, before giving up on the aim
_ROUNDING = 1e-10  # of a loss, relatively, where large features cancel in the predictions
_BLOCK = 2048  # rounds at a time: they stay in cache


class Stepper:
    """Minimises quadratic models over a domain."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self._machine = Machine(DomainQP(domain))
        self._minimise = self._machine.entry("minimise")

    def step(self, curvature: Matrix, slope: Vector, point: Vector) -> tuple[Vector, Vector]:
        """The v that minimises slope.v + v' curvature v / 2 with point + v in the domain,
        and the gradient there."""
        target = point.copy()
        unit = max(np.abs(slope).max(), 1e-14 * curvature.max() * self.domain.extent) or 1.0
        self._minimise(curvature / unit, slope := slope / unit, target)
        return target - point, unit * slope


def gram(features: Matrix, weights: Vector) -> Matrix:
    """The sum of weight x x' over the rows x."""
    result, roots = np.zeros((features.shape[1],) * 2), np.sqrt(weights)[:, None]
    for start in range(0, len(features), _BLOCK):
        block = features[start : start + _BLOCK] * roots[start : start + _BLOCK]
        result += block.T @ block
    return result


def best_of_smooth(
    kind: int, stepper: Stepper, features: Matrix, labels: Vector, point: Vector, aim: float
) -> Best:
    """The certificate's slopes are the loss's own at the answer, or else all zero."""
    table, domain = np.empty((3, len(labels))), stepper.domain
    values, slopes, bends = table

    def loss_at(trial: Vector) -> float:
        tabulate(kind, features @ trial, labels, table)
        return float(values.sum())

    # Far on the wrong side the logistic loss has no curvature to steer by.
    if loss_at(domain.centre()) < (loss := loss_at(point)):
        loss = loss_at(point := domain.centre())
    best, idle = Best(point, loss, np.inf), 0
    for _ in range(_MAX_STEPS):
        gradient = slopes @ features
        if (gap := min(domain.descent(gradient, point), loss)) < best.gap:
            best, idle = Best(point, loss, gap), idle * (gap > best.gap / 2)
        if gap <= aim or idle == _PATIENCE:
            break
        step, before = stepper.step(gram(features, bends), gradient, point)[0], loss
        for _ in range(_MAX_HALVINGS):
            if (loss := loss_at(point + step)) <= before * (1 + _ROUNDING) + 0.1 * gradient @ step:
                break
            step /= 2
        point, idle = point + step, idle + (loss >= before * (1 - _ROUNDING))
    return best
