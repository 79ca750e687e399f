"""What bounded capital says of the coins, through S = sum r and V = sum r^2.

Betting the fraction eta in every round gives ln K >= eta S - psi(|eta|) V, where
psi(x) = -ln(1 - x) - x. A Skeptic who gives the share gamma_i of its capital to eta_i > 0 has

    S <= min_i [psi(eta_i) V + ln K + ln(1 / gamma_i)] / eta_i.

On a fair coin K ever reaches 1/delta with probability at most delta (Ville's inequality).
"""

import math

import numpy as np

from harness.compiled import Vector

RATIO, FRACTIONS = 1.5, 60


def skeptic_grid(ratio: float = RATIO, count: int = FRACTIONS) -> tuple[Vector, Vector]:
    """The fractions eta_i = ratio^(1 - i) / 2 and their shares gamma_i = 1 / (i (i + 1))."""
    i = np.arange(1.0, count + 1)
    return ratio ** (1 - i) / 2, 1 / (i * (i + 1))


def psi(fractions: Vector) -> Vector:
    sizes = np.abs(fractions)
    return -np.log1p(-sizes) - sizes


def boundary(variances: Vector, delta: float) -> Vector:
    """For each V, the S that a fair coin ever passes with probability at most delta."""
    fractions, shares = skeptic_grid()
    ceilings = (np.outer(variances, psi(fractions)) - math.log(delta) - np.log(shares)) / fractions
    return np.asarray(ceilings.min(axis=1))
