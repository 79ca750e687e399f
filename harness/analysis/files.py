"""Writes data frames and rounds as files that a spreadsheet can open."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl

from harness.analysis.markets import MARKET_GAME
from harness.running.records import Trace
from harness.text import file_stems, for_spreadsheet


def write_csv(frame: pl.DataFrame, path: Path) -> None:
    """Numbers keep full precision, and no text can run as a formula."""
    flat = frame.with_columns(pl.col(pl.List(pl.String)).list.join("; "))
    harmless = pl.col(pl.String).map_elements(for_spreadsheet, return_dtype=pl.String)
    flat.with_columns(harmless).write_csv(path)


def column_names(trace: Trace, game: str) -> list[str]:
    """What each coordinate of an action is called."""
    width = trace.actions.shape[1]
    # Elsewhere the data's columns can be forecasts or features, and the action something else.
    if trace.names is not None and len(trace.names) == width:
        return [str(name) for name in trace.names]
    return [f"{'asset' if game == MARKET_GAME else 'action'} {i + 1}" for i in range(width)]


def rounds_of(trace: Trace, game: str) -> pl.DataFrame:
    """One row for each round whose action was kept. Wealth is that after the round, from 1."""
    columns = {"round": np.arange(1, len(trace.losses) + 1)}
    if trace.dates is not None:
        columns["date"] = dates_of(trace)
    columns["loss"] = trace.losses
    if game == MARKET_GAME:
        log_wealth = 0.0 - np.cumsum(trace.losses)
        with np.errstate(over="ignore"):
            columns |= {"wealth": np.exp(log_wealth), "log_wealth": log_wealth}
    columns = {name: values[trace.sampled] for name, values in columns.items()}
    for name, values in zip(column_names(trace, game), trace.actions.T, strict=True):
        heading = for_spreadsheet(name)
        while heading in columns:
            heading += "_"
        columns[heading] = values
    return pl.DataFrame(columns)


def dates_of(trace: Trace) -> np.ndarray:
    """In a unit that Polars takes: days, unless there are times of day."""
    days: np.ndarray = trace.dates.astype("datetime64[D]")
    return days if (days == trace.dates).all() else trace.dates.astype("datetime64[us]")


def write_rounds(summary: pl.DataFrame, traces: Iterable[Trace | None], folder: Path) -> None:
    """One file a finished match, and index.csv, which says whose each is."""
    index = summary.select("label", "adversary_label", "horizon", "repetition", "seed", "key")
    stems = file_stems(
        f"{adversary} {label} T{horizon} {repetition}"
        for label, adversary, horizon, repetition, *_ in index.iter_rows()
    )
    folder.mkdir(exist_ok=True)
    written = []
    for stem, game, trace in zip(stems, summary["game"], traces, strict=True):
        written.append(f"{stem}.csv" if trace else None)
        if trace:
            rounds_of(trace, game).write_csv(folder / f"{stem}.csv")
    files = index.insert_column(0, pl.Series("file", written, pl.String))
    write_csv(files.drop_nulls("file"), folder / "index.csv")
