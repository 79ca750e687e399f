"""Parameters that follow from the dimension and the horizon, and the cost at which to skip."""

import math
from typing import Annotated, Literal

from msgspec import Meta

from harness.limits import check_operations

Theory = Literal["theory"]  # the value in the learner's theorem
Tuned = Literal["tuned"]  # a value chosen by measurement

# Past these ends, products with a gradient or a weight leave float64.
Rate = Annotated[float, Meta(ge=1e-30, le=1e30)]
# With a larger rate, 1/p can grow by that factor in each round until it overflows.
BarrierRate = Annotated[float, Meta(ge=1e-30, le=1)]

MAX_WORK = 5e11  # multiply-adds a match: a few minutes


def chosen(parameter: float | str, **rules: float) -> float:
    """The number that was given, or the value of the rule that was named."""
    return rules[parameter] if isinstance(parameter, str) else parameter


def log_horizon(horizon: int) -> float:
    """ln T. The theorems assume two rounds or more, and what holds for two holds for one."""
    return math.log(max(horizon, 2))


def check_work(dimension: int, horizon: int, steps: float, rows: float = 0.0) -> None:
    """Skip a learner that takes `steps` Newton steps a round, each over `rows` past rounds."""
    work = horizon * steps * (dimension**3 / 6 + (rows + 4) * (dimension**2 / 2 + 3 * dimension))
    check_operations(work, MAX_WORK, "use fewer assets or rounds")
