"""Reads a column of numbers in one unit, whichever units and decimal marks its cells use."""

import re
from collections.abc import Mapping, Sequence
from math import log
from statistics import median
from typing import NamedTuple

from gleanery.core.values.context import DecimalMark
from gleanery.core.values.numbers import scan_number
from gleanery.matching.columns.column import Column
from gleanery.matching.columns.headers import header_terms
from gleanery.matching.words import plain, word_lists

_PLAIN = re.compile(r"-?\d{1,15}(?:\.\d+)?")
_TERM = re.compile(r"(\d{1,15}(?:[.,]\d+)*) ?(fl\.? ?oz|[^\W\d_]+|[\"'”’])\.? ?")
_COLONS = re.compile(r"(?:(\d{1,2}):)?(\d{1,3}):([0-5]\d)(?:\.\d+)?")
_DIMENSIONS: dict[str, dict[str, float]] = {
    dimension: {unit: worth for spellings, worth in units.items() for unit in spellings.split()}
    for dimension, units in word_lists("units.toml").items()
}


class Amount(NamedTuple):
    value: float
    step: float
    """The value of its last written digit: 0.01 for 2.55."""

    def times(self, factor: float) -> "Amount":
        return Amount(self.value * factor, self.step * factor)


def is_measure(text: str) -> bool:
    """Whether a text is a number with a known unit, such as "2.5 kg" or "1h 52min"."""
    return any(_measure(text, units, ".") for units in _DIMENSIONS.values())


def is_duration(text: str) -> bool:
    return bool(_COLONS.fullmatch(text))


def read_amounts(column: Column) -> dict[str, Amount]:
    """The amount of each of the column's values that states one."""
    mark, units = _decimal_mark(column), _units(column)
    stated: dict[str, Amount] = {}
    bare: dict[str, Amount] = {}
    timed: dict[str, Amount] = {}
    for text in column.tally:
        if found := _COLONS.fullmatch(text):
            seconds = int(found[1] or 0) * 3600 + int(found[2]) * 60 + int(found[3])
            (stated if found[1] else timed)[text] = Amount(seconds, 1)
        elif units and (amount := _measure(text, units, mark)):
            stated[text] = amount
        elif amount := _number(text, mark):
            bare[text] = amount
    # 2:05 is hours beside "125 min", and minutes beside "125 s".
    stated |= _scaled(timed, [1, 60], stated)
    headed = [units[term] for term, _ in header_terms(column.name)[-1:] if term in units]
    factors = headed or sorted(set(units.values()))
    if units is _DIMENSIONS["time"] and stated:
        # The units of time lie so far apart that each number shows its own.
        usual = _usual(stated)
        return stated | {t: a.times(_best_factor(a.value, factors, usual)) for t, a in bare.items()}
    return stated | _scaled(bare, factors, stated)


def _units(column: Column) -> Mapping[str, float]:
    """The units of the dimension that fits best: "m" is metres beside "cm", minutes beside "h"."""
    if column.share(is_duration) > 0:
        return _DIMENSIONS["time"]
    worded = [text for text in column.tally if not _PLAIN.fullmatch(text)]
    worded = sorted(worded)[:: max(1, len(worded) // 100)]
    fits = {
        name: sum(bool(_measure(text, units, ".")) for text in worded)
        for name, units in _DIMENSIONS.items()
    }
    best = max(fits, key=lambda name: (fits[name], name == "time" and "duration" in column.hints))
    is_money = bool(column.hints & {"price", "amount"})  # where "5m" is five million
    return _DIMENSIONS[best] if fits[best] and not is_money else {}


def _decimal_mark(column: Column) -> DecimalMark:
    """The mark that the unambiguous values use, by which to read one such as "1.250"."""
    cells = [cell for text in column.sample if (cell := scan_number(text))]
    lead = sum((cell.with_point is None) - (cell.with_comma is None) for cell in cells)
    return "," if lead > 0 else "."


def _number(text: str, mark: DecimalMark) -> Amount | None:
    if _PLAIN.fullmatch(text) and (mark == "." or "." not in text):
        return Amount(float(text), 10.0 ** -len(text.partition(".")[2].rstrip("0")))
    cell = scan_number(text)
    value = cell.value(mark) if cell else None
    if value is None:
        return None
    return Amount(value, 10.0 ** -len(f"{value:f}".rstrip("0").partition(".")[2]))


def _measure(text: str, units: Mapping[str, float], mark: DecimalMark) -> Amount | None:
    """One number and its unit, or the sum of several, as in "5 ft 11 in"."""
    text, at, total = plain(text), 0, None
    while at < len(text):
        term = _TERM.match(text, at)
        worth = units.get(re.sub(r"[. ]", "", term[2])) if term else None
        if not term or not worth or not (amount := _number(term[1], mark)):
            return None
        if units is _DIMENSIONS["data"] and not amount.value % 1024:
            worth /= 1.024  # 2048 GB is sold as 2 TB
        amount = amount.times(worth)
        total, at = Amount(amount.value + (total.value if total else 0), amount.step), term.end()
    return total


def _scaled(
    amounts: dict[str, Amount], factors: Sequence[float], stated: Mapping[str, Amount]
) -> dict[str, Amount]:
    """Gives amounts with no unit the one that makes them most like the `stated` amounts."""
    if not amounts or not stated or not factors:
        return amounts
    factor = _best_factor(_usual(amounts), factors, _usual(stated))
    return {text: amount.times(factor) for text, amount in amounts.items()}


def _usual(amounts: Mapping[str, Amount]) -> float:
    return median(amount.value for amount in amounts.values())


def _best_factor(value: float, factors: Sequence[float], usual: float) -> float:
    return min(factors, key=lambda factor: abs(log(max(value * factor, 1e-9) / max(usual, 1e-9))))
