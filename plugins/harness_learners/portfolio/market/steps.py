"""The passive-aggressive step: the least move that brings b.f to a target, then P."""

from harness.compiled import Shown, Vector, kernel
from harness.numerics.simplex import project_on_simplex
from harness_learners.portfolio.market.strategy import is_flat


@kernel(reorder=True, inline=True)
def moments(portfolio: Shown, values: Shown) -> tuple[float, float, float]:
    """b.f, mean(f) and |cen(f)|^2."""
    expected, mean, spread = 0.0, 0.0, 0.0
    for i in range(len(values)):
        expected += portfolio[i] * values[i]
        mean += values[i]
    mean /= len(values)
    for i in range(len(values)):
        spread += (values[i] - mean) ** 2
    return expected, mean, spread


@kernel(inline=True)
def _move(portfolio: Vector, length: float, values: Shown, mean: float) -> None:
    for i in range(len(values)):
        portfolio[i] += length * (values[i] - mean)
    project_on_simplex(portfolio)


@kernel
def chase(portfolio: Vector, forecast: Shown, target: float) -> None:
    """b = P(b + tau cen(f)), with tau = max(0, target - b.f) / |cen(f)|^2."""
    if not is_flat(forecast):
        expected, mean, spread = moments(portfolio, forecast)
        _move(portfolio, max(0.0, target - expected) / spread, forecast, mean)


@kernel
def flee(portfolio: Vector, past: Shown, target: float, cap: float, damping: float) -> None:
    """b = P(b - tau cen(f)), with tau = min(cap, max(0, b.f - target) / (|cen(f)|^2 + damping))."""
    if not is_flat(past):
        earned, mean, spread = moments(portfolio, past)
        _move(portfolio, -min(cap, max(0.0, earned - target) / (spread + damping)), past, mean)
