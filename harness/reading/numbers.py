"""Turns cells into numbers: currency signs, thousands marks, decimal commas and percent signs."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from harness.compiled.fields import Matrix
from harness.limits import check_size
from harness.reading import DecimalMark
from harness.reading.sheet import Sheet
from harness.reading.spelling import CURRENCY, MISSING

_OTHER_MARK: dict[DecimalMark, DecimalMark] = {".": ",", ",": "."}
_NUMBER_LIKE = re.compile(rf"^\W*(?:{CURRENCY})?\W*\d[\d\W]*(?:[eE][-+]?\d+|{CURRENCY})?\s*$")
_MARK_NAMES = {".": "point", ",": "comma"}


class Numbers(NamedTuple):
    """`values` are NaN where a cell is empty or says that it is missing. 5% is 0.05."""

    values: Matrix
    percent_columns: list[int]


def read_numbers(sheet: Sheet, columns: Sequence[int], decimal: DecimalMark | None) -> Numbers:
    """One decimal mark holds for all the columns."""
    check_size(len(sheet.rows), len(columns))
    values = np.empty((len(columns), len(sheet.rows)))
    doubt_points = decimal == "," or (sheet.semicolons and decimal is None)
    spelled, plain = [], []
    for position, column in enumerate(columns):
        cells = sheet.cells[column]
        cast = cells.cast(pl.Float64, strict=False)
        is_text = cells.dtype == pl.String
        if is_text and (doubt_points or cast.null_count() > cells.null_count()):
            spelled.append(position)
        else:
            values[position] = cast.to_numpy()
            plain += [column] * is_text
    percent_columns: list[int] = []
    if spelled:
        reader = _Spelled(sheet, [columns[position] for position in spelled], plain)
        values[spelled] = reader.values(decimal).reshape(len(spelled), -1)
        percent_columns = [spelled[position] for position in reader.percent_columns()]
    for row, position in np.argwhere(np.isinf(values.T))[:1]:
        raise sheet.cell_error(row, columns[position], "is not a finite number")
    return Numbers(np.ascontiguousarray(values.T), percent_columns)


def holds_words(sheet: Sheet, column: int) -> bool:
    """Whether the column is one of names or remarks, and not one of numbers with faults."""
    cells = sheet.cells[column]
    if cells.dtype != pl.String:
        return cells.dtype.is_temporal()
    if any(map(_NUMBER_LIKE.match, cells.drop_nulls().head(5))):
        return False
    text = cells.drop_nulls().unique().str.strip_chars()
    words = ~text.str.to_lowercase().is_in([*MISSING, "true", "false"]) & ~text.str.starts_with("#")
    return words.any() and not text.str.contains(_NUMBER_LIKE.pattern).any()


def _pattern(mark: DecimalMark) -> str:
    """Thousands come in threes or, in India, in twos before the last three."""
    group = rf"[{_OTHER_MARK[mark]}'\u2019\s]"
    whole = (
        rf"[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}}"
    )
    return rf"^[-+]?(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:e[-+]?[0-9]+)?$"


class _Spelled:
    """The columns that need more than a plain conversion, end to end."""

    def __init__(self, sheet: Sheet, columns: list[int], plain_columns: list[int]) -> None:
        self.sheet, self.columns, self.plain_columns = sheet, columns, plain_columns
        text = pl.concat([sheet.cells[column] for column in columns]).fill_null("")
        odd = text.str.contains("[^-0-9.,]").arg_true()
        tidy = _tidied(text.gather(odd))
        self.percent = np.zeros(len(text), dtype=bool)
        self.percent[odd.to_numpy()] = tidy.str.ends_with("%").to_numpy()
        self.text = text.scatter(odd, tidy.str.replace(r"(\d)\s*%$", "$1"))
        self.missing = self.text.is_in(list(MISSING))

    def percent_columns(self) -> list[int]:
        marked = self.percent.reshape(len(self.columns), -1)
        return [int(position) for position in np.flatnonzero(marked.any(axis=1))]

    def values(self, decimal: DecimalMark | None) -> Matrix:
        fits = {mark: self.text.str.contains(_pattern(mark)) | self.missing for mark in _OTHER_MARK}
        for index in (~fits["."] & ~fits[","]).arg_true().head(1):
            raise self._error(index, "is not a number")
        mark = decimal or self._decimal_mark(fits)
        for index in (~fits[mark]).arg_true().head(1):
            raise self._error(
                index, f"is not a number where the decimal mark is a {_MARK_NAMES[mark]}"
            )
        marks = {_OTHER_MARK[mark]: "", "'": "", "\u2019": "", " ": "", mark: "."}
        digits = self.text.str.replace_many(marks)
        values = digits.cast(pl.Float64, strict=False).to_numpy()
        return np.where(self.percent, values / 100, values)

    def _decimal_mark(self, fits: dict[DecimalMark, pl.Series]) -> DecimalMark:
        """The mark that more cells demand."""
        points, commas = (len(self.text) - int(fits[mark].sum()) for mark in (",", "."))
        plain = [self.sheet.cells[column] for column in self.plain_columns]
        points += sum(int(cells.str.contains(".", literal=True).sum()) for cells in plain)
        if commas > points:
            for column in self.plain_columns:
                for row in self.sheet.cells[column].str.contains(".", literal=True).arg_true():
                    if not self.sheet.text(column)[row : row + 1].str.contains(_pattern(","))[0]:
                        raise self.sheet.cell_error(row, column, "has a point among decimal commas")
        if points or commas:
            return "," if commas > points else "."
        doubtful = "[.,]" if self.sheet.semicolons else ","
        for index in (self.text.str.contains(doubtful) & ~self.missing).arg_true().head(1):
            raise self._error(index, 'may have decimals or thousands; set decimal to "." or ","')
        return "."

    def _error(self, index: int, problem: str) -> Exception:
        position, row = divmod(index, len(self.sheet.rows))
        return self.sheet.cell_error(row, self.columns[position], problem)


def _tidied(text: pl.Series) -> pl.Series:
    return (
        text.str.replace_all(r"\s", " ")
        .str.replace("\N{MINUS SIGN}", "-")
        .str.strip_chars()
        .str.replace(r"^\((.*)\)$", "-$1")  # as accountants write a loss
        .str.replace(rf"^([-+]?) ?(?:{CURRENCY}) *|\s*(?:{CURRENCY})$", "$1")
        .str.to_lowercase()
        .replace({"true": "1", "false": "0"})
    )
