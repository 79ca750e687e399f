"""How learners and charts look."""

from typing import NamedTuple

import polars as pl

# Okabe and Ito's palette for colour-blind readers, without its yellow, which is faint on white.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ((1, 0), (7, 3), (2, 2), (9, 3, 2, 3), (4, 5), (14, 3))
# Vega's names for marks, and their outlines for the page's own legend.
_SHAPES = {
    "circle": "M-4,0a4,4 0 1 0 8,0a4,4 0 1 0 -8,0",
    "square": "M-3.5,-3.5h7v7h-7z",
    "diamond": "M-5,0l5,-5l5,5l-5,5z",
    "cross": "M-5,-2h3v-3h4v3h3v4h-3v3h-4v-3h-3z",
    "triangle-left": "M-5,0l9,-5v10z",
    "triangle-right": "M5,0l-9,-5v10z",
}
GREY = "#767676"

CONFIG = {
    "font": "Helvetica, Arial, sans-serif",
    "background": "white",
    "view": {"stroke": None},
    "title": {
        "anchor": "start",
        "offset": 11,
        "fontSize": 13,
        "subtitleColor": "#555",
        "subtitleFontSize": 11,
    },
    "axis": {
        "gridColor": "#ececec",
        "domainColor": "#999",
        "tickColor": "#999",
        "labelFontSize": 11,
        "labelLimit": 0,
        "titleFontSize": 11,
        "titleFontWeight": "normal",
    },
    "legend": {"labelLimit": 0, "labelFontSize": 11, "symbolLimit": 0, "title": None},
}


class Look(NamedTuple):
    colour: str
    dash: tuple[int, ...]
    shape: str

    @property
    def outline(self) -> str:
        return _SHAPES[self.shape]


def looks_of(contests: pl.DataFrame) -> dict[str, Look]:
    """By label, so that a rerun keeps them. Past seven learners, dashes and shapes differ too."""
    labels = contests.select("label", "hindsight").unique().sort("label")
    learners = labels.filter(~pl.col("hindsight"))["label"]
    looks = {}
    for index, label in enumerate(learners):
        lap, colour = divmod(index, len(PALETTE))
        looks[label] = _look(PALETTE[colour], lap)
    for index, label in enumerate(labels.filter("hindsight")["label"]):
        looks[label] = _look(GREY, index + 1)
    return looks


def _look(colour: str, lap: int) -> Look:
    return Look(colour, _DASHES[lap % len(_DASHES)], list(_SHAPES)[lap % len(_SHAPES)])
