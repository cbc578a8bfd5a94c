"""CSV, TSV and their like."""

import csv
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_SHEET_MEGABYTES
from gleanery.core.notices import Notice
from gleanery.core.text import fold_key
from gleanery.files.reading.layout import laid_out
from gleanery.files.reading.quoting import NO_SEPARATOR, Rows, plain_rows
from gleanery.files.reading.sheet import Cell, ReadOptions, Sheet, UnreadableError, check_size

_NAMED = {
    "tab": "\t",
    "\\t": "\t",
    "comma": ",",
    "semicolon": ";",
    "space": " ",
    "none": NO_SEPARATOR,
}
_USUAL = "\t;|,"
DECLARED_SEPARATOR = re.compile(r'"?sep=([^\r\n])"?[,;\t]*(?:\r\n?|\n)', re.I)
_SAMPLE_ROWS = 200
_SAMPLE_LENGTH = 500_000


def read_delimited(text: str, options: ReadOptions) -> Sheet:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_SHEET_MEGABYTES << 20))
    if not text.strip(f"{_USUAL} \r\n"):
        raise UnreadableError("it is empty.")
    text = text.replace("\r\r\n", "\r\n")
    separator = _checked(options.separator) if options.separator else None
    if declared := DECLARED_SEPARATOR.match(text):
        separator, text = separator or _checked(declared[1]), text[declared.end() :]
    separator = separator or _separator(text[:_SAMPLE_LENGTH], options)
    rows = Rows(text, separator)
    sheet = laid_out(_grid(rows), options)
    sheet.warnings += rows.warnings
    sheet.separator = None if separator == NO_SEPARATOR else separator
    return sheet


def _checked(given: str) -> str:
    separator = _NAMED.get(given.lower(), given)
    if len(separator) != 1 or separator in '"\r\n':
        raise UsageError(f"The separator is one character, tab, space or none, not {given!r}.")
    return separator


def _grid(rows: Rows) -> list[list[Cell]]:
    grid: list[list[Cell]] = []
    width = 0
    for row in rows:
        grid.append([*row])
        if len(row) > width or not len(grid) % 500:
            width = max(width, len(row))
            check_size(len(grid), width)
    check_size(len(grid), width)
    return grid


def _separator(sample: str, options: ReadOptions) -> str:
    """The one that splits the most rows into the same number of cells."""
    skipped = max((options.header_row or 1) - 1, 0)
    parsed = {
        mark: list(islice(plain_rows(sample, mark, strict=False), skipped, skipped + _SAMPLE_ROWS))
        for mark in _USUAL
        if mark in sample
    }
    fits = {mark: _fit(rows, options) for mark, rows in parsed.items()}
    best = max(fits.values(), default=(0, 0))
    if not best[0]:
        return NO_SEPARATOR
    tied = [mark for mark in fits if fits[mark] == best]
    tied = [mark for mark in tied if _is_well_quoted(sample, mark)] or tied
    if len(tied) > 1 and tied[0] != "\t":
        problem = f"both {tied[0]!r} and {tied[1]!r} could separate its columns."
        raise UnreadableError(Notice(problem, "separator_unclear"))
    if tied == [","] and options.header_row is None and _may_be_one_column(parsed[","]):
        if fold_key(parsed[","][0][0]) in options.expected:
            return NO_SEPARATOR
        raise UnreadableError(
            Notice("its first row has no comma and others have.", "maybe_one_column")
        )
    return tied[0]


def _fit(rows: list[list[str]], options: ReadOptions) -> tuple[int, int]:
    """How many rows speak for a separator, and the number of columns that it gives."""
    widths = [len(row) for row in rows if row]
    split = [width for width in widths if width > 1]
    if not split or (options.header_row and widths[0] == 1):
        return 0, 0
    if widths[0] == 1 and len(split) < max(2, (len(widths) - widths.index(split[0])) / 2):
        return 0, 0
    width, count = Counter(split).most_common(1)[0]
    return count + len(split), width


def _is_well_quoted(sample: str, separator: str) -> bool:
    with suppress(csv.Error):
        return bool(list(islice(plain_rows(sample, separator, strict=True), _SAMPLE_ROWS)))
    return False


def _may_be_one_column(rows: list[list[str]]) -> bool:
    """A list of names such as `Varga, Ines` looks like a title above two columns."""
    is_prose = all(cell.startswith(" ") for row in rows for cell in row[1:])
    return is_prose and len(rows[0]) == 1 and bool(rows[1])
