"""Rows of features and then a label: their limits, and what to say of one that breaks them."""

import math
from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta

from harness.compiled import Shown, Vector, kernel

LARGEST = 1e30  # the square of a gradient, a product of six such numbers, must stay finite
Size = Annotated[float, Meta(ge=1 / LARGEST, le=LARGEST)]


@kernel
def within(values: Shown, limit: float) -> bool:
    """Whether no value is larger in size, or NaN."""
    inside = True
    for i in range(len(values)):
        inside &= abs(values[i]) <= limit
    return inside


def column(index: int, names: Sequence[str] | None) -> str:
    """What to call a column. The label's index is -1."""
    if index == -1:
        return f"the label {names[-1]!r}" if names else "the label"
    return f"feature {repr(names[index]) if names else index + 1}"


def explain_number(subject: str, number: float, setting: str, limit: float) -> str:
    if not math.isfinite(number):
        return f"{subject} is {number}, not a finite number"
    cause = f"the limit of {limit:g}" if limit == LARGEST else f"{setting} = {limit}"
    return f"{subject} is {number}, past {cause}"


def explain_class(row: Vector, names: Sequence[str] | None) -> str:
    hint = "; for labels y of 0 and 1, pass 2 y - 1" if row[-1] == 0 else ""
    return f"{column(-1, names)} is {row[-1]}, but this loss needs -1 or +1{hint}"
