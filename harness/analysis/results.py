"""A tournament's results, as Polars data frames."""

from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from harness.analysis.leaderboard import leaderboard
from harness.running.records import Trace
from harness.running.store import Store
from harness.text import for_spreadsheet

_TEXT, _WHOLE, _REAL = pl.String(), pl.Int64(), pl.Float64()
_SUMMARY: dict[str, pl.DataType] = {
    **dict.fromkeys(("game", "learner", "label", "learner_params"), _TEXT),
    **dict.fromkeys(("adversary", "adversary_label", "adversary_params"), _TEXT),
    **dict.fromkeys(("dimension", "horizon", "seed", "repetition"), _WHOLE),
    "status": _TEXT,
    **dict.fromkeys(("loss", "regret", "seconds", "max_regret", "gap", "minimax", "bound"), _REAL),
    "bound_broken": pl.Boolean(),
    "adaptive_regret": _REAL,
    "rounds": _WHOLE,
    "hindsight": pl.Boolean(),
    **dict.fromkeys(("reason", "notes", "settings", "host", "data_hash", "key"), _TEXT),
}
_CURVE_LABELS = (
    *("game", "learner", "label", "adversary", "adversary_label"),
    *("dimension", "horizon", "seed", "repetition", "hindsight", "key"),
)
_CURVE_SERIES = ("round", "loss", "regret", "gap", "seconds", "minimax")


class Results:
    """The latest run in a results folder."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        with Store(self.folder) as store:
            self.provenance = store.provenance()
            self._matches = store.matches()

    def __repr__(self) -> str:
        return f"<Results of {len(self._matches)} matches in {self.folder}>"

    @cached_property
    def summary(self) -> pl.DataFrame:
        """One row a match. The game's own measures follow the fixed columns."""
        rows = [vars(f) | vars(result) | result.measures for f, result in self._matches]
        measures = {name: _REAL for _, result in self._matches for name in result.measures}
        return _frame({name: [row.get(name) for row in rows] for name in _SUMMARY | measures})

    @cached_property
    def curves(self) -> pl.DataFrame:
        """One row a checkpoint."""
        curves = [result.curve for _, result in self._matches]
        lengths = [len(curve.get("round", ())) for curve in curves]
        series = {
            name: [v for c, n in zip(curves, lengths, strict=True) for v in c.get(name, [None] * n)]
            for name in dict.fromkeys([*_CURVE_SERIES, *(name for c in curves for name in c)])
        }
        owners = [row for row, length in enumerate(lengths) for _ in range(length)]
        labels = self.summary.select(pl.col(_CURVE_LABELS).gather(pl.Series(owners, dtype=_WHOLE)))
        return labels.hstack(_frame(series).cast({"round": _WHOLE}))

    @cached_property
    def leaderboard(self) -> pl.DataFrame:
        return leaderboard(self.summary)

    @property
    def succeeded(self) -> bool:
        """Whether no match failed or timed out."""
        return all(result.status in ("ok", "skipped") for _, result in self._matches)

    def trace(self, key: str) -> Trace | None:
        """Kept for matches on data, and for all if the config sets `save_rounds`."""
        with Store(self.folder) as store:
            encoded = store.trace(key)
        return Trace.decode(encoded) if encoded else None

    def write(self, report: bool = True) -> None:
        """Write the output files beside the store."""
        harmless = pl.col(_TEXT).map_elements(for_spreadsheet, return_dtype=_TEXT)
        self.summary.with_columns(harmless).write_csv(self.folder / "summary.csv")
        self.curves.write_parquet(self.folder / "curves.parquet")


def _frame(columns: dict[str, list[Any]]) -> pl.DataFrame:
    return pl.DataFrame(
        pl.Series(name, values, _SUMMARY.get(name, _REAL), strict=False)
        for name, values in columns.items()
    )
