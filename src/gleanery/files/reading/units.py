"""Tells a row of units under the header, such as `kg, mm, (USD)`, from a first record."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files

from gleanery.core.text import caseless, clean
from gleanery.core.values.words import load_words
from gleanery.files.reading.sheet import Cell, as_text, is_blank

_SAMPLE = 200
_LONGEST = 30
_BRACKETED = re.compile(r"[(\[{（【](.*)[)\]}）】]")
_JOINTS = re.compile(r"[\s/·*×^_.:()#-]+")
_POWER = re.compile(r"(?<=\D)[−-]?[1-3]$")
_QUANTITY = re.compile(r"\W{0,3}(?:[A-Z]{1,3}\W{0,2} |[A-Z]{1,2}\$)?\W?\d")
_PREFIXES = ("", *"pnμumcdhkgt")


def find_units_rows(rows: Sequence[Sequence[Cell]], suspects: Iterable[int] = ()) -> set[int]:
    """The places of the rows of units: the first row or any of `suspects`, and their repeats."""
    found: set[int] = set()
    for place in {0, *suspects} if len(rows) > 1 else ():
        row = rows[place]
        around = rows[max(min(place, len(rows) - _SAMPLE), 0) :][:_SAMPLE]
        if _is_units(row, [other for other in around if other != row]):
            found |= {n for n, other in enumerate(rows) if other == row}
    return found


def _is_units(row: Sequence[Cell], records: Sequence[Sequence[Cell]]) -> bool:
    """Units stand above quantities, and nothing in the row could be a value of its column."""
    units, unknown = [], 0
    for place, cell in enumerate(row):
        text = clean(as_text(cell))
        bracketed = _BRACKETED.fullmatch(text)
        inner = caseless(bracketed[1].strip() if bracketed else text)
        if not inner or inner in _words("placeholders"):
            continue
        values = [as_text(other[place]) for other in records if not is_blank(other[place])]
        if text in values or len(text) > _LONGEST:
            return False
        is_unit = _is_unit(inner) or inner in _words("types")
        if values and sum(bool(_QUANTITY.match(v)) for v in values) >= 0.7 * len(values):
            if is_unit:
                units.append(text)
            elif _QUANTITY.match(inner) and not bracketed:
                return False
            else:
                unknown += 1
        elif inner.strip("#:") not in _words("labels") | _words("types"):
            if not (bracketed or (is_unit and not values)):
                return False
    # A lone capital is as likely a size or a grade.
    is_lone_capital = len(units) == 1 and len(units[0]) == 1 and units[0].isupper()
    return len(units) >= max(unknown, 1) and not is_lone_capital


def _is_unit(text: str) -> bool:
    """Also one that is put together, such as `m/s²`, `1000 EUR` or `in kg`."""
    text = re.sub(r"(?<=\D)['’]?000s?$", "", text)
    parts = [_POWER.sub("", part) for part in _JOINTS.split(text) if part]
    named = [part for part in parts if not re.fullmatch(r"[−-]?[1-3]|'?10*|'?000s?", part)]
    is_amount = bool(re.match(r"(?!1000|1/|000)\d", text))
    return bool(named) and not is_amount and all(part in _units() for part in named)


@cache
def _units() -> frozenset[str]:
    currencies = load_words("currencies")
    signs = [sign for signs in currencies["signs"].values() for sign in signs]
    money = map(caseless, [*currencies["codes"].split(), *signs, *"$¥£€"])
    prefixed = [prefix + symbol for prefix in _PREFIXES for symbol in _words("prefixed")]
    return (
        frozenset([*money, *prefixed]) | _words("symbols") | _words("names") | _words("date_parts")
    )


@cache
def _words(name: str) -> frozenset[str]:
    found = tomllib.loads(files(__package__).joinpath("units.toml").read_text("utf-8"))[name]
    return frozenset(
        caseless(found if isinstance(found, str) else " ".join(found.values())).split()
    )
