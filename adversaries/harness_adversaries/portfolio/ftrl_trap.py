"""A trap for Follow the Regularised Leader with a log barrier, simplified from the lower bound of
Zimmert, Agarwal and Kale (2022).

For each proper subset J of the assets, smallest first, mild rounds steer the leader to
z = (1 - delta) uniform(J) + delta/d. Then `strikes` rounds pay every asset but those in J. Each
subset adds about ln(1 + strikes / (lam (d - |J|))) / 2 to the leader's regret, and steering takes
of the order of 1/delta rounds. At feasible horizons it stays under Cover's bound.
"""

import itertools
import math
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from harness import Adversary, Dimension, Positive, Whole
from harness.compiled import Matrix, Vector

_DELTAS = [0.5 * 0.8**k for k in range(60, -1, -1)]
_MAX_SUBSETS = 1022  # all of them up to d = 10; each needs more steering than the last


def _runs(dimension: int, delta: float, strikes: int, lam: float) -> Iterator[tuple[Vector, int]]:
    """Each row of returns, and how many rounds it lasts."""
    rows, counts = np.empty((0, dimension)), np.empty(0)
    subsets = (itertools.combinations(range(dimension), size) for size in range(1, dimension))
    for subset in itertools.islice(itertools.chain.from_iterable(subsets), _MAX_SUBSETS):
        inside = np.isin(np.arange(dimension), subset)
        target = (1 - delta) * inside / len(subset) + delta / dimension
        # The gradient of the leader's objective at the target, which the steering cancels.
        pull = lam * dimension + counts.sum() - lam / target - (counts / (rows @ target)) @ rows
        steering = max(math.ceil(2 * np.abs(pull).max()), 1)
        runs: list[tuple[Any, int]] = [(1 + pull / steering, steering), (1.0 - inside, strikes)]
        yield from runs
        rows = np.vstack([rows, *(row for row, _ in runs)])
        counts = np.append(counts, [steering, strikes])


def _fits(runs: Iterator[tuple[Vector, int]], horizon: int) -> bool:
    return all(total <= horizon for total in itertools.accumulate(count for _, count in runs))


def ftrl_trap(
    horizon: int,
    dimension: Dimension = 3,
    delta: Annotated[float, Meta(ge=1e-9, lt=1)] | None = None,
    strikes: Whole = 20,
    lam: Positive = 1.0,
) -> Matrix:
    """Steers log-barrier FTRL onto each face of the simplex and strikes there. By default `delta`
    is the smallest that lets the trap finish; the rounds left over are flat."""
    if delta is None:
        fitting = (d for d in _DELTAS if _fits(_runs(dimension, d, strikes, lam), horizon))
        delta = next(fitting, _DELTAS[-1])
    returns, played = np.ones((horizon, dimension)), 0
    for row, count in _runs(dimension, delta, strikes, lam):
        returns[played : played + count] = row
        if (played := played + count) >= horizon:
            break
    return returns


ADVERSARY = Adversary.from_function(ftrl_trap, name="ftrl-trap")
