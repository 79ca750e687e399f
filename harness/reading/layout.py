"""Finds the table among the lines of a text file or a worksheet: its header and its body."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from harness.errors import InputError
from harness.limits import check_size
from harness.reading.sheet import Sheet
from harness.reading.spelling import CURRENCY, DATE, MISSING

# Joins cells that may themselves hold any of the usual separators.
UNIT_SEPARATOR = "\x1f"

_NUMBER = re.compile(r"[-+\u2212(\s]*[.,]?\d[\d.,'\u2019\s]*(e[-+]?\d+)?[%)\s]*|true|false")
_CURRENCY, _DATE = re.compile(CURRENCY), re.compile(DATE)
_SUMMARY = re.compile(r"(grand )?totals?|sum|summe|gesamt|average|mean", re.IGNORECASE)


class Line(NamedTuple):
    number: int
    text: str
    after_blank: bool


def join_cells(cells: Iterable[str]) -> str:
    return UNIT_SEPARATOR.join(cells).replace("\n", " ").replace("\r", " ")


def find_table(source: str, texts: list[str], separator: str) -> Sheet:
    """`texts` are the rows, with `separator` between the cells and nowhere else."""
    return _Layout(source, texts, separator).sheet()


def _is_value(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(_CURRENCY.sub("", cell).lower()) or _DATE.match(cell.lower()))


def _is_word(cell: str) -> bool:
    return cell.lower() not in MISSING and not _is_value(cell)


def _extent(cells: list[str]) -> int:
    """The number of cells up to the last that is filled."""
    return max((index + 1 for index, cell in enumerate(cells) if cell), default=0)


class _Layout:
    def __init__(self, source: str, texts: list[str], separator: str) -> None:
        self.source, self.separator = source, separator
        self.notes: list[str] = []
        self.lines: list[Line] = []
        after_blank, padding = False, f"{separator} \t\xa0\x1a"
        for number, text in enumerate(texts, 1):
            blank = not text.strip(padding)
            if not blank:
                self.lines.append(Line(number, text, after_blank))
            after_blank = blank

    def sheet(self) -> Sheet:
        start = self._start()
        headers = self._headers(start)
        body = self._body(start, headers)
        if not body:
            raise InputError(f"{self.source}: it has no rows of numbers")
        width = len(headers[0] if headers else self._cells(body[0]))
        check_size(len(body), 1)
        self._check_widths(body, width, max(map(_extent, headers or [self._cells(body[0])])))
        frame = pl.read_csv(
            "\n".join([self.separator * (width - 1) + "-", *(line.text for line in body)]).encode(),
            has_header=False,
            separator=self.separator,
            quote_char=None,
            infer_schema=False,
            truncate_ragged_lines=True,
        )[1:]  # the first line only set the width
        rows = np.array([line.number for line in body])
        return Sheet(self.source, frame.get_columns(), rows, headers, self.notes)

    def _cells(self, line: Line) -> list[str]:
        return [cell.strip() for cell in line.text.split(self.separator)]

    def _has_values(self, line: Line) -> bool:
        cells = self._cells(line)
        return any(map(_is_value, cells)) or all(cell.lower() in MISSING for cell in cells)

    def _is_detail(self, line: Line) -> bool:
        """Such as "Exported, 2024-01-31"."""
        filled = [cell for cell in self._cells(line) if cell]
        return len(filled) <= 2 and any(map(_is_word, filled[:1]))

    def _start(self) -> int:
        """The index of the first line of data."""
        lines = self.lines
        candidates = (index for index, line in enumerate(lines) if self._has_values(line))
        first = next(candidates, len(lines))
        start = first
        while start < len(lines) and self._is_detail(lines[start]):
            start = next(candidates, len(lines))
        if start == len(lines):
            start = first
        if start + 1 < len(lines) and self._is_numbered_header(start):
            return start + 1
        # What looked like details is data if nothing but the header is above it.
        while start > first and self._has_values(lines[start - 1]) and not lines[start].after_blank:
            start -= 1
        return start

    def _is_numbered_header(self, index: int) -> bool:
        """Whether the columns are named by whole numbers, as by pandas or the Tokyo exchange."""
        cells, below = self._cells(self.lines[index]), self._cells(self.lines[index + 1])
        if index and not self.lines[index].after_blank and cells[0].lower() != "ticker":
            above = self._cells(self.lines[index - 1])
            if sum(map(bool, above)) >= max(2, _extent(below) - 1):
                return False
        counting = [cell for cell in cells if cell] == list(
            map(str, range(len(cells) - (not cells[0])))
        )
        if counting and len(cells) > 1 and (not cells[0] or "." in "".join(below)):
            self.notes.append(f"row {self.lines[index].number} was read as the header")
            return True
        labelled = any(
            _is_value(under) and (_is_word(cell) or (not cell and not _NUMBER.fullmatch(under)))
            for cell, under in zip(cells, below, strict=False)
        )
        return labelled and all(cell.isdigit() for cell in cells if _is_value(cell))

    def _headers(self, start: int) -> list[list[str]]:
        """The lines just above the data that are wide enough to name its columns."""
        if start == len(self.lines):
            return []
        block, first = self._block_above(start), self._cells(self.lines[start])
        width = _extent(first)
        wide = [cells for cells in block if _extent(cells) >= max(width - 1, min(width, 2))]
        if wide:
            # A row below the names may name only the dates, as yfinance's does.
            block = [cells for cells in block[block.index(wide[0]) :] if len(cells) >= width - 1]
        elif block and not self.lines[start].after_blank:
            # One word above rows such as 0,25 names one column. It is not a title.
            split = self.separator == "," and len(first) == 2 and first[1].isdigit()
            block = block[-1:] if split or _extent(block[-1]) > 1 else []
        else:
            block = []
        return [cells + [""] * (max(map(len, block)) - len(cells)) for cells in block]

    def _block_above(self, start: int) -> list[list[str]]:
        block: list[list[str]] = []
        for line in reversed(self.lines[:start]):
            if block and self._has_values(line) and self._is_detail(line):
                break
            # NumPy writes its header as a comment.
            text = re.sub(f"^#( |{UNIT_SEPARATOR})", "", line.text)
            if not text.startswith(("```", "sep=")):
                block.insert(0, self._cells(line._replace(text=text)))
            if line.after_blank:
                break
        return block

    def _body(self, start: int, headers: list[list[str]]) -> list[Line]:
        body: list[Line] = []
        for index in range(start, len(self.lines)):
            line = self.lines[index]
            if line.text[0].isdigit() and not line.after_blank:
                body.append(line)
            elif body and line.after_blank and self._starts_table(index):
                self.notes.append(
                    f"only the first table was read; another starts in row {line.number}"
                )
                break
            elif self._has_values(line) and not self._is_summary(line):
                body.append(line)
            elif self._cells(line) in headers or line.text.startswith("```"):
                continue
            elif self._is_summary(line) or self._is_remark(line, body):
                self.notes.append(f"row {line.number} is not data and was left out")
            else:
                body.append(line)  # the reader of its cells will say what is wrong
        return body

    def _starts_table(self, index: int) -> bool:
        """Whether a header comes before the next line of values."""
        header = False
        for line in self.lines[index : index + 20]:
            if self._has_values(line):
                return header
            header |= sum(map(bool, self._cells(line))) > 1
        return False

    def _is_summary(self, line: Line) -> bool:
        first = line.text.lstrip(self.separator).partition(self.separator)[0]
        return bool(_SUMMARY.fullmatch(first.strip(" :")))

    def _is_remark(self, line: Line, body: list[Line]) -> bool:
        filled = sum(map(bool, self._cells(line)))
        narrow = bool(body) and filled < _extent(self._cells(body[0]))
        return line.text.startswith("# ") or (narrow and (filled == 1 or line.after_blank))

    def _check_widths(self, body: list[Line], width: int, least: int) -> None:
        """A row with a cell too many or too few would put numbers in the wrong columns."""
        for line in body:
            count = line.text.count(self.separator) + 1
            if count < least or (count > width and _extent(self._cells(line)) > width):
                hint = (
                    "; is a number split at its comma?"
                    if count > width and self.separator == ","
                    else ""
                )
                raise InputError(
                    f"{self.source}, row {line.number}: it has {count} cells, "
                    f"but the table has {width} columns{hint}"
                )
