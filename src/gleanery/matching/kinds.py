"""Infers what a column holds from its values, with its header as a hint."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from statistics import mean

from gleanery.matching import keys
from gleanery.matching.blanks import ZERO
from gleanery.matching.columns import Column, ColumnKind, sample_of
from gleanery.matching.headers import hints
from gleanery.matching.spelling import GIVEN_NAMES
from gleanery.matching.words import PARTICLES, salience, words_of

_STREET = re.compile(
    r"(?i)\d.*\b(?:st|street|ave|avenue|rd|road|blvd|lane|ln|drive|dr|way|rue|via|calle)\b"
    r"|(?:stra(?:ss|ß)e|str\.|weg|straat) \d"
)


def infer_kind(column: Column) -> ColumnKind:
    # Zeros may stand for no value in a column of any kind.
    sample = [value for value in column.sample if not ZERO.fullmatch(value)] or column.sample
    hinted = column.hints
    is_amount = bool(hinted & {"price", "amount", "measure", "volatile"})

    def mostly(test: Callable[[str], object], share: float = 0.7) -> bool:
        return sum(bool(test(value)) for value in sample) >= share * len(sample)

    if mostly(re.compile(r"[^\s@]+@[^\s@]+\.\w+").fullmatch):
        return "email"
    if mostly(keys.site_and_page):
        return "url"
    if not is_amount and mostly(
        lambda value: len(re.sub(r"\d{4}", "", value, count=1)) <= 3 and _is_year(value)
    ):
        return "code" if "code" in hinted else "year"
    if not hinted & {"phone", "code"} and mostly(_is_date):
        return "date"
    if mostly(lambda value: re.search(r"(?i)[:mh]", value) and keys.clock_of(value)):
        return "clock"
    if "code" not in hinted and mostly(lambda value: _is_phone(value, "phone" in hinted), 0.6):
        return "phone"
    if mostly(str.isdecimal) and ("code" in hinted or (not is_amount and _are_serials(sample))):
        return "code"
    if "code" not in hinted and mostly(_is_quantity):
        return "number"
    if mostly(_is_code, 0.5 if "code" in hinted else 0.8) and "label" not in hinted:
        return "code"
    if ("address" in hinted and "area" not in hinted) or mostly(_STREET.search, 0.5):
        return "address"
    length = mean(value.count(" ") + 1 for value in sample)
    return "long_text" if length > 24 or "prose" in hinted else "text"


def are_people(names: Sequence[str]) -> bool:
    """Whether many have a common given name, and hardly any is called a gallery or a company."""
    sample = [words_of(name) for name in sample_of(names)]
    given = sum(len(words) <= 4 and not GIVEN_NAMES.isdisjoint(words) for words in sample)
    firms = sum(any(salience(w) < 1 and w not in PARTICLES for w in words) for words in sample)
    return given >= 0.15 * len(sample) and firms <= 0.05 * len(sample)


def numbers_rows(header: str, values: Sequence[str], sources: int) -> bool:
    """Whether a column is only the rows' own numbers or ids, perhaps anew in each source."""
    tally = Counter(values)
    unique = len(tally) == len(values)
    if unique and "id" in hints(header):
        return True
    parts = [re.fullmatch(r"(\D{0,12})(\d{1,12})", value) for value in tally]
    if not all(parts) or len(tally) < 2:
        return False
    prefixes = {part[1] for part in parts if part}
    numbers = {int(part[2]) for part in parts if part}
    if len(prefixes) > sources or max(numbers) - min(numbers) >= 1.5 * len(numbers):
        return False
    if min(numbers) <= 1:
        return max(tally.values()) <= max(sources, 4 * ("id" in hints(header)))
    return unique and not all(map(_is_year, tally)) and len(tally) >= 4


def _is_year(value: str) -> bool:
    moment = keys.year_of(value)
    return moment is not None and 1000 <= moment.year < 2100


def _is_date(value: str) -> bool:
    moment = keys.moment_of(value) if len(value) <= 48 else None
    if moment is None or re.fullmatch(r"\d+[.,]\d+", value):
        return False
    if value.isdecimal():
        return 1500 <= moment.year < 2100 and moment.month <= 12 and moment.day <= 31
    return len(re.findall(r"[^\W\d_]{3,}", value)) <= 3


def _is_phone(value: str, hinted: bool) -> bool:
    digits = sum(map(str.isdecimal, value))
    if hinted:
        return digits >= 6
    shaped = re.fullmatch(r"\+\d+|[+(]?\d+(?:[ ()./-]+\d+){2,}|0\d+[ /-]\d+", value)
    return bool(shaped) and 9 <= digits <= 15


def _are_serials(sample: Sequence[str]) -> bool:
    """Digits of one length name a thing. Amounts vary in length."""
    length, number = Counter(map(len, sample)).most_common(1)[0]
    return length >= 4 and number >= 0.9 * len(sample)


def _is_quantity(value: str) -> bool:
    shaped = re.fullmatch(r"(?:[^\w\s]{1,2} ?|[A-Z]{3} )?[\d.,' ]+ ?\D{0,4}", value)
    return bool(shaped) and keys.number_of(value) is not None


def _is_code(value: str) -> bool:
    return (
        len(value) <= 40
        and any(map(str.isdecimal, value))
        and (" " not in value or (value.count(" ") == 1 and not re.search(r"[^\W\d]{4}", value)))
    )
