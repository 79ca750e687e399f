"""Each learner's regret minus a reference learner's, paired by seed."""

from collections.abc import Iterator

import polars as pl

from harness.report import marks
from harness.report.figure import Figure, Spec
from harness.report.figures.source import Source

_MOST_ROWS = 70_000  # past this, only the best learners are offered as references
_ROW_HEIGHT = 15

_ZERO: Spec = {
    "data": {"values": [{"difference": 0}]},
    "mark": {"type": "rule", "color": "#555"},
    "encoding": {"y": {"value": 0}, "y2": {"value": "height"}},
}

# An axis's own title cannot follow the menu.
_AXIS_TITLE: Spec = {
    "data": _ZERO["data"],
    "mark": {"type": "text", "text": {"expr": "'Regret minus that of ' + reference"}, "dy": 30},
    "encoding": {"x": {"value": {"expr": "width / 2"}}, "y": {"value": "height"}},
}


def figures(source: Source) -> Iterator[Figure]:
    results = source.results
    ranking = results.leaderboard["label"].to_list()
    offered = ranking[: _MOST_ROWS // len(results.contests)]
    references = list(dict.fromkeys([source.reference, *offered]))
    known = results.differences(*references).filter(pl.col("difference").is_finite())
    columns = ["reference", "label", "difference", "low", "high"]
    tips = marks.tooltip(difference="difference", low="95% from", high="to")
    for place, title, contest, rows in source.by_contest("differences", known, columns):
        pen, present = source.pen(rows, legend=None), set(rows["reference"].unique())
        if not (choices := [label for label in references if label in present]):
            continue
        menu = {"input": "select", "options": choices, "name": "Reference "}
        x = marks.signed_log_axis("difference", "", rows["difference"])
        y = {"field": "label", "type": "nominal", "sort": ranking, "axis": {"title": None}}
        yield marks.figure(
            place,
            title,
            marks.troubles(contest),
            (x, marks.Axis(y)),
            [_ZERO, _AXIS_TITLE, pen.whiskers("x"), pen.points(tips, size=60)],
            {"learners": rows},
            params=[{"name": "reference", "value": choices[0], "bind": menu}],
            transform=[{"filter": "datum.reference === reference"}],
            height=_ROW_HEIGHT * max(5, rows["label"].n_unique()),
        )
