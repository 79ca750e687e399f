"""Finds the table among the lines of a text file or a worksheet: its header and its body."""

import re
from collections.abc import Iterable
from itertools import compress, repeat

import numpy as np
import polars as pl

from harness.compiled.fields import Integers
from harness.errors import InputError
from harness.limits import check_size
from harness.reading.sheet import Sheet
from harness.reading.spelling import CURRENCY, DATE, MISSING

# Joins cells that may themselves hold any of the usual separators.
UNIT_SEPARATOR = "\x1f"

_NUMBER = re.compile(r"[-+\u2212(\s]*[.,]?\d[\d.,'\u2019\s]*(e[-+]?\d+)?[%)\s]*|true|false")
_CURRENCY, _DATE = re.compile(CURRENCY), re.compile(DATE)
_SUMMARY = re.compile(r"((grand )?totals?|sum|summe|gesamt|average|mean):?", re.IGNORECASE)
_TITLE_LINES = 20  # between one table and the next

Cells = list[str]


def join_cells(cells: Iterable[str]) -> str:
    return UNIT_SEPARATOR.join(cells).replace("\n", " ").replace("\r", " ")


def find_table(source: str, texts: list[str], separator: str) -> Sheet:
    """`texts` are the rows, with `separator` between the cells and nowhere else."""
    return _Lines(source, texts, separator).sheet()


def _is_value(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(_CURRENCY.sub("", cell).lower()) or _DATE.match(cell.lower()))


def _is_word(cell: str) -> bool:
    return cell.lower() not in MISSING and not _is_value(cell)


def _filled(cells: Cells) -> Cells:
    return [cell for cell in cells if cell]


def _extent(cells: Cells) -> int:
    """The number of cells up to the last that is filled."""
    return max((index + 1 for index, cell in enumerate(cells) if cell), default=0)


def _has_values(cells: Cells) -> bool:
    return any(map(_is_value, cells)) or all(cell.lower() in MISSING for cell in cells)


def _is_detail(cells: Cells) -> bool:
    """Such as "Exported, 2024-01-31"."""
    return len(_filled(cells)) <= 2 and any(map(_is_word, _filled(cells)[:1]))


def _is_summary(cells: Cells) -> bool:
    """SUM is also a ticker, but then its row has a date."""
    dated = any(_DATE.match(cell.lower()) and not _NUMBER.fullmatch(cell) for cell in cells[:3])
    return any(map(_SUMMARY.fullmatch, _filled(cells)[:1])) and not dated


