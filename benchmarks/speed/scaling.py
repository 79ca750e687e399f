"""How the default PAE + DONS's time and state grow."""

from functools import partial

import harness
from benchmarks.speed.clock import best, shown
from benchmarks.suite import workloads

SIZES = [
    *((dimension, 2000) for dimension in (50, 150, 500)),
    *((10, horizon) for horizon in (1000, 30_000, 1_000_000)),
]


def flagship():
    yield "d", "T", "a round, calm", "on 2 threads", "with zeros", "state"
    for threads in (1, 2):
        harness.play(harness.learner("pae-dons", threads=threads), "cover", horizon=2)
    for dimension, horizon in SIZES:
        cells = []
        for adversary, threads in (("lognormal", 1), ("lognormal", 2), ("zeros", 1)):
            returns = workloads.generated("portfolio", dimension, horizon, adversary)
            chosen = harness.learner("pae-dons", threads=threads)
            cells.append(shown(best(partial(harness.play, chosen, returns)) / horizon))
        state = harness.start("pae-dons", dimension, horizon).nbytes
        yield str(dimension), f"{horizon:,}", *cells, f"{state / 1e6:,.2f} MB"
