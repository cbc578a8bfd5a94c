"""Tells a row of units under the header, such as `kg, mm, (USD)`, from a first record."""

import re
from collections.abc import Collection, Sequence
from functools import cache

from gleanery.core.text import clean, fold
from gleanery.core.word_lists import load_toml, words_in
from gleanery.files.readers.sheet import Cell, Sheet, as_text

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


def find_units_rows(sheet: Sheet, known: Collection[int] = ()) -> set[int]:
    """The indexes of the rows of units: the first row if it is one, and its repeats.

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
