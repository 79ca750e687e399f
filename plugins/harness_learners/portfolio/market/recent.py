"""The last few rounds, and the past prices that follow from them."""

from harness.compiled import Matrix, Shown, State, Vector, kernel, scratch
from harness.numerics.vectors import fill, scale

_PRICE_LIMIT = 1e100  # its square is finite, and its reciprocal's is not zero


@kernel
def bounded(price: float) -> float:
    return min(max(price, 1 / _PRICE_LIMIT), _PRICE_LIMIT)


class Recent(State):
    """A ring of the latest rows. `count` of them are valid."""

    count: int
    newest: int
    rows: Matrix

    def __init__(self, length: int, dimension: int) -> None:
        self.count, self.newest = 0, -1
        self.rows = scratch(length, dimension)

    @kernel
    def push(self) -> Vector:
        """The new latest row, for the caller to fill."""
        self.count = min(self.count + 1, len(self.rows))
        self.newest = self.newest + 1 if self.newest + 1 < len(self.rows) else 0
        return self.ago(0)

    @kernel
    def ago(self, age: int) -> Vector:
        """The row from `age` pushes before the latest."""
        place = self.newest - age
        row: Vector = self.rows[place if place >= 0 else place + len(self.rows)]
        return row


class PastPrices(State):
    """The last `window` prices over today's: z_0 = 1, and z_k = z_(k-1) / x_(t-k+1).

    Unlike cumulative prices, these cannot drift out of range.
    """

    inverses: Recent
    price: Vector

    def __init__(self, window: int, dimension: int) -> None:
        self.inverses = Recent(window - 1, dimension)
        self.price = scratch(dimension)

    @kernel
    def add(self, relatives: Shown) -> None:
        inverse = self.inverses.push()
        for i in range(len(relatives)):
            inverse[i] = 1.0 / relatives[i]

    @kernel
    def average(self, out: Vector) -> None:
        """The mean of the prices known so far, the one before the first round included."""
        price, latest = self.price, self.inverses.ago(0)
        for i in range(len(out)):
            price[i], out[i] = latest[i], 1.0 + latest[i]
        for age in range(1, self.inverses.count):
            inverse = self.inverses.ago(age)
            for i in range(len(out)):
                earlier = bounded(price[i] * inverse[i])
                price[i], out[i] = earlier, out[i] + earlier
        scale(out, 1.0 / (self.inverses.count + 1))

    @kernel
    def write(self, out: Matrix) -> None:
        """z_k in row k, once the window is full."""
        fill(out[0], 1.0)
        for age in range(self.inverses.count):
            later, earlier, inverse = out[age], out[age + 1], self.inverses.ago(age)
            for i in range(len(inverse)):
                earlier[i] = bounded(later[i] * inverse[i])
