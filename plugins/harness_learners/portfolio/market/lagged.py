"""Running moments of two adjacent windows of rows, at a cost that is free of their length.

When a row e replaces e' in one window, and f replaces f' in the other, the sum of products
about the means grows by (e - e') (f - new mean of f) + (e' - old mean of e) (f - f').

Rounding from a large row stays in a running sum after the row has left. So all is summed afresh
when a column's variance collapses, and at intervals besides.
"""

import math

from harness.compiled import Matrix, Shown, State, Vector, kernel, scratch
from harness.numerics.vectors import add_multiple, fill
from harness_learners.portfolio.market.recent import Recent
from harness_learners.portfolio.market.strategy import NEGLIGIBLE

_COLLAPSE = 1e-4  # of a variance, from its peak
_LIFETIME = 1024


class Columns(State):
    """The means and spreads of one window's columns."""

    mean: Vector
    squares: Vector  # summed, about the mean
    peak: Vector  # of `squares`, since the last recount
    scale: Vector  # squares^(-1/2), or 0 for a constant column
    change: Vector  # the row that entered, less the row that left
    entered: Vector  # less the new mean
    left: Vector  # less the old mean

    def __init__(self, dimension: int) -> None:
        self.mean, self.squares, self.peak, self.scale = (scratch(dimension) for _ in range(4))
        self.change, self.entered, self.left = (scratch(dimension) for _ in range(3))

    @kernel
    def recount(self, rows: Recent, youngest: int, window: int) -> None:
        mean, squares = self.mean, self.squares
        fill(mean, 0.0)
        fill(squares, 0.0)
        fill(self.peak, 0.0)
        for age in range(youngest, youngest + window):
            add_multiple(mean, 1.0 / window, rows.ago(age))
        for age in range(youngest, youngest + window):
            row = rows.ago(age)
            for i in range(len(mean)):
                squares[i] += (row[i] - mean[i]) ** 2
        self.rescale(window)

    @kernel
    def slide(self, entering: Shown, leaving: Shown, window: int) -> bool:
        """Returns whether the sums can still be trusted."""
        mean, change, share = self.mean, self.change, 1.0 / window
        for i in range(len(mean)):
            change[i] = entering[i] - leaving[i]
        for i in range(len(mean)):
            self.left[i] = leaving[i] - mean[i]
        add_multiple(mean, share, change)
        for i in range(len(mean)):
            self.entered[i] = entering[i] - mean[i]
        for i in range(len(mean)):
            self.squares[i] += change[i] * (self.entered[i] + self.left[i])
        return self.rescale(window)

    @kernel
    def rescale(self, window: int) -> bool:
        """Set `scale` and `peak`. Returns whether no variance has collapsed."""
        squares, peak, least, collapsed = self.squares, self.peak, window * NEGLIGIBLE**2, False
        for i in range(len(squares)):
            self.scale[i] = 1.0 / math.sqrt(squares[i]) if squares[i] > least else 0.0
        for i in range(len(squares)):
            peak[i] = max(peak[i], squares[i])
            collapsed |= (squares[i] < _COLLAPSE * peak[i]) & (peak[i] > least)
        return not collapsed


class LaggedMoments(State):
    """Of the `later` window, which ends at the latest row, and the `earlier` one before it."""

    slides_left: int
    earlier: Columns
    later: Columns
    products: Matrix  # of column i of the earlier and column j of the later, about their means

    def __init__(self, dimension: int) -> None:
        self.slides_left = 0
        self.earlier, self.later = Columns(dimension), Columns(dimension)
        self.products = scratch(dimension, dimension)

    @kernel
    def advance(self, rows: Recent, window: int) -> None:
        """Call it after each push from the 2 `window`-th on. `rows` has room for one more."""
        self.slides_left -= 1
        if (
            self.slides_left >= 0
            and self.later.slide(rows.ago(0), rows.ago(window), window)
            and self.earlier.slide(rows.ago(window), rows.ago(2 * window), window)
        ):
            self.slide_products()
        else:
            self.recount(rows, window)

    @kernel(reorder=True)
    def slide_products(self) -> None:
        entered, change = self.later.entered, self.later.change
        for i in range(len(change)):
            row, first, second = self.products[i], self.earlier.change[i], self.earlier.left[i]
            for j in range(len(change)):
                row[j] += first * entered[j] + second * change[j]

    @kernel
    def recount(self, rows: Recent, window: int) -> None:
        self.slides_left = _LIFETIME
        self.later.recount(rows, 0, window)
        self.earlier.recount(rows, window, window)
        products, centred = self.products, self.later.entered
        for i in range(len(products)):
            fill(products[i], 0.0)
        for age in range(window):
            later, earlier = rows.ago(age), rows.ago(age + window)
            for j in range(len(centred)):
                centred[j] = later[j] - self.later.mean[j]
            for i in range(len(products)):
                add_multiple(products[i], earlier[i] - self.earlier.mean[i], centred)

    @kernel
    def correlation(self, i: int, j: int) -> float:
        return float(self.products[i, j] * self.earlier.scale[i] * self.later.scale[j])
