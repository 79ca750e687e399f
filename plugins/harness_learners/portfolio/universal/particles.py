"""The universal portfolio, by particles u drawn from the prior and weighted by their wealth.

Once the effective number of particles has halved, they are resampled and each makes Metropolis
moves. A move is a normal step of sqrt(u) on the unit sphere, where the Dirichlet(a) prior has the
density prod u_i^(a - 1/2). Without moves, no particle would be near the best portfolio for long.

While one asset alone pays in each round, the posterior is Dirichlet(a + wins). Its mean is played
and the particles wait, as an adaptive adversary would feed on their sampling error.
"""

import math

import numpy as np

from harness.compiled import CompiledLearner, Integers, Matrix, Shown, Vector, kernel, scratch
from harness.limits import check_operations, check_state
from harness.numerics.elementary import log_in_place
from harness.numerics.extremes import extremes
from harness.numerics.simplex import relative_returns
from harness.numerics.vectors import add_multiple, copy, dot, fill, normalise, total

MAX_WORK = 5e10  # particles x d x T
_MOVES = 10
_BLOCK = 256  # particles at a time, which stay in cache
# No weight is below _LEAST, so a product of _SPAN returns that top out at 1 or more is a float.
_LEAST, _SPAN = 1e-18, 16


def draw_particles(rng: np.random.Generator, dimension: int, count: int, prior: float) -> Matrix:
    """One a column. Each draw comes in all its rotations, so that no asset starts as favourite."""
    draws = rng.dirichlet(np.full(dimension, prior), -(-count // dimension))
    draw, turn = np.divmod(np.arange(count), dimension)
    return np.maximum(draws[draw, (np.arange(dimension)[:, None] + turn) % dimension], _LEAST)


class ParticleUniversal(CompiledLearner):
    """Assets are rows, so that every inner loop runs along the particles."""

    prior: float
    rng: np.random.Generator
    rounds: int
    racing: bool
    counts: Vector  # a + wins
    particles: Matrix
    weights: Vector
    portfolio: Vector
    history: Matrix  # g of each round
    parents: Integers
    spare: Vector
    proposals: Matrix
    log_targets: Vector
    proposed_targets: Vector
    growths: Vector
    products: Vector

    def __init__(
        self, dimension: int, horizon: int, rng: np.random.Generator, prior: float, count: int
    ) -> None:
        check_operations(count * dimension * horizon, MAX_WORK, "use fewer particles")
        check_state(4 * count * dimension)  # with what drawing them takes
        self.prior, self.rng, self.rounds = prior, rng, 0
        self.racing, self.counts = True, np.full(dimension, prior)
        self.particles = draw_particles(rng, dimension, count, prior)
        self.weights, self.portfolio = np.ones(count), np.full(dimension, 1 / dimension)
        self.history, self.proposals = scratch(horizon, dimension), scratch(dimension, _BLOCK)
        self.parents, self.spare = scratch(count, dtype=int), scratch(count)
        self.log_targets, self.proposed_targets = scratch(_BLOCK), scratch(_BLOCK)
        self.growths, self.products = scratch(_BLOCK), scratch(_BLOCK)

    @kernel
    def predict(self, context: Shown, out: Vector) -> None:
        copy(self.portfolio, out)

    @kernel
    def update(self, context: Shown, outcome: Shown) -> None:
        low, high = extremes(outcome)
        if low == high:  # a flat round teaches nothing
            return
        gradient = self.history[self.rounds]
        relative_returns(self.portfolio, outcome, gradient)
        self.rounds += 1
        if self.racing:
            self.count_win(gradient)
        if not self.racing:
            self.reweigh(gradient)
        normalise(self.portfolio)

    @kernel
    def count_win(self, gradient: Shown) -> None:
        """Or end the race, if several assets pay."""
        payers, winner = 0, 0
        for i in range(len(gradient)):
            if gradient[i] > 0.0:
                payers, winner = payers + 1, i
        self.racing = payers == 1
        if self.racing:
            self.counts[winner] += 1.0
            copy(self.counts, self.portfolio)
        elif self.rounds > 1:
            for k in range(len(self.weights)):
                for i in range(len(gradient)):
                    self.particles[i, k] = self.rng.standard_gamma(self.counts[i])
                _normalise_column(self.particles, k)

    @kernel
    def reweigh(self, gradient: Shown) -> None:
        weights = self.weights
        fill(self.portfolio, 0.0)
        blocks = -(-len(weights) // _BLOCK)
        for k in range(blocks):
            # To and fro, so that a round starts with the particles that are still in cache.
            start = _BLOCK * (k if self.rounds % 2 else blocks - 1 - k)
            block = weights[start : start + _BLOCK]
            _grow(self.particles, start, gradient, self.growths, block)
            for i in range(len(gradient)):
                self.portfolio[i] += dot(block, self.particles[i, start:])
        if total(weights) ** 2 < 0.5 * len(weights) * dot(weights, weights):
            self.refresh()

    @kernel
    def refresh(self) -> None:
        self.resample()
        reach, count = max(1 / math.sqrt(self.rounds), 2 * self.spread()), len(self.weights)
        for start in range(0, count, _BLOCK):
            size = min(_BLOCK, count - start)
            self.evaluate(self.particles, start, self.log_targets[:size])
            for _ in range(_MOVES):
                self.propose(start, size, reach)
                self.evaluate(self.proposals, 0, self.proposed_targets[:size])
                self.accept(start, size)
        fill(self.weights, 1.0)
        for i in range(len(self.portfolio)):
            self.portfolio[i] = total(self.particles[i])

    @kernel
    def resample(self) -> None:
        """Systematically: parents at even steps through the cumulated weights."""
        weights, count = self.weights, len(self.weights)
        stride, offset = total(weights) / count, self.rng.random()
        parent, covered = 0, weights[0]
        for k in range(count):
            while covered <= (k + offset) * stride and parent + 1 < count:
                parent += 1
                covered += weights[parent]
            self.parents[k] = parent
        for i in range(len(self.portfolio)):
            row = self.particles[i]
            for k in range(count):
                self.spare[k] = row[self.parents[k]]
            copy(self.spare, row)

    @kernel
    def spread(self) -> float:
        """The standard deviation of a coordinate of sqrt(u), a unit vector."""
        squared_mean, count = 0.0, len(self.weights)
        for i in range(len(self.portfolio)):
            roots = 0.0
            for k in range(count):
                roots += math.sqrt(self.particles[i, k])
            squared_mean += (roots / count) ** 2
        return math.sqrt(max(1.0 - squared_mean, 0.0) / len(self.portfolio))

    @kernel
    def propose(self, start: int, size: int, reach: float) -> None:
        """Steps of many sizes, as the posterior may be narrow in some directions only."""
        proposals, rng = self.proposals, self.rng
        for k in range(size):
            step = reach * 10 ** (1.5 * rng.random() - 1)
            for i in range(len(proposals)):
                root = math.sqrt(self.particles[i, start + k]) + step * rng.standard_normal()
                proposals[i, k] = root * root
            _normalise_column(proposals, k)

    @kernel
    def evaluate(self, points: Matrix, start: int, out: Vector) -> None:
        """The log of wealth times prior, for len(out) columns from `start`."""
        products = self.products[: len(out)]
        fill(out, 0.0)
        for first in range(0, self.rounds, _SPAN):
            fill(products, 1.0)
            for t in range(first, min(first + _SPAN, self.rounds)):
                _grow(points, start, self.history[t], self.growths, products)
            log_in_place(products)
            add_multiple(out, 1.0, products)
        for i in range(len(points)):
            copy(points[i, start : start + len(out)], products)
            log_in_place(products)
            add_multiple(out, self.prior - 0.5, products)

    @kernel
    def accept(self, start: int, size: int) -> None:
        for k in range(size):
            gain = self.proposed_targets[k] - self.log_targets[k]
            if self.rng.random() < math.exp(min(gain, 0.0)):
                self.log_targets[k] = self.proposed_targets[k]
                for i in range(len(self.portfolio)):
                    self.particles[i, start + k] = self.proposals[i, k]


@kernel
def _normalise_column(points: Matrix, column: int) -> None:
    mass = 0.0
    for i in range(len(points)):
        mass += points[i, column]
    for i in range(len(points)):
        points[i, column] = max(points[i, column] / mass, _LEAST)


@kernel(reorder=True)
def _grow(points: Matrix, start: int, returns: Shown, work: Vector, wealths: Vector) -> None:
    """Multiply `wealths` by the returns of the portfolios in the columns from `start`."""
    growths = work[: len(wealths)]
    fill(growths, 0.0)
    for i in range(len(returns)):
        if returns[i] > 0.0:
            add_multiple(growths, returns[i], points[i, start:])
    for k in range(len(wealths)):
        wealths[k] *= growths[k]
