"""A user's file of losses."""

from pathlib import Path

from harness import Adversary, Table
from harness.games.experts.rules import ExpertsRules
from harness.reading import DecimalMark
from harness_adversaries.user_files import UserFile


def losses_file(
    path: Path,
    columns: list[str] | None = None,
    day_first: bool | None = None,
    decimal: DecimalMark | None = None,
    sheet: str | None = None,
) -> Table:
    """Losses in [0, 1] from a file: one row a round and one column an expert."""
    file = UserFile(path, day_first, decimal, sheet)
    return file.checked(file.read(columns), ExpertsRules)


ADVERSARY = Adversary.from_data(losses_file, name="file", game="experts")
