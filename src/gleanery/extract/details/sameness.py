"""Whether two wordings state the same fact."""

import re
from datetime import UTC, datetime
from functools import lru_cache

from gleanery.core.values.context import Culture
from gleanery.core.values.dates.cells import scan_date
from gleanery.core.values.numbers import scan_number
from gleanery.extract.details.facts import as_text
from gleanery.extract.listing.plan import Cell

# Only to compare dates by; a leap year, so that every day without a year exists.
_SOME_DAY = datetime(2000, 6, 15, tzinfo=UTC)
_CUT_LENGTH = 30


def covers(whole: Cell, part: Cell, language: str) -> bool:
    """Whether `whole` says all that `part` does. A text covers its own opening, cut short."""
    a, b = as_text(whole), as_text(part)
    if a == b:
        return True
    days, other_days = _days(a, language), _days(b, language)
    if days and other_days:
        return any(_day_covers(day, other) for day in days for other in other_days)
    number, other = scan_number(a, Culture(language)), scan_number(b, Culture(language))
    if number and other:
        units = number.unit == other.unit or not (number.unit and other.unit)
        return units and bool(({*number[:2]} & {*other[:2]}) - {None})
    bare, other_bare = letters(a), letters(b)
    is_cut = len(other_bare) >= _CUT_LENGTH or b.endswith(("…", "..."))
    if "://" in b or not other_bare:
        return False
    return bare == other_bare or (is_cut and bare.startswith(other_bare))


def is_distinctive(value: Cell) -> bool:
    """Whether two fields are unlikely to share this value by chance, as they do `1` or `yes`."""
    return len(letters(as_text(value))) > 3


def letters(text: str) -> str:
    """The letters and digits of the text's opening."""
    return words(text).replace(" ", "")


def words(text: str) -> str:
    """The text's opening, less its case and punctuation."""
    return _words(text[:2000])


@lru_cache(maxsize=2048)
def _words(text: str) -> str:
    return re.sub(r"[\W_]+", " ", text.casefold()).strip()


def _days(text: str, language: str) -> set[str]:
    """Each reading of a date, to the minute and less its zone. An unknown year is left out."""
    day = scan_date(text, language)
    if day is None or day.ago:
        return set()
    readings = filter(None, (day.iso("dmy", _SOME_DAY), day.iso("mdy", _SOME_DAY)))
    return {iso[4 * day.yearless : 16].removesuffix("T00:00") for iso in readings}


def _day_covers(whole: str, part: str) -> bool:
    return whole.startswith(part) or (part[0] == "-" and whole[4:].startswith(part))
