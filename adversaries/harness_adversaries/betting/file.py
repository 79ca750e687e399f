"""A user's file of coins."""

from pathlib import Path

import numpy as np

from harness import Adversary, InputError, Table
from harness.games.betting.rules import BettingRules
from harness.reading import DecimalMark
from harness_adversaries.user_files import UserFile


def coins_file(
    path: Path,
    column: str | None = None,
    day_first: bool | None = None,
    decimal: DecimalMark | None = None,
    sheet: str | None = None,
) -> Table:
    """Coins in [-1, 1] from one column of a file."""
    file = UserFile(path, day_first, decimal, sheet)
    table = file.read(None if column is None else [column])
    if (count := table.shape[1]) > 1:
        raise InputError(f"{path}: it has {count} columns of numbers; name the coins with column")
    if np.array_equal(np.unique(table), (0, 1)):
        table.notes = (*table.notes, "the coins are all 0 or 1, and a 0 is a draw: tails is -1")
    return file.checked(table, BettingRules)


ADVERSARY = Adversary.from_data(coins_file, name="file", game="betting")
