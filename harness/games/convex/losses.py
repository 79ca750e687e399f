"""The losses, as functions of the prediction p = w.x and the label y.

linear    y p
absolute  |p - y|
squared   (p - y)^2
hinge     max(0, 1 - y p)
logistic  ln(1 + exp(-y p))
"""

import math
from typing import Literal

from harness.compiled import Matrix, Shown, kernel

Loss = Literal["linear", "absolute", "squared", "hinge", "logistic"]
LINEAR, ABSOLUTE, SQUARED, HINGE, LOGISTIC = range(5)
CLASSIFYING = ("hinge", "logistic")  # their labels are -1 and +1


@kernel
def value(kind: int, prediction: float, label: float) -> float:
    margin = label * prediction
    if kind == LINEAR:
        return margin
    if kind == ABSOLUTE:
        return abs(prediction - label)
    if kind == SQUARED:
        return (prediction - label) ** 2
    if kind == HINGE:
        return max(1.0 - margin, 0.0)
    return max(-margin, 0.0) + math.log1p(math.exp(-abs(margin)))


@kernel
def slope(kind: int, prediction: float, label: float) -> float:
    """The derivative in the prediction. At its kink the absolute loss has slope +1: with 0, a
    learner that happened to land there would never have to move again."""
    if kind == LINEAR:
        return label
    if kind == ABSOLUTE:
        return 1.0 if prediction >= label else -1.0
    if kind == SQUARED:
        return 2.0 * (prediction - label)
    margin = label * prediction
    if kind == HINGE:
        return -label if margin < 1.0 else 0.0
    odds = math.exp(-abs(margin))
    return -label * (odds if margin > 0.0 else 1.0) / (1.0 + odds)


@kernel
def tabulate(kind: int, predictions: Shown, labels: Shown, out: Matrix) -> None:
    """Write a smooth loss's values, slopes and second derivatives to the three rows of `out`."""
    for t in range(len(labels)):
        rate = slope(kind, predictions[t], labels[t])
        out[0, t], out[1, t] = value(kind, predictions[t], labels[t]), rate
        out[2, t] = 2.0 if kind == SQUARED else abs(rate) * (1.0 - abs(rate))


@kernel
def total(kind: int, predictions: Shown, labels: Shown) -> float:
    result = 0.0
    for t in range(len(labels)):
        result += value(kind, predictions[t], labels[t])
    return result
