"""Reads users' files. Importing this package is cheap: the libraries load with the first file.

`formats` makes a `Sheet` of cells from any file or frame, `dates` and `numbers` give the cells
their meaning, and `rounds` or `market` make the `Table`.
"""

from collections.abc import Sequence
from os import PathLike
from typing import Literal

from harness.tables import Table

DecimalMark = Literal[".", ","]


def read_table(
    path: str | PathLike[str],
    *,
    columns: Sequence[str] | None = None,
    day_first: bool | None = None,
    decimal: DecimalMark | None = None,
    sheet: str | None = None,
) -> Table:
    """A file's columns of numbers, or those in `columns`. Every cell must hold a finite number.

    Rows keep the file's order unless dates order them. `names` is None without a header.
    `day_first` and `decimal` are needed only where the file is ambiguous.
    """
    from harness.reading.formats import open_sheet
    from harness.reading.rounds import rounds_of

    return rounds_of(open_sheet(path, sheet), columns, day_first, decimal)
