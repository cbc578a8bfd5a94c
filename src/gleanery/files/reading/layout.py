"""Finds the table in a grid of cells: its header, and the titles and notes around it."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, time
from typing import NamedTuple

from gleanery.core.errors import UsageError
from gleanery.core.notices import Notice
from gleanery.core.text import clean, counted, fold_key
from gleanery.files.reading.sheet import (
    Cell,
    ReadOptions,
    Sheet,
    UnreadableError,
    as_text,
    is_blank,
    quoted,
)

_SEARCHED_ROWS = 50
_MOST_NOTES_BELOW = 5
_VALUE = re.compile(
    r"(?P<year>(?:1[5-9]|20)\d\d)|(?P<date>\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?:[T ].*)?)"
    r"|(?P<number>[-+$€£]? ?\d[\d.,: ]*[%€]?)|(?P<link>https?://\S+|[^\s@]+@[^\s@]+\.\w+)"
)
_TOTALS = frozenset("total totals grandtotal sum summe gesamt totale totaal".split())


class _Line(NamedTuple):
    number: int
    cells: list[Cell]

    @property
    def filled(self) -> list[int]:
        return [place for place, cell in enumerate(self.cells) if not is_blank(cell)]

    @property
    def words(self) -> list[str]:
        return [clean(as_text(self.cells[place])) for place in self.filled]

    def kind_at(self, place: int) -> str | None:
        """None for an empty cell; else `text`, or the kind of value that it plainly is."""
        cell = self.cells[place] if place < len(self.cells) else None
        if is_blank(cell):
            return None
        found = _VALUE.fullmatch(as_text(cell).strip()[:200])
        return (
            "date" if isinstance(cell, date | time) else str(found.lastgroup) if found else "text"
        )


def laid_out(grid: list[list[Cell]], options: ReadOptions) -> Sheet:
    lines = [_Line(n, row) for n, row in enumerate(grid, 1) if not all(map(is_blank, row))]
    if not lines:
        raise UnreadableError("it is empty.")
    if options.header_row == 0:
        return _sheet(_Line(0, [None] * max(len(line.cells) for line in lines)), lines, [])
    if options.header_row is not None:
        at = next((i for i, line in enumerate(lines) if line.number == options.header_row), None)
        if at is None:
            raise UsageError(f"Row {options.header_row} holds nothing, so it is not the header.")
        return _sheet(lines[at], lines[at + 1 :], [])
    at = _header(lines[: 2 * _SEARCHED_ROWS], options.expected)
    header, below = lines[at], lines[at + 1 :]
    end = _end(header, below)
    body = [line for line in below[:end] if line.cells != header.cells]
    repeats = [line for line in below[:end] if line.cells == header.cells]
    warnings: list[str] = [
        Notice(
            f"Left out {counted(len(left), 'row')} {where}, from row {left[0].number:,}: "
            f"{quoted(left[0].words[0])}.",
            code,
            row=header.number,
        )
        for left, where, code in (
            (lines[:at], "above the header", "rows_above_header"),
            (repeats, "repeating the header", "rows_left_out"),
            (below[end:], "below the table", "rows_left_out"),
        )
        if left
    ]
    return _sheet(header, body, warnings)


def _sheet(header: _Line, body: list[_Line], warnings: list[str]) -> Sheet:
    """Rows of one length, without the columns that have neither a header nor a value."""
    length = len(header.cells)
    overlong = {line.number for line in body if len(line.cells) > length <= line.filled[-1]}
    width = max(len(line.cells) for line in (header, *body))
    for line in (header, *body):
        line.cells.extend([None] * (width - len(line.cells)))
    kept = [
        place
        for place in range(width)
        if not is_blank(header.cells[place]) or not all(is_blank(b.cells[place]) for b in body)
    ]
    rows = [line.cells if len(kept) == width else [line.cells[p] for p in kept] for line in body]
    headers = [as_text(header.cells[place]) for place in kept]
    return Sheet(headers, rows, [line.number for line in body], warnings, overlong)


def _header(lines: Sequence[_Line], expected: frozenset[str]) -> int:
    searched = range(min(len(lines), _SEARCHED_ROWS))
    at = next((i for i in searched if not _is_note(lines[i], lines[i + 1 :])), 0)
    known = [len(expected.intersection(map(fold_key, lines[i].words))) for i in searched]
    if max(known) > max(known[at], 1):
        return known.index(max(known))
    header, below = lines[at], lines[at + 1 :]
    if not known[at] and _is_data(header, below):
        raise UnreadableError(
            Notice(f"row {header.number} looks like data, not a header.", "header_unclear")
        )
    if not known[at] and below and all(line.filled[-1] >= len(header.cells) for line in below):
        raise UnreadableError(
            Notice(
                f"row {header.number} has fewer cells than every row below it.", "header_unclear"
            )
        )
    return at


def _is_note(line: _Line, below: Sequence[_Line]) -> bool:
    """A title or note says less than the header that comes after it."""
    filled = line.filled
    fuller = (i for i, other in enumerate(below) if len(other.filled) > len(filled))
    at = next(fuller, None)
    is_marked = line.words[0].startswith(("# ", "//")) or line.words[0].endswith(":")
    is_apart = bool(below) and below[0].number > line.number + 1
    if at is None:  # as above a table of one column
        is_lone = len(filled) == 1 and len(below) > 1 and below[1].number == below[0].number + 1
        is_comment = line.words[0].startswith("# ") and len(line.words[0].split()) > 3
        return is_comment or (is_lone and is_apart and " " in line.words[0])
    header, body = below[at], below[at + 1 :]
    full_rows = sum(len(other.filled) > len(filled) for other in body)
    if _is_data(header, body) or (at > 0 and full_rows * 2 <= max(at, len(body))):
        return False
    beyond = [place for place in header.filled if place not in filled]
    heads_values = any(
        header.kind_at(place) == "text" and _usual_kind(body, place) not in ("text", None)
        for place in beyond
    )
    has_values = any(line.kind_at(place) != "text" for place in filled)
    is_short = len(filled) * 2 <= len(header.filled) and header.filled[-1] > filled[-1]
    is_aside = is_apart or (at > 0 and len(filled) < 3)
    return is_short or (full_rows > 0 and (is_marked or is_aside or heads_values or has_values))


def _usual_kind(lines: Sequence[_Line], place: int) -> str | None:
    kinds = Counter(filter(None, (line.kind_at(place) for line in lines)))
    return kinds.most_common(1)[0][0] if kinds else None


def _is_data(line: _Line, below: Sequence[_Line]) -> bool:
    """Whether it has numbers, dates or links just where the rows below have them."""
    kinds = [(line.kind_at(place), _usual_kind(below, place)) for place in line.filled]
    alike = [own == usual for own, usual in kinds if usual not in ("text", None)]
    return sum(alike) * 2 > len(alike)


def _end(header: _Line, body: Sequence[_Line]) -> int:
    """Where the rows end, before any notes that stand apart and any row of totals."""
    end = len(body)
    if len(header.filled) < 2:
        return end
    first = end
    while first > max(1, end - _MOST_NOTES_BELOW) and len(body[first - 1].filled) == 1:
        first -= 1
    if first < end and body[first].number > body[first - 1].number + 1:
        if all(len(line.filled) > 1 for line in body[:first]):
            end = first
    if end > 2:
        last = body[end - 1]
        sums = [last.kind_at(place) in ("number", "year") for place in last.filled[1:]]
        end -= bool(sums) and all(sums) and fold_key(last.words[0]) in _TOTALS
    return end
