"""A user's file of features and labels, one round a row."""

from pathlib import Path

import numpy as np

from harness import Adversary, InputError, Table
from harness.compiled import Rules
from harness.compiled.loop import Inspector
from harness.compiled.machine import Machine
from harness.errors import unknown
from harness.games.convex.rules import ConvexRules
from harness.games.linear_log_loss.rules import LinearLogLossRules
from harness.reading import DecimalMark, read_table
from harness_adversaries.convex.unit import Settings


def labelled_file(
    settings: Settings,
    path: Path,
    label: str | None = None,
    features: list[str] | None = None,
    intercept: bool = False,
    day_first: bool | None = None,
    decimal: DecimalMark | None = None,
    sheet: str | None = None,
) -> Table:
    """Features and a label from a file. By default the label is the last column."""
    if features is not None and label is None:
        raise InputError("features needs label, the name of the label's column")
    if label in (features or ()):
        raise InputError(f"{label!r} is both the label and a feature")
    columns = None if features is None or label is None else [*features, label]
    table = read_table(path, columns=columns, day_first=day_first, decimal=decimal, sheet=sheet)
    table = _arranged(table, path, label, intercept)
    game = ConvexRules if "loss" in settings else LinearLogLossRules
    rules = game(table.shape[1] - 1, **settings)
    if rules.classifies and set(np.unique(table[:, -1])) <= {0, 1} and not table[:, -1].all():
        table[:, -1] = 2 * table[:, -1] - 1
        table.notes = (*table.notes, "labels of 0 were read as -1")
    _check(table, rules, path)
    return table


def _arranged(table: Table, path: Path, label: str | None, intercept: bool) -> Table:
    """With the label last, after a feature of ones if there is to be an intercept."""
    names = list(table.names or (f"column {i + 1}" for i in range(table.shape[1])))
    if label is not None and label not in names:
        raise InputError(f"{path}: {unknown('column', label, names)}")
    place = len(names) - 1 if label is None else names.index(label)
    label = names.pop(place)
    if not names and not intercept:
        raise InputError(f"{path}: it has no column of features beside the label {label!r}")
    ones = np.ones((len(table), int(intercept)))
    values = np.column_stack([np.delete(table, place, axis=1), ones, table[:, place]])
    notes = (*table.notes, f"the label is {label!r}")
    return Table(values, [*names, *["intercept"] * intercept, label], table.dates, notes)


def _check(table: Table, rules: Rules, path: Path) -> None:
    inspector = Machine(Inspector(rules))
    if (row := inspector.entry("first_impossible")(table)) >= 0:
        place = f"row {row + 1} of the data" if table.dates is None else table.dates[row]
        raise InputError(f"{path}, {place}: {rules.explain_round(table[row], table.names)}")


ADVERSARY = Adversary.from_data(labelled_file, name="file", game=("convex", "linear-log-loss"))
