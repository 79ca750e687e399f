"""Sums of numbers that are kept as logarithms."""

from harness.compiled import Shown, Vector, kernel
from harness.numerics.elementary import quick_exp, quick_log

_NEGLIGIBLE = -40.0  # 1 + exp of this rounds to 1


@kernel
def add_in_logs(out: Vector, log_factor: float, logs: Shown) -> None:
    """exp(out) += exp(log_factor + logs), over the length of `out`. Any of them may be -inf."""
    for i in range(len(out)):
        term = log_factor + logs[i]
        low, high = min(out[i], term), max(out[i], term)
        gap = low - high if low > high + _NEGLIGIBLE else _NEGLIGIBLE
        out[i] = high + quick_log(1.0 + quick_exp(gap))
