"""Splits separated text into rows, such that a stray quote swallows none.

A cell that starts with a quote runs to the next quote, over line ends too. That is right for an
address on three lines, and wrong for `"Best in show` with `18"` some rows below it.
"""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice

from gleanery.files.reading.sheet import UnreadableError

NO_SEPARATOR = "\uffff"
"""It is not a character, so that no text is split at it."""

_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+")
_SAMPLE_ROWS = 200
_SAMPLE_LENGTH = 500_000


def lines_of(text: str) -> Iterator[str]:
    """With their ends. A `StringIO` would copy the text at four bytes a character."""
    return (line[0] for line in _LINE.finditer(text))


def plain_rows(text: str, separator: str, *, strict: bool) -> Iterator[list[str]]:
    """The rows as RFC 4180 has them."""
    padded = _is_padded(text, separator)
    return csv.reader(lines_of(text), delimiter=separator, strict=strict, skipinitialspace=padded)


def _is_padded(text: str, separator: str) -> bool:
    mark = re.escape(separator)
    return re.search(f'{mark} +"[^"]*"(?:{mark}|\r|\n)', text) is not None


class Rows:
    """The rows of a text. Once they have been read, `warnings` tells of doubtful quotes."""

    def __init__(self, text: str, separator: str) -> None:
        self._text, self._separator = text, separator
        self._padded = _is_padded(text, separator)
        sample = islice(plain_rows(text[:_SAMPLE_LENGTH], separator, strict=False), _SAMPLE_ROWS)
        widths = Counter(len(row) for row in sample if len(row) > 1)
        self._width = max(widths, key=widths.__getitem__, default=1)
        mark = re.escape(separator)
        self._cell = re.compile(rf'{mark}(?:"((?:[^"]|"")*+)"(?={mark}|$)|([^{mark}]*))')
        self._is_spaced = f"{separator} " in next(lines_of(text), "")
        self._doubts: dict[str, str] = {}

    @property
    def warnings(self) -> list[str]:
        return list(self._doubts.values())

    def __iter__(self) -> Iterator[list[str]]:
        if '"' not in self._text:
            return plain_rows(self._text, self._separator, strict=True)
        return self._rows()

    def _rows(self) -> Iterator[list[str]]:
        ahead = lines_of(self._text)
        returned: deque[str] = deque()
        taken: list[str] = []

        def lines() -> Iterator[str]:
            while line := returned.popleft() if returned else next(ahead, ""):
                taken.append(line)
                yield line

        def start() -> Iterator[list[str]]:
            return csv.reader(
                lines(), delimiter=self._separator, strict=True, skipinitialspace=self._padded
            )

        reader, number = start(), 0
        while True:
            number += 1
            taken.clear()
            try:
                row = next(reader, None)
            except csv.Error as error:
                if not self._is_whole_row(taken):
                    raise UnreadableError(
                        f'row {number:,} opens a quote (") that does not close at the end of its '
                        'cell. Close it, and write a quote within a cell as "".'
                    ) from error
            else:
                if row is None:
                    return
                if not self._has_swallowed(row, taken, number):
                    yield row
                    continue
            if self._separator not in ("\t", NO_SEPARATOR):  # many programs quote nothing in these
                kept = f'Row {number:,} has a stray quote ("), which was kept as text.'
                self._doubts.setdefault("stray", kept)
            yield self._split(taken[0])
            returned.extendleft(reversed(taken[1:]))
            reader = start()

    def _split(self, line: str) -> list[str]:
        """One line's cells. A quote that does not close within its cell is text."""
        line = line.rstrip("\r\n")
        if line.count(self._separator) + 1 == self._width and self._separator == "\t":
            return line.split("\t")
        cells = self._cell.finditer(self._separator + line)
        return [cell[2] if cell[1] is None else cell[1].replace('""', '"') for cell in cells]

    def _fits(self, line: str) -> bool:
        return len(self._split(line)) == self._width

    def _is_whole_row(self, lines: list[str]) -> bool:
        """Whether the first line is a row by itself, though its quote does not close."""
        if self._separator in ("\t", NO_SEPARATOR):
            return True
        may_be_cut_off = len(lines) == 1 and lines[0].count('"') % 2 and lines[0][-1] not in "\r\n"
        return not may_be_cut_off and all(map(self._fits, filter(str.strip, lines[:2])))

    def _has_swallowed(self, row: list[str], lines: list[str], number: int) -> bool:
        """Whether a quoted cell holds what are cells and rows of the table."""
        mark = self._separator
        if len(lines) == 1:
            return mark == "\t" and len(row) < self._width and self._fits(lines[0])
        filled = [line for line in lines if line.strip()]
        held = "".join(cell for cell in row if "\n" in cell or "\r" in cell)
        if self._width > 1:
            is_prose = mark != "\t" and held.count(f"{mark} ") == held.count(mark)
            if mark not in held or (is_prose and not self._is_spaced):
                return False
            fitting = sum(map(self._fits, filled))
            if fitting < max(2, 0.6 * len(filled)):
                return False
            opens_early = mark in held.splitlines()[0]
            is_plain = mark == "\t" or len(row) != self._width or opens_early or len(filled) > 2
            if is_plain and (fitting == len(filled) or fitting > 3):
                return True
        self._doubts.setdefault(
            "lines",
            f'Row {number:,} has a cell in quotes (") over {len(lines):,} lines, which was read as '
            "one cell. If they are rows, take out the quote that opens it.",
        )
        return False
