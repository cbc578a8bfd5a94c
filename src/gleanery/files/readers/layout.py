"""Finds the table in a grid of cells: its header, any row of units, and the notes around it."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import date, time
from functools import cache
from typing import NamedTuple

from gleanery.core.errors import UsageError
from gleanery.core.notices import Notice
from gleanery.core.text import clean, counted, fold, fold_key
from gleanery.core.word_lists import load_toml, words_in
from gleanery.files.readers.sheet import (
    Cell,
    ReadOptions,
    Sheet,
    UnreadableError,
    as_text,
    is_blank,
    quote_cell,
)

_SEARCHED_ROWS = 50
_MAX_NOTES_BELOW = 5
_VALUE = re.compile(
    r"(?P<year>(?:1[5-9]|20)\d\d)|(?P<date>\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?:[T ].*)?)"
    r"|(?P<number>[-+$€£]? ?\d[\d.,: ]*[%€]?)|(?P<link>https?://\S+|[^\s@]+@[^\s@]+\.\w+)"
)
_SAMPLE_ROWS = 200
_QUANTITY_SHARE = 0.7
_BRACKETED = re.compile(r"[(\[{（【](.*)[)\]}）】]")
_UNIT_SEPARATORS = re.compile(r"[\s/·*×^_.:()#-]+")
_POWER = re.compile(r"(?<=\D)[−-]?[1-3]$")
_QUANTITY = re.compile(r"\W{0,3}(?:[A-Z]{1,3}\W{0,2} |[A-Z]{1,2}\$)?\W?\d")
# As likely a size or a grade, or short for "not stated" or "not measured".
_CAPITAL = re.compile(r"[A-Z]")
_AMBIGUOUS = re.compile(r"(?i)n?[a-z]")
_PREFIXES = ("", *"pnμumcdhkgt")


class _Line(NamedTuple):
    """A row of the grid that is not blank, with its number from 1."""

    number: int
    cells: list[Cell]

    @property
    def filled(self) -> list[int]:
        return [index for index, cell in enumerate(self.cells) if not is_blank(cell)]

    @property
    def words(self) -> list[str]:
        return [clean(as_text(self.cells[index])) for index in self.filled]

    def kind_at(self, index: int) -> str | None:
        """None for an empty cell; else `text`, or the kind of value that it plainly is."""
        cell = self.cells[index] if index < len(self.cells) else None
        if is_blank(cell):
            return None
        if isinstance(cell, date | time):
            return "date"
        found = _VALUE.fullmatch(as_text(cell).strip()[:200])
        return found.lastgroup if found else "text"


def find_table(grid: list[list[Cell]], options: ReadOptions) -> Sheet:
    lines = [_Line(n, row) for n, row in enumerate(grid, 1) if not all(map(is_blank, row))]
    if not lines:
        raise UnreadableError("it is empty.")
    if options.header_row == 0:
        return _build_sheet(_Line(0, [None] * max(len(line.cells) for line in lines)), lines)
    if options.header_row is not None:
        at = next((i for i, line in enumerate(lines) if line.number == options.header_row), None)
        if at is None:
            raise UsageError(f"Row {options.header_row} holds nothing, so it is not the header.")
        return _build_sheet(lines[at], lines[at + 1 :])
    at = _find_header(lines[: 2 * _SEARCHED_ROWS], options.expected)
    header, below = lines[at], lines[at + 1 :]
    end = _find_end(header, below)
    body = [line for line in below[:end] if line.cells != header.cells]
    repeats = [line for line in below[:end] if line.cells == header.cells]
    sheet = _build_sheet(header, body)
    for left, where, code in (
        (lines[:at], "above the header", "rows_above_header"),
        (repeats, "repeating the header", "rows_left_out"),
        (below[end:], "below the table", "rows_left_out"),
    ):
        if left:
            first = f"from row {left[0].number:,}: {quote_cell(left[0].words[0])}"
            message = f"Left out {counted(len(left), 'row')} {where}, {first}."
            sheet.warnings.append(Notice(message, code, row=header.number))
    return sheet


def find_units_rows(sheet: Sheet, known: Collection[int] = ()) -> set[int]:
    """The indexes of the rows such as `kg, mm, (USD)`: the first row if it is one, and its repeats.

    `known` are rows that were found to hold units before, and need only still have one.
    """
    rows, found = sheet.rows, set[int]()
    if len(rows) < 2:
        return found
    for index in {0, *known}:
        row = rows[index]
        around = rows[max(min(index, len(rows) - _SAMPLE_ROWS), 0) :][:_SAMPLE_ROWS]
        records = [other for other in around if other != row]
        is_still_known = index in known and any(map(_holds_unit, row))
        if is_still_known or _is_units_row(row, sheet.headers, records):
            found |= {n for n, other in enumerate(rows) if other == row}
    return found


def _build_sheet(header: _Line, body: list[_Line]) -> Sheet:
    """Rows of one length, without the columns that have neither a header nor a value."""
    length = len(header.cells)
    overlong = {line.number for line in body if len(line.cells) > length <= line.filled[-1]}
    width = max(len(line.cells) for line in (header, *body))
    for line in (header, *body):
        line.cells.extend([None] * (width - len(line.cells)))
    kept = [
        index
        for index in range(width)
        if not is_blank(header.cells[index]) or not all(is_blank(b.cells[index]) for b in body)
    ]
    rows = [line.cells if len(kept) == width else [line.cells[n] for n in kept] for line in body]
    headers = [as_text(header.cells[index]) for index in kept]
    return Sheet(headers, rows, [line.number for line in body], overlong=overlong)


def _find_header(lines: Sequence[_Line], expected: frozenset[str]) -> int:
    searched = range(min(len(lines), _SEARCHED_ROWS))
    at = next((i for i in searched if not _is_note(lines[i], lines[i + 1 :])), 0)
    known = [len(expected.intersection(map(fold_key, lines[i].words))) for i in searched]
    if max(known) > max(known[at], 1):
        return known.index(max(known))
    header, below = lines[at], lines[at + 1 :]
    if not known[at] and _is_data(header, below):
        problem = "looks like data, not a header"
    elif not known[at] and below and all(line.filled[-1] >= len(header.cells) for line in below):
        problem = "has fewer cells than every row below it"
    else:
        return at
    raise UnreadableError(Notice(f"row {header.number} {problem}.", "header_unclear"))


def _is_note(line: _Line, below: Sequence[_Line]) -> bool:
    """Whether the line is a title or note, which has fewer cells than the header after it."""
    filled = line.filled
    is_apart = bool(below) and below[0].number > line.number + 1
    at = next((i for i, other in enumerate(below) if len(other.filled) > len(filled)), None)
    if at is None:
        return _is_note_above_one_column(line, below, is_apart)
    header, body = below[at], below[at + 1 :]
    full_rows = sum(len(other.filled) > len(filled) for other in body)
    if _is_data(header, body) or (at > 0 and full_rows * 2 <= max(at, len(body))):
        return False
    is_short = len(filled) * 2 <= len(header.filled) and header.filled[-1] > filled[-1]
    is_aside = is_apart or (at > 0 and len(filled) < 3)
    return is_short or (full_rows > 0 and (is_aside or _is_worse_header(line, header, body)))


def _is_note_above_one_column(line: _Line, below: Sequence[_Line], is_apart: bool) -> bool:
    first = line.words[0]
    is_lone = len(line.filled) == 1 and len(below) > 1 and below[1].number == below[0].number + 1
    is_comment = first.startswith("# ") and len(first.split()) > 3
    return is_comment or (is_lone and is_apart and " " in first)


def _is_worse_header(line: _Line, header: _Line, body: Sequence[_Line]) -> bool:
    """The line is marked as a remark or holds values, or only `header` names a column of values."""
    if line.words[0].startswith(("# ", "//")) or line.words[0].endswith(":"):
        return True
    filled = line.filled
    return any(line.kind_at(index) != "text" for index in filled) or any(
        header.kind_at(index) == "text" and _usual_kind(body, index) not in ("text", None)
        for index in header.filled
        if index not in filled
    )


def _usual_kind(lines: Sequence[_Line], index: int) -> str | None:
    kinds = Counter(filter(None, (line.kind_at(index) for line in lines)))
    return kinds.most_common(1)[0][0] if kinds else None


def _is_data(line: _Line, below: Sequence[_Line]) -> bool:
    """Whether it has numbers, dates or links just where the rows below have them."""
    kinds = [(line.kind_at(index), _usual_kind(below, index)) for index in line.filled]
    alike = [own == usual for own, usual in kinds if usual not in ("text", None)]
    return sum(alike) * 2 > len(alike)


def _find_end(header: _Line, body: Sequence[_Line]) -> int:
    """Where the rows end, before any notes that stand apart and any row of totals."""
    end = len(body)
    if len(header.filled) < 2:
        return end
    first = end
    while first > max(1, end - _MAX_NOTES_BELOW) and len(body[first - 1].filled) == 1:
        first -= 1
    if first < end and body[first].number > body[first - 1].number + 1:
        if all(len(line.filled) > 1 for line in body[:first]):
            end = first
    if end > 2:
        last = body[end - 1]
        sums = [last.kind_at(index) in ("number", "year") for index in last.filled[1:]]
        if sums and all(sums) and fold_key(last.words[0]) in _words("totals"):
            end -= 1
    return end


def _is_units_row(row: list[Cell], headers: list[str], records: Sequence[list[Cell]]) -> bool:
    """Units stand above quantities, and the row has no quantity of its own."""
    units, unknown, has_words = set(), 0, False
    for index, cell in enumerate(row):
        text = clean(as_text(cell))
        bracketed = _BRACKETED.fullmatch(text)
        inner = fold(bracketed[1].strip() if bracketed else text)
        # A header that is merged over two rows fills both.
        if _is_empty(inner) or text == clean(headers[index]) or inner.startswith("unnamed: "):
            continue
        values = _column_texts(records, index)
        is_unit = _is_unit(inner) or inner in _words("types")
        if text in values or (_QUANTITY.match(text) and not is_unit):
            return False
        if _are_quantities(values):
            if is_unit:
                units.add(text)
            else:
                unknown += 1
        elif inner.strip("#:") not in _words("labels") | _words("types"):
            has_words |= not (bracketed or (is_unit and not values))
    if has_words:  # they could be a record's name, so the units must leave no doubt
        return not unknown and sum(not _AMBIGUOUS.fullmatch(unit) for unit in units) >= 2
    return len(units) >= max(unknown, 1) and not all(map(_CAPITAL.fullmatch, units))


def _column_texts(records: Sequence[list[Cell]], index: int) -> list[str]:
    texts = (clean(as_text(record[index])) for record in records)
    return [text for text in texts if not _is_empty(text)]


def _are_quantities(texts: list[str]) -> bool:
    count = sum(bool(_QUANTITY.match(text)) for text in texts)
    return count > 0 and count >= _QUANTITY_SHARE * len(texts)


def _holds_unit(cell: Cell) -> bool:
    return _is_unit(fold(as_text(cell)).strip("[]{} "))


def _is_empty(text: str) -> bool:
    return not text or text.lower() in _words("placeholders")


def _is_unit(text: str) -> bool:
    """Compound units count too, such as `m/s²`, `1000 EUR` or `in kg`."""
    text = re.sub(r"(?<=\D)['’]?000s?$", "", text)
    parts = [_POWER.sub("", part) for part in _UNIT_SEPARATORS.split(text) if part]
    named = [part for part in parts if not re.fullmatch(r"[−-]?[1-3]|'?10*|'?000s?", part)]
    is_amount = bool(re.match(r"(?!1000|1/|000)\d", text))
    return bool(named) and not is_amount and all(part in _units() for part in named)


@cache
def _units() -> frozenset[str]:
    currencies = load_toml("gleanery.core.values", "currencies.toml")
    signs = [sign for signs in currencies["signs"].values() for sign in signs]
    money = map(fold, [*currencies["codes"].split(), *signs, *"$¥£€"])
    prefixed = [prefix + symbol for prefix in _PREFIXES for symbol in _words("prefixed")]
    listed = _words("symbols") | _words("names") | _words("date_parts")
    return listed.union(money, prefixed)


@cache
def _words(name: str) -> frozenset[str]:
    return frozenset(map(fold, words_in(load_toml(__package__, "words.toml")[name])))