class _Lines:
    """The lines that are not blank. `rows` are their numbers in the file."""

    def __init__(self, source: str, texts: list[str], separator: str) -> None:
        self.source, self.separator = source, separator
        self.notes: list[str] = []
        filled = list(map(bool, map(str.lstrip, texts, repeat(f"{separator} \t\xa0\x1a"))))
        self.texts = list(compress(texts, filled))
        self.rows = np.flatnonzero(filled) + 1
        self.after_blank = np.diff(self.rows, prepend=0) > 1

    def sheet(self) -> Sheet:
        start = self._start()
        check_size(len(self.texts) - start, 1)
        headers = self._headers(start)
        body = self._body(start, headers)
        if not len(body):
            raise InputError(f"{self.source}: it has no rows of numbers")
        models = headers or [self._cells(body[0])]
        texts = [self.texts[line] for line in body.tolist()]
        self._check_widths(body, texts, len(models[0]), max(map(_extent, models)))
        sets_width = self.separator * (len(models[0]) - 1) + "-"
        frame = pl.read_csv(
            "\n".join([sets_width, *texts]).encode(),
            has_header=False,
            separator=self.separator,
            quote_char=None,
            infer_schema=False,
            truncate_ragged_lines=True,
        )
        return Sheet(self.source, frame[1:].get_columns(), self.rows[body], headers, self.notes)

    def _cells(self, line: int) -> Cells:
        return [cell.strip() for cell in self.texts[line].split(self.separator)]

    def _start(self) -> int:
        """The first line of data."""
        end = len(self.texts)
        candidates = (line for line in range(end) if _has_values(self._cells(line)))
        start = first = next(candidates, end)
        while start < end and _is_detail(self._cells(start)):
            start = next(candidates, end)
        if start == end:
            start = first
        if start + 1 < end and self._is_numbered_header(start):
            return start + 1
        # What looked like a detail is data if it touches the data.
        while start > first and _has_values(self._cells(start - 1)) and not self.after_blank[start]:
            start -= 1
        return start

    def _is_numbered_header(self, line: int) -> bool:
        """Whether the columns are named by whole numbers, as by pandas or the Tokyo exchange."""
        cells, below = self._cells(line), self._cells(line + 1)
        above = self._cells(line - 1) if line and not self.after_blank[line] else []
        if len(_filled(above)) >= max(2, _extent(below) - 1) and cells[0].lower() != "ticker":
            return False
        counting = _filled(cells) == list(map(str, range(len(cells) - (not cells[0]))))
        if counting and len(cells) > 1 and (not cells[0] or "." in "".join(below)):
            self.notes.append(f"row {self.rows[line]} was read as the header")
            return True
        labelled = any(
            _is_value(under) and (_is_word(cell) or (not cell and not _NUMBER.fullmatch(under)))
            for cell, under in zip(cells, below, strict=False)
        )
        return labelled and all(cell.isdigit() for cell in cells if _is_value(cell))

    def _headers(self, start: int) -> list[Cells]:
        """The lines just above the data that are wide enough to name its columns."""
        if start == len(self.texts):
            return []
        block, first = self._block_above(start), self._cells(start)
        width = _extent(first)
        wide = [cells for cells in block if _extent(cells) >= max(width - 1, min(width, 2))]
        if wide:
            # A row below the names may name only the dates, as yfinance's does.
            block = [cells for cells in block[block.index(wide[0]) :] if len(cells) >= width - 1]
        elif block and not self.after_blank[start]:
            # One word above rows such as 0,25 names one column. It is not a title.
            split = self.separator == "," and len(first) == 2 and first[1].isdigit()
            block = block[-1:] if split or _extent(block[-1]) > 1 else []
        else:
            block = []
        return [cells + [""] * (max(map(len, block)) - len(cells)) for cells in block]

    def _block_above(self, start: int) -> list[Cells]:
        block: list[Cells] = []
        for line in reversed(range(start)):
            # NumPy writes its header as a comment.
            self.texts[line] = re.sub(f"^#[ {UNIT_SEPARATOR}]", "", self.texts[line])
            cells = self._cells(line)
            if block and _has_values(cells) and _is_detail(cells) and cells[0].lower() != "ticker":
                break
            if not cells[0].startswith(("```", "sep=")):
                block.insert(0, cells)
            if self.after_blank[line]:
                break
        return block

    def _body(self, start: int, headers: list[Cells]) -> Integers:
        """Faulty lines are kept, so that the reader of their cells can say what is wrong."""
        # Most lines begin with a number or with a ticker and a date, and need no closer look.
        usual = re.compile(rf"-?\d|[^{self.separator}]*[{self.separator}]\d\d\d\d-\d\d-").match
        kept = np.fromiter(map(bool, map(usual, self.texts)), bool) & ~self.after_blank
        kept[:start] = False
        for line in (start + np.flatnonzero(~kept[start:])).tolist():
            cells, row = self._cells(line), self.rows[line]
            if line > start and self.after_blank[line] and self._starts_table(line):
                self.notes.append(f"only the first table was read; another starts in row {row}")
                kept[line:] = False
                break
            if _is_summary(cells) or self._is_remark(line, start):
                self.notes.append(f"row {row} is not data and was left out")
            else:
                kept[line] = cells not in headers and not cells[0].startswith("```")
        return np.flatnonzero(kept)

    def _starts_table(self, first: int) -> bool:
        """Whether a header comes before the next line of values."""
        header = False
        for line in range(first, min(first + _TITLE_LINES, len(self.texts))):
            if _has_values(cells := self._cells(line)):
                return header
            header |= len(_filled(cells)) > 1
        return False

    def _is_remark(self, line: int, start: int) -> bool:
        cells = self._cells(line)
        if cells[0] == "#" or cells[0].startswith("# "):
            return True
        if _has_values(cells) or cells[0].startswith("```"):
            return False
        filled = len(_filled(cells))
        return filled < _extent(self._cells(start)) and (filled == 1 or self.after_blank[line])

    def _check_widths(self, body: Integers, texts: list[str], width: int, least: int) -> None:
        """A row with a cell too many or too few would put numbers in the wrong columns."""
        counts = np.fromiter(map(str.count, texts, repeat(self.separator)), int) + 1
        for index in np.flatnonzero((counts < least) | (counts > width)):
            line, count = body[index], counts[index]
            surplus = "".join(texts[index].split(self.separator)[width:]).strip()
            if count < least or surplus:
                hint = "; is a number split at its comma?" if surplus else ""
                raise InputError(
                    f"{self.source}, row {self.rows[line]}: it has {count} cells, "
                    f"but the table is {width} wide{hint}"
                )
