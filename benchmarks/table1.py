"""Rewrites the measured tables of docs/table1.md from a run of examples/table1.toml.

Regret comes from the run. Time and memory are measured here, for the run's learners.

harness tournament examples/table1.toml --out results/table1
python benchmarks/table1.py results/table1
"""

import json
import math
import platform
import re
import sys
import time
from functools import partial
from pathlib import Path

import polars as pl

import harness
from harness.analysis.results import Results
from harness.compiled.layout import Block

PAGE = Path(__file__).parents[1] / "docs" / "table1.md"

# Regret, time of the match and memory, as Table 1 prints them.
CLAIMS = {
    "universal": ("d ln T", "d^4 T^15", "d T"),
    "ons": ("G d ln T", "d^3.5 T", "d^2"),
    "ftrl": ("G^2 d ln(dT)", "d^2.5 T^2", "d T"),
    "eg": ("G sqrt(T ln d)", "d T", "d"),
    "soft-bayes": ("sqrt(d T ln d)", "d T", "d"),
    "ada-barrons": ("d^2 ln^4 T", "d^2.5 T^2 + d^3.5 T", "d^2 T"),
    "pae-dons": ("d^2 ln^5 T", "d^3 T ln^2 T", "d^2 ln^2 T"),
}
# For time and memory: the leading term shows, and the quadratic learners still take seconds.
HORIZONS, DIMENSIONS = (600, 6000), (20, 40)


def markdown(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def exponent(sizes, values):
    """The k for which the values grow as size^k, between two sizes."""
    if not all(0 < value < math.inf for value in values):
        return "-"
    return f"{math.log(values[1] / values[0]) / math.log(sizes[1] / sizes[0]):z.2f}"


def figure(regret):
    return "ruined" if regret == math.inf else f"{regret:,.{int(abs(regret) < 100)}f}"


class Run:
    """The matches of a results folder, with each setting's mean over the seeds."""

    def __init__(self, folder):
        results = Results(folder)
        if (results.summary["status"] != "ok").any():
            sys.exit(f"some matches in {folder} did not finish")
        self.matches = results.summary.group_by(
            "learner", "learner_params", "adversary", "dimension", "horizon"
        ).agg(pl.col("regret", "minimax").mean())
        horizons = self.matches["horizon"]
        self.horizons = horizons.min(), horizons.max()
        self.dimensions = sorted(set(self.matches["dimension"]))

    def entrants(self):
        """Each one's title, claims, matches and choice, in the order of Table 1."""
        for name, claims in CLAIMS.items():
            own = self.matches.filter(learner=name)
            for text in sorted(set(own["learner_params"])):
                params = json.loads(text)
                title = f"`{name}`, {params['preset']}"
                yield (
                    title,
                    claims,
                    own.filter(learner_params=text),
                    harness.learner(name, **params),
                )


def regret_table(run):
    sizes = [(d, t) for d in (run.dimensions[0], run.dimensions[-1]) for t in run.horizons]

    def cells(matches, column):
        worst = [matches.filter(dimension=d, horizon=t)[column].max() for d, t in sizes]
        growths = exponent(run.horizons, worst[:2]), exponent(run.horizons, worst[2:])
        return [*map(figure, worst[:2]), growths[0], *map(figure, worst[2:]), growths[1]]

    rows = [["minimax value", "", *cells(run.matches, "minimax"), ""]]
    for title, claims, matches, _ in run.entrants():
        largest = matches.filter(dimension=sizes[-1][0], horizon=sizes[-1][1])
        culprit = largest.sort("regret", "adversary")["adversary"][-1]
        rows.append([title, claims[0], *cells(matches, "regret"), f"`{culprit}`"])
    names = [f"d = {d}, T = {t:,}" for d, t in sizes]
    return markdown(["learner", "claim", *names[:2], "T^k", *names[2:], "T^k", "worst"], rows)


def seconds(choice, market, dimension, horizon):
    """The best of several matches. CPU time caps the wall-clock, which other programs inflate."""
    opponent, times = harness.adversary(market, dimension=dimension), []
    harness.play(choice, opponent, horizon=2)
    while len(times) < 20 and sum(times) < 0.5:
        started = time.process_time()
        match = harness.play(choice, opponent, horizon=horizon)
        times.append(min(match.seconds, time.process_time() - started) * horizon / match.played)
    return min(times)


def growth(measure):
    """Its exponents in T and in d."""
    (short, long), (narrow, wide) = HORIZONS, DIMENSIONS
    corner = measure(narrow, long)
    by_horizon = exponent(HORIZONS, (measure(narrow, short), corner))
    return by_horizon, exponent(DIMENSIONS, (corner, measure(wide, long)))


def time_table(run):
    markets, rows = ("lognormal", "zeros"), []
    for title, claims, _, choice in run.entrants():
        exponents = [k for market in markets for k in growth(partial(seconds, choice, market))]
        rows.append([title, claims[1], *exponents])
    header = [f"`{market}`: {size}^k" for market in markets for size in "Td"]
    machine = f"Measured on one core of {platform.machine()} {platform.system()}."
    return f"{markdown(['learner', 'claim', *header], rows)}\n\n{machine}"


def state_bytes(choice, dimension, horizon):
    """All that the learner keeps, work space included."""
    return 8 * Block(harness.start(choice, dimension, horizon).state, lambda _: 0).size


def memory_table(run):
    rows = []
    for title, claims, _, choice in run.entrants():
        size = partial(state_bytes, choice)
        kilobytes = size(DIMENSIONS[0], HORIZONS[1]) / 1000
        rows.append([title, claims[2], f"{kilobytes:,.1f}", *growth(size)])
    where = f"kB at d = {DIMENSIONS[0]}, T = {HORIZONS[1]:,}"
    return markdown(["learner", "claim", where, "T^k", "d^k"], rows)


def main(folder="results/table1"):
    run, page = Run(folder), PAGE.read_text()
    for name, table in (("regret", regret_table), ("time", time_table), ("memory", memory_table)):
        text = table(run)
        page = re.sub(f"(?s)(?<=<!-- {name} -->).*(?=<!-- /{name} -->)", f"\n{text}\n", page)
        print(text, end="\n\n")
    PAGE.write_text(page)


if __name__ == "__main__":
    main(*sys.argv[1:])
