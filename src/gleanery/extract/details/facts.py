"""A value that a page states under a name, and whether two wordings state the same value."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

from gleanery.core.text import label_key
from gleanery.core.values.context import Culture
from gleanery.core.values.dates.cells import scan_date
from gleanery.core.values.numbers import scan_number
from gleanery.extract.listing.plan import Cell

MAX_VALUES = 50
_MAX_NAME_WORDS = 5
# Only to compare dates by; a leap year, so that every day without a year exists.
_SOME_DAY = datetime(2000, 6, 15, tzinfo=UTC)
_CUT_LENGTH = 30


class Fact(NamedTuple):
    source: str
    """`KIND:KEY`, such as `json-ld:offers.price` or `label:weight`. It holds across pages."""
    name: str
    value: Cell
    is_url: bool = False
    trusted: bool = True
    """Whether one page is enough to take it for a field. Others must recur."""
    keep_if_constant: bool = False
    """Whether it is about the item even if every page says the same, as a brand may be."""
    block: int | None = None
    """Equal for the labelled values of one table or list."""


def source_kind(source: str) -> str:
    return source.partition(":")[0]


def as_text(value: Cell) -> str:
    return value if isinstance(value, str) else ", ".join(value)


def to_cell(texts: list[str]) -> Cell:
    """The distinct texts: one alone as itself, and none as the empty string."""
    distinct = list(dict.fromkeys(filter(None, texts)))[:MAX_VALUES]
    return distinct if len(distinct) > 1 else "".join(distinct)


def field_name(label: str) -> str:
    return "_".join(label_key(label).split()[:_MAX_NAME_WORDS])


def covers(whole: Cell, part: Cell, language: str) -> bool:
    """Whether `whole` says all that `part` does. A text covers its own opening, cut short."""
    a, b = as_text(whole), as_text(part)
    if a == b:
        return True
    days, other_days = _date_readings(a, language), _date_readings(b, language)
    if days and other_days:
        return any(_date_covers(day, other) for day in days for other in other_days)
    number, other = scan_number(a, Culture(language)), scan_number(b, Culture(language))
    if number and other:
        units = number.unit == other.unit or not (number.unit and other.unit)
        return units and bool(({*number[:2]} & {*other[:2]}) - {None})
    bare, other_bare = _letters(a), _letters(b)
    is_cut = len(other_bare) >= _CUT_LENGTH or b.endswith(("…", "..."))
    if "://" in b or not other_bare:
        return False
    return bare == other_bare or (is_cut and bare.startswith(other_bare))


def is_distinctive(value: Cell) -> bool:
    """Whether two fields are unlikely to share this value by chance, as they do `1` or `yes`."""
    return len(_letters(as_text(value))) > 3


def can_identify(values: Sequence[Cell]) -> bool:
    """Whether two columns that agree on these values must be the same field."""
    return any(map(is_distinctive, values)) or len(set(map(as_text, values))) > 2


def agreement(wholes: Sequence[Cell], parts: Sequence[Cell], language: str) -> float:
    """Of the pages that have both, the share on which the first says all that the second does."""
    both = [(whole, part) for whole, part in zip(wholes, parts, strict=True) if whole and part]
    return sum(covers(*pair, language) for pair in both) / len(both) if both else 0


def fills_same_pages(values: Sequence[Cell], others: Sequence[Cell]) -> bool:
    """Whether `values` has a value on every page on which `others` has."""
    return all(value or not other for value, other in zip(values, others, strict=True))


def _letters(text: str) -> str:
    """The letters and digits of the text's opening."""
    return opening_words(text).replace(" ", "")


def opening_words(text: str) -> str:
    """The text's opening, less its case and punctuation."""
    return _words(text[:2000])


@lru_cache(maxsize=2048)
def _words(text: str) -> str:
    return re.sub(r"[\W_]+", " ", text.casefold()).strip()


def _date_readings(text: str, language: str) -> set[str]:
    """Each reading of a date, to the minute and less its zone. An unknown year is left out."""
    day = scan_date(text, language)
    if day is None or day.ago:
        return set()
    readings = filter(None, (day.iso("dmy", _SOME_DAY), day.iso("mdy", _SOME_DAY)))
    start = len("2000") if day.yearless else 0
    return {iso[start:16].removesuffix("T00:00") for iso in readings}


def _date_covers(whole: str, part: str) -> bool:
    return whole.startswith(part) or (part[0] == "-" and whole[4:].startswith(part))
