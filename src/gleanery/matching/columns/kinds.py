"""Infers what a column holds from its values, with its header as a hint."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import mean

from gleanery.matching.columns.column import Column, ColumnKind, sample_of
from gleanery.matching.columns.headers import hints
from gleanery.matching.values import keys
from gleanery.matching.values.amounts import is_duration, is_measure
from gleanery.matching.values.cells import ZERO
from gleanery.matching.values.dates import DAY_NUMBER, SHORT_YEAR
from gleanery.matching.values.person_names import GIVEN_NAMES
from gleanery.matching.words import (
    FORMALITIES,
    LEGAL_FORMS,
    PARTICLES,
    SORTS,
    VALUE_WORDS,
    salience,
    words_of,
)

_AMOUNTS = frozenset(("price", "amount", "measure", "volatile"))
_BESIDE_NAMES = PARTICLES | (FORMALITIES - LEGAL_FORMS)
_DIGIT = re.compile(r"\d")
_DOI = re.compile(r"^(?:doi: ?)?10\.\d{4,9}/")
_EMAIL = re.compile(r"[^\s@/]@[^\s@]+\.\w")
_STREET = re.compile(
    r"(?i)\d.*\b(?:st|street|ave|avenue|rd|road|blvd|boulevard|lane|ln|drive|dr|way|court|ct|close"
    r"|crescent|terrace|hwy|highway|pkwy|rue|chemin|via|calle)\b"
    r"|(?:stra(?:ss|ß)e|str\.?|weg|platz|allee|gasse|straat|laan|plein|gracht) \d"
    r"|\w (?:street|road|avenue|boulevard|lane|drive|ave|rd|blvd)\.?$|(?:stra(?:ss|ß)e|straat)$"
    r"|^(?:via|viale|piazza|corso|calle|c/|avenida|avda|av|plaza|paseo|rua|praça|rue)\b"
)


def infer_kind(column: Column) -> ColumnKind:
    # Zeros and nines may stand for no value in a column of any kind.
    values = [v for v in column.sample if not ZERO.fullmatch(v) and "9999" not in v]
    cells = [(keys.without_float_tail(value),) for value in values or column.sample]
    sample = Column(column.name, "text", "detail", cells)
    if sample.share(_EMAIL.search) >= (0.4 if "email" in column.hints else 0.7):
        if sample.share(lambda value: value.count(" ") <= 4) >= 0.7:
            return "email"
    if sample.share(_DOI.search) >= 0.7:
        return "code"
    is_named = "label" in column.hints and "domain" not in column.name.lower()
    enough_urls = 0.9 if is_named else 0.7
    if sample.share(keys.site_and_page) >= (0.4 if "url" in column.hints else enough_urls):
        return "url"
    return (
        _headed_kind(sample)
        or _kind_of_time(sample)
        or _kind_of_figures(sample)
        or _worded_kind(sample)
    )


def _headed_kind(sample: Column) -> ColumnKind | None:
    """Digits alone cannot show whether they are a postcode, a phone, a year or an amount."""
    hinted = sample.hints
    has_digits = sample.share(_DIGIT.search) >= 0.5
    is_short = sample.share(lambda value: len(value) <= 12) >= 0.7
    if hinted & {"postcode", "house"} and has_digits and is_short and not hinted & _AMOUNTS:
        return "code"
    if "phone" in hinted and sample.share(lambda value: len(_DIGIT.findall(value)) >= 6) >= 0.6:
        return "phone"
    if "article" in hinted and has_digits:
        return "code"
    if "year" in hinted and not hinted & {"age", "volatile", "price", "amount"}:
        if sample.share(lambda v: SHORT_YEAR.fullmatch(v) or (len(v) <= 7 and _is_year(v))) >= 0.7:
            return "year"
    is_dated = hinted & {"date", "life"} and not hinted & {*_AMOUNTS, "code", "postcode"}
    return "date" if is_dated and sample.share(DAY_NUMBER.fullmatch) >= 0.7 else None


def _kind_of_time(sample: Column) -> ColumnKind | None:
    hinted = sample.hints
    if not hinted & _AMOUNTS and sample.share(_is_bare_year) >= 0.7:
        return "code" if hinted & {"code", "model", "number"} and "year" not in hinted else "year"
    if "code" not in hinted and sample.share(_is_date) >= 0.7:
        return "date"
    if sample.share(is_duration) > 0:
        # A time of day has no 45th hour, and is mostly on a round minute.
        is_odd = sample.share(
            lambda v: is_duration(v) and (v[-1] not in "05" or int(v.split(":")[0]) > 24)
        )
        if "duration" in hinted or (is_odd > 0.5 and sample.share(_is_brief) > 0.7):
            return "number"
    if "duration" not in hinted and sample.share(_is_clock) >= 0.7:
        return "clock"
    return None


def _kind_of_figures(sample: Column) -> ColumnKind | None:
    hinted = sample.hints
    is_coded = bool(hinted & {"code", "model"})
    if not is_coded and not hinted & _AMOUNTS and sample.share(_is_phone) >= 0.6:
        return "phone"
    if sample.share(str.isdecimal) >= 0.7:
        if is_coded or (not hinted & _AMOUNTS and _are_serials(sample.values)):
            return "code"
    if not is_coded and sample.share(_is_quantity) >= 0.7:
        return "number"
    if sample.share(_is_code) >= (0.5 if "code" in hinted else 0.8) and "label" not in hinted:
        return "code"
    return None


def _worded_kind(sample: Column) -> ColumnKind:
    hinted = sample.hints
    is_headed = "address" in hinted and not hinted & {"area", "sort", "suffix"}
    length = mean(value.count(" ") + 1 for value in sample.values)
    is_headed_prose = "prose" in hinted and not hinted & {"area", "sex", "sort", "variant"}
    is_prose = length > 24 or is_headed_prose
    is_street = not is_prose and "label" not in hinted and sample.share(_STREET.search) >= 0.5
    if is_headed or is_street:
        return "address"
    return "long_text" if is_prose else "text"


def are_people(names: Sequence[str], least: float = 0.15) -> bool:
    """Whether at `least` this share have a common given name, and few read as a firm or a title."""
    sample = [words_of(name) for name in sample_of(names)]
    given = sum(len(words) <= 4 and not GIVEN_NAMES.isdisjoint(words) for words in sample)
    firms = sum(any(salience(w) < 1 and w not in _BESIDE_NAMES for w in words) for words in sample)
    titles = sum(
        len(words) > 6 or not VALUE_WORDS["in_titles"].isdisjoint(words) or words[-1].isdecimal()
        for words in filter(None, sample)
    )
    # Towns have one word, and orchestras or clinics all end alike.
    endings = Counter(words[-1] if len(words) > 1 else "" for words in sample if words)
    alike = max(endings.values(), default=0)
    size = len(sample)
    is_clean = firms <= 0.05 * size and titles <= 0.08 * size
    return given >= least * size and is_clean and (alike <= 3 + 0.3 * size or given >= 0.5 * size)


def are_firms(names: Sequence[str]) -> bool:
    sample = [words_of(name) for name in sample_of(names)]
    return sum(not (LEGAL_FORMS | SORTS).isdisjoint(words) for words in sample) > 0.3 * len(sample)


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


def _is_bare_year(value: str) -> bool:
    rest = re.sub(r"\d{4}", "", value, count=1)
    return len(rest) <= 3 and _is_year(value) and not is_measure(value)


def _is_clock(value: str) -> bool:
    return bool(re.search(r"(?i)[:mh]", value) and keys.clock_of(value))


def _is_brief(value: str) -> bool:
    """False for a time of ten minutes or more, as few songs last and most times of day are."""
    return bool(re.fullmatch(r"(?:00?:)?0?\d:\d\d", value)) or not is_duration(value)


def _is_date(value: str) -> bool:
    moment = keys.moment_of(value) if len(value) <= 48 else None
    if moment is None or re.fullmatch(r"\d+[.,]\d+", value):
        return False
    if value.isdecimal():
        return 1500 <= moment.year < 2100 and moment.month <= 12 and moment.day <= 31
    return len(re.findall(r"[^\W\d_]{3,}", value)) <= 3


def _is_phone(value: str) -> bool:
    digits = sum(map(str.isdecimal, value))
    if re.fullmatch(r"\d{3}-\d\d-\d{4}|(?:\d{1,3}\.){3}\d{1,3}|97[89]-[\d-]{11,13}", value):
        return False  # a social security number, an IP address or an ISBN
    shaped = re.fullmatch(r"\+\d+|[+(]?\d+(?:[ ()./-]+\d+){2,}|0\d+[ /-]\d+", value)
    return bool(shaped) and 9 <= digits <= 15


def _are_serials(sample: Sequence[str]) -> bool:
    """Whether nearly all have one length, as serial numbers do and amounts do not."""
    length, number = Counter(map(len, sample)).most_common(1)[0]
    return length >= 4 and number >= 0.9 * len(sample)


def _is_quantity(value: str) -> bool:
    shaped = re.fullmatch(r"(?:[^\w\s]{1,2} ?|[A-Z]{3} )?[\d.,' ]+ ?\D{0,4}", value)
    is_number = bool(shaped) and keys.number_of(value) is not None
    return is_number or value.isdecimal() or is_measure(value)


def _is_code(value: str) -> bool:
    is_compact = " " not in value or (value.count(" ") == 1 and not re.search(r"[^\W\d]{4}", value))
    return len(value) <= 40 and any(map(str.isdecimal, value)) and is_compact
