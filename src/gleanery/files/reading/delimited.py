"""CSV, TSV and their like."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_SHEET_MEGABYTES
from gleanery.core.text import folded
from gleanery.files.reading.layout import laid_out
from gleanery.files.reading.sheet import Cell, ReadOptions, Sheet, UnreadableError, check_size

_NONE = "\uffff"  # not a character, so that no text is split at it
_NAMED = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " ", "none": _NONE}
_USUAL = "\t;|,"
DECLARED_SEPARATOR = re.compile(r'"?sep=([^\r\n])"?[,;\t]*(?:\r\n?|\n)', re.I)
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+")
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
    sheet = laid_out(_grid(text, separator), options)
    sheet.separator = None if separator == _NONE else separator
    return sheet


def lines_of(text: str) -> Iterator[str]:
    """With their ends. A `StringIO` would copy the text at four bytes a character."""
    return (line[0] for line in _LINE.finditer(text))


def _checked(given: str) -> str:
    separator = _NAMED.get(given.lower(), given)
    if len(separator) != 1 or separator in '"\r\n':
        raise UsageError(f"The separator is one character, tab, space or none, not {given!r}.")
    return separator


def _rows(text: str, separator: str, *, strict: bool, quotes: bool = True) -> Iterator[list[str]]:
    is_padded = re.search(f'{re.escape(separator)} +"[^"]*"(?:{re.escape(separator)}|\r|\n)', text)
    return csv.reader(
        lines_of(text),
        delimiter=separator,
        strict=strict,
        skipinitialspace=bool(is_padded),
        quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
    )


def _grid(text: str, separator: str, *, quotes: bool = True) -> list[list[Cell]]:
    grid: list[list[Cell]] = []
    width = 0
    try:
        for row in _rows(text, separator, strict=True, quotes=quotes):
            grid.append([*row])
            if len(row) > width or not len(grid) % 500:
                width = max(width, len(row))
                check_size(len(grid), width)
    except csv.Error as error:
        if quotes and separator in ("\t", _NONE):  # many programs quote nothing in these
            return _grid(text, separator, quotes=False)
        raise UnreadableError(
            f'row {len(grid) + 1:,} opens a quote (") that does not close at the end of its cell. '
            'Close it, and write a quote within a cell as "".'
        ) from error
    check_size(len(grid), width)
    return grid


def _separator(sample: str, options: ReadOptions) -> str:
    """The one that splits the most rows into the same number of cells."""
    skipped = max((options.header_row or 1) - 1, 0)
    parsed = {
        mark: list(islice(_rows(sample, mark, strict=False), skipped, skipped + _SAMPLE_ROWS))
        for mark in _USUAL
        if mark in sample
    }
    fits = {mark: _fit(rows, options) for mark, rows in parsed.items()}
    best = max(fits.values(), default=(0, 0))
    if not best[0]:
        return _NONE
    tied = [mark for mark in fits if fits[mark] == best]
    tied = [mark for mark in tied if _is_well_quoted(sample, mark)] or tied
    if len(tied) > 1 and tied[0] != "\t":
        raise UnreadableError(
            f"both {tied[0]!r} and {tied[1]!r} could separate its columns. Choose with --separator."
        )
    if tied == [","] and options.header_row is None and _may_be_one_column(parsed[","]):
        if folded(parsed[","][0][0]) in options.expected:
            return _NONE
        raise UnreadableError(
            "its first row has no comma and others have. If it is one column, add --separator "
            "none. If the first row is a title, name the --header-row."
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
        return bool(list(islice(_rows(sample, separator, strict=True), _SAMPLE_ROWS)))
    return False


def _may_be_one_column(rows: list[list[str]]) -> bool:
    """A list of names such as `Varga, Ines` looks like a title above two columns."""
    is_prose = all(cell.startswith(" ") for row in rows for cell in row[1:])
    return is_prose and len(rows[0]) == 1 and bool(rows[1])
