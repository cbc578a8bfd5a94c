"""Reads CSV, TSV and their like.

CleverCSV detects the separator and the `csv` module parses the rows. What is added here is that a
stray quote swallows no rows. A cell that starts with a quote runs to the next one, over line ends
too. That is right for an address on three lines, and wrong for `"Best in show` with `18"` some rows
below it.
"""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice

from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_SHEET_MEGABYTES
from gleanery.core.notices import Notice
from gleanery.core.text import fold_key
from gleanery.files.readers.layout import find_table
from gleanery.files.readers.sheet import Cell, ReadOptions, Sheet, UnreadableError, check_size

DECLARED_SEPARATOR = re.compile(r'"?sep=([^\r\n])"?[,;\t]*(?:\r\n?|\n)', re.I)
NO_SEPARATOR = "\uffff"
"""A Unicode noncharacter, so that no text is split at it."""

_NAMED_SEPARATORS = {
    "tab": "\t",
    "\\t": "\t",
    "comma": ",",
    "semicolon": ";",
    "space": " ",
    "none": NO_SEPARATOR,
}
_USUAL_SEPARATORS = "\t;|,"
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+")
_SAMPLE_ROWS = 200
_SAMPLE_LENGTH = 500_000
_SNIFFED_LENGTH = 20_000
_FULL_LINE_SHARE = 0.6
"""If this share of a quoted cell's lines have the table's width, they may be rows."""


def read_delimited(text: str, options: ReadOptions) -> Sheet:
    if not text.strip(f"{_USUAL_SEPARATORS} \r\n"):
        raise UnreadableError("it is empty.")
    text = text.replace("\r\r\n", "\r\n")
    separator = _parse_separator(options.separator) if options.separator else None
    if declared := DECLARED_SEPARATOR.match(text):
        separator, text = separator or _parse_separator(declared[1]), text[declared.end() :]
    separator = separator or _detect_separator(text[:_SAMPLE_LENGTH], options)
    rows = DelimitedRows(text, separator)
    sheet = find_table(_read_grid(rows), options)
    sheet.warnings += rows.warnings.values()
    sheet.separator = None if separator == NO_SEPARATOR else separator
    return sheet


class DelimitedRows:
    """The rows of a text. Once they have been read, `warnings` tells of doubtful quotes."""

    def __init__(self, text: str, separator: str) -> None:
        self._text, self._separator = text, separator
        self._padded = _is_padded(text, separator)
        sample = islice(_read_rfc_rows(text[:_SAMPLE_LENGTH], separator), _SAMPLE_ROWS)
        widths = Counter(len(row) for row in sample if len(row) > 1)
        self._width = max(widths, key=widths.__getitem__, default=1)
        mark = re.escape(separator)
        self._cell = re.compile(rf'{mark}(?:"((?:[^"]|"")*+)"(?={mark}|$)|([^{mark}]*))')
        self._is_spaced = f"{separator} " in next(_split_lines(text), "")
        self.warnings: dict[str, str] = {}  # the first of each kind

    def __iter__(self) -> Iterator[list[str]]:
        if '"' not in self._text:
            return _read_rfc_rows(self._text, self._separator)
        return self._read_rows()

    def _read_rows(self) -> Iterator[list[str]]:
        ahead = _split_lines(self._text)
        put_back: deque[str] = deque()
        taken: list[str] = []

        def lines() -> Iterator[str]:
            while line := put_back.popleft() if put_back else next(ahead, ""):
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
                if not self._has_swallowed_rows(row, taken, number):
                    yield row
                    continue
            if self._separator not in ("\t", NO_SEPARATOR):  # many programs quote nothing in these
                kept = f'Row {number:,} has a stray quote ("), which was kept as text.'
                self.warnings.setdefault("stray", kept)
            yield self._split(taken[0])
            put_back.extendleft(reversed(taken[1:]))
            reader = start()

    def _split(self, line: str) -> list[str]:
        """One line's cells. A quote that does not close within its cell is text."""
        line = line.rstrip("\r\n")
        if line.count(self._separator) + 1 == self._width and self._separator == "\t":
            return line.split("\t")
        cells = self._cell.finditer(self._separator + line)
        return [cell[2] if cell[1] is None else cell[1].replace('""', '"') for cell in cells]

    def _has_table_width(self, line: str) -> bool:
        return len(self._split(line)) == self._width

    def _is_whole_row(self, lines: list[str]) -> bool:
        """Whether the first line is a row by itself, though its quote does not close."""
        if self._separator in ("\t", NO_SEPARATOR):
            return True
        may_be_cut_off = len(lines) == 1 and lines[0].count('"') % 2 and lines[0][-1] not in "\r\n"
        return not may_be_cut_off and all(map(self._has_table_width, filter(str.strip, lines[:2])))

    def _has_swallowed_rows(self, row: list[str], lines: list[str], number: int) -> bool:
        """Whether a quoted cell holds what are really cells and rows of the table."""
        mark = self._separator
        if len(lines) == 1:
            return mark == "\t" and len(row) < self._width and self._has_table_width(lines[0])
        if self._width > 1:
            quoted = "".join(cell for cell in row if "\n" in cell or "\r" in cell)
            filled = [line for line in lines if line.strip()]
            full = sum(map(self._has_table_width, filled)) if self._has_separators(quoted) else 0
            if full < max(2, _FULL_LINE_SHARE * len(filled)):
                return False
            opens_early = mark in quoted.splitlines()[0]
            is_evident = mark == "\t" or len(row) != self._width or opens_early or len(filled) > 2
            if is_evident and (full == len(filled) or full > 3):
                return True
        self.warnings.setdefault(
            "lines",
            f'Row {number:,} has a cell in quotes (") over {len(lines):,} lines, which was read as '
            "one cell. If they are rows, take out the quote that opens it.",
        )
        return False

    def _has_separators(self, text: str) -> bool:
        """Commas that are all followed by a space are punctuation, unless the header's are too."""
        mark = self._separator
        is_prose = mark != "\t" and text.count(f"{mark} ") == text.count(mark)
        return mark in text and (self._is_spaced or not is_prose)


