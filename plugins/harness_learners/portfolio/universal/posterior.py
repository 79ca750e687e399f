"""The portfolio that a law of horse races induces, on any returns.

The law gives asset i the chance c_i(n) after the win counts n. With q(0) = 1 at the start,

    p_i = sum_n q(n) c_i(n),    and then    q(m) = sum_i q(m - e_i) c_i(m - e_i) g_i.

q is kept in logs: counts that are 1e-308 times less likely than others can come to dominate.
"""

import math

from harness import Skip
from harness.compiled import CompiledLearner, Shown, Vector, kernel, scratch
from harness.numerics.counts import CountWalk, lattice_size, layer_size
from harness.numerics.elementary import log_in_place, softmax
from harness.numerics.logs import add_in_logs
from harness.numerics.simplex import relative_returns
from harness.numerics.vectors import copy, fill, total

MAX_TERMS = 600_000_000  # over the match: d for each count vector
MAX_TERMS_A_ROUND = 20_000_000


def is_affordable(dimension: int, horizon: int) -> bool:
    return (
        dimension * lattice_size(dimension, horizon) <= MAX_TERMS
        and dimension * layer_size(dimension, horizon) <= MAX_TERMS_A_ROUND
    )


class CountPosterior(CompiledLearner):
    """A subclass supplies the law, in `write_terms`."""

    rounds: int
    walk: CountWalk
    log_posterior: Vector
    terms: Vector  # ln q(n) c_i(n): a layer for each asset
    shares: Vector
    portfolio: Vector
    log_gradient: Vector

    def __init__(self, dimension: int, horizon: int) -> None:
        if not is_affordable(dimension, horizon):
            raise Skip(
                f"the exact sum for {dimension} assets and {horizon:,} rounds is past the limit of "
                f"{MAX_TERMS:,} terms a match or {MAX_TERMS_A_ROUND:,} a round"
            )
        self.rounds, self.walk = 0, CountWalk(dimension, horizon)
        size = layer_size(dimension, horizon)
        self.log_posterior = scratch(size)
        self.terms, self.shares = scratch(dimension * size), scratch(dimension * size)
        self.portfolio, self.log_gradient = scratch(dimension), scratch(dimension)

    @kernel
    def write_terms(self, asset: int, run: Shown, out: Vector) -> None:
        """out = run + ln c_asset, along the run of ln q at which `walk` stands."""
        raise NotImplementedError("the law has no write_terms kernel")

    @kernel
    def predict(self, context: Shown, out: Vector) -> None:
        walk, size = self.walk, self.walk.layer_size(self.rounds)
        if self.rounds == 0:
            self.log_posterior[0] = 0.0
        length = walk.first_run(self.rounds)
        while length:
            run = self.log_posterior[walk.rank : walk.rank + length]
            for i in range(len(out)):
                self.write_terms(i, run, self.terms[i * size + walk.rank :])
            length = walk.next_run()
        softmax(self.terms[: len(out) * size], self.shares[: len(out) * size])
        for i in range(len(out)):
            self.portfolio[i] = total(self.shares[i * size : (i + 1) * size])
        copy(self.portfolio, out)

    @kernel
    def update(self, context: Shown, outcome: Shown) -> None:
        walk, logs, last = self.walk, self.log_gradient, len(outcome) - 1
        relative_returns(self.portfolio, outcome, logs)
        log_in_place(logs)
        size, posterior = walk.layer_size(self.rounds), self.log_posterior
        terms = self.terms[last * size :]
        for rank in range(size):  # a win for the last asset keeps the rank
            posterior[rank] = terms[rank] + logs[last]
        fill(posterior[size : walk.layer_size(self.rounds + 1)], -math.inf)
        length = walk.first_run(self.rounds)
        while length:
            for i in range(last):
                if logs[i] > -math.inf:
                    moved = posterior[walk.rank + walk.shifts[i] :]
                    add_in_logs(moved[:length], logs[i], self.terms[i * size + walk.rank :])
            length = walk.next_run()
        self.rounds += 1