def _parse_separator(given: str) -> str:
    separator = _NAMED_SEPARATORS.get(given.lower(), given)
    if len(separator) != 1 or separator in '"\r\n':
        raise UsageError(f"The separator is one character, tab, space or none, not {given!r}.")
    return separator


def _read_grid(rows: DelimitedRows) -> list[list[Cell]]:
    grid: list[list[Cell]] = []
    width = 0
    for row in rows:
        grid.append([*row])
        if len(row) > width or not len(grid) % 500:
            width = max(width, len(row))
            check_size(len(grid), width)
    check_size(len(grid), width)
    return grid


def _detect_separator(text: str, options: ReadOptions) -> str:
    from clevercsv import Detector  # slow to load

    skipped = max((options.header_row or 1) - 1, 0)
    lines = islice(_split_lines(text), skipped, skipped + _SAMPLE_ROWS)
    sample = "".join(lines)[:_SNIFFED_LENGTH].replace("\0", "")
    dialect = Detector().detect(sample, delimiters=_USUAL_SEPARATORS)
    if dialect is None and "\t" in sample:  # a tie, and text seldom holds a tab
        return "\t"
    if dialect is None or _has_rival(sample, dialect.delimiter):
        problem = "more than one character could separate its columns."
        raise UnreadableError(Notice(problem, "separator_unclear"))
    if not dialect.delimiter or _is_one_column(sample, dialect.delimiter, options):
        return NO_SEPARATOR
    return dialect.delimiter


def _has_rival(sample: str, separator: str | None) -> bool:
    """Whether the rows have one width with this separator, and the same with another."""
    widths = {mark: {len(row) for row in _read_rfc_rows(sample, mark) if row} for mark in ";|,"}
    own = widths.pop(separator or "", set())
    return len(own) == 1 and own != {1} and own in widths.values()


def _is_one_column(sample: str, separator: str, options: ReadOptions) -> bool:
    """Whether a first row without the separator is the header of one column, and not a title."""
    rows = list(_read_rfc_rows(sample, separator))
    filled = [row for row in rows if row]
    split = [row for row in filled if len(row) > 1]
    if split and split[0] is filled[0]:
        return False
    if options.header_row or len(split) < 2:
        return True
    if 2 * len(split) < len(filled) - filled.index(split[0]):  # few rows hold it
        return True
    # A list of names such as `Varga, Ines` looks like a title above two columns.
    is_prose = separator == "," and all(cell.startswith(" ") for row in split for cell in row[1:])
    if not (is_prose and rows[0] and rows[1] and options.header_row is None):
        return False
    if fold_key(rows[0][0]) in options.expected:
        return True
    problem = "its first row has no comma and others have."
    raise UnreadableError(Notice(problem, "maybe_one_column"))


def _split_lines(text: str) -> Iterator[str]:
    """With their ends. A `StringIO` would copy the text at four bytes a character."""
    return (line[0] for line in _LINE.finditer(text))


def _read_rfc_rows(text: str, separator: str) -> Iterator[list[str]]:
    """The rows as RFC 4180 has them."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_SHEET_MEGABYTES << 20))
    padded = _is_padded(text, separator)
    return csv.reader(_split_lines(text), delimiter=separator, skipinitialspace=padded)


def _is_padded(text: str, separator: str) -> bool:
    mark = re.escape(separator)
    return re.search(f'{mark} +"[^"]*"(?:{mark}|\r|\n)', text) is not None
