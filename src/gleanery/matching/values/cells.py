"""Reads cells as texts, and drops the values that stand for none: "n/a", 0000, 1900-01-01."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date
from statistics import median
from typing import Any

from gleanery.core.entities.types import EntityType
from gleanery.core.text import clean
from gleanery.matching.columns.column import Column
from gleanery.matching.values import keys
from gleanery.matching.words import VALUE_WORDS, plain

_EMBEDDED_KINDS = ("name", "person", "organisation", "text", "address", "long_text")
_MAX_EMBEDDED = 300

ZERO = re.compile(r"[^\w\s]{0,2} ?0[0.,:/ -]*(?:[^\W\d]{1,3}|[^\w\s])?")

_LONGEST = 30
_SIGNS = re.compile(r"[\W_]+")
_NINES = re.compile(r"-?9{3,}(?:[.,][09]+)?|-1(?:[.,]0+)?")
# The first days of spreadsheets' and databases' calendars, and dates typed to fill a required box.
_DEFAULT_DAYS = {
    *((year, 1, 1) for year in (1753, 1800, 1900, 1901, 1904, 1970, 2099, 2100)),
    *((1899, 12, 30), (1899, 12, 31), (1969, 12, 31), (2099, 12, 31), (1911, 11, 11)),
}
_DEFAULT_YEAR = re.compile(r"1753|1[89]00|1899|190[14]|1911|1969|1970|2099|2100|[/.]00$")
_NO_YEAR = re.compile(r"(?<![\d.:+])(?:9999|2999|000[01])(?!\d)")


def parts_of(value: object) -> list[str]:
    """A cell's values as texts, without those that stand for nothing."""
    return [text for text in texts_of(value) if not is_blank(text) and not may_be_blank(text)]


def texts_of(value: object) -> list[str]:
    """A cell's values as texts."""
    if value is None:
        return []
    if not isinstance(value, str):
        if isinstance(value, Mapping):
            is_point = "coordinates" in value or any(str(key).startswith("lat") for key in value)
            value = str(dict(value)) if is_point else list(value.values())
        if isinstance(value, set | frozenset):
            value = sorted(value, key=str)
        if isinstance(value, list | tuple):
            return [part for item in value for part in texts_of(item)]
        if isinstance(value, float) and value.is_integer():
            value = int(value)
    text = clean(value.isoformat() if isinstance(value, date) else str(value))
    return [text] if text else []


def embedding_texts(
    records: Sequence[Mapping[str, Any]], entity_type: EntityType | None = None
) -> list[str]:
    """What to embed for each record: its label, then its other words. Never empty."""
    names = None
    if entity_type:
        fields = entity_type.fields.items()
        worded = [name for name, field in fields if field.kind in _EMBEDDED_KINDS]
        names = list(dict.fromkeys([entity_type.label, *worded]))
    texts = []
    for record in records:
        parts = [part for name in names or record for part in parts_of(record.get(name))]
        texts.append(". ".join(parts)[:_MAX_EMBEDDED] or "-")
    return texts


def is_blank(text: str) -> bool:
    """Whether a text means "no value" in any column, as "n/a" does."""
    if len(text) > _LONGEST:
        return False
    text = plain(text)
    if text.isalnum():
        return text in VALUE_WORDS["blank"]
    if not text.strip("-–—?._*/ ") or text.replace(" ", "") in VALUE_WORDS["blank_sign"]:
        return True
    return _SIGNS.sub("", text) in VALUE_WORDS["blank"]


def may_be_blank(text: str) -> bool:
    return text.lower() in VALUE_WORDS["blank_or_name"]


def drop_blank_words(columns: Sequence[Column]) -> list[Column]:
    doubtful = [set(filter(may_be_blank, column.tally)) for column in columns]
    spread = Counter(word for words in doubtful for word in words)
    return [
        column.without(
            set(filter(is_blank, column.tally))
            | {word for word in words if not _is_true_value(word, column, spread[word])}
        )
        for column, words in zip(columns, doubtful, strict=True)
    ]


def _is_true_value(word: str, column: Column, columns_with_it: int) -> bool:
    """Whether a word such as NA or Null is a value here: the code of Namibia, or a surname."""
    if word == "NA" and column.share(re.compile(r"[A-Z]{2,5}").fullmatch) > 0.9:
        others = set(column.tally) - {word}
        is_coded = any(len(other) == 2 for other in others) and max(map(len, others)) <= 5
        return is_coded and (columns_with_it == 1 or "area" in column.hints)
    if columns_with_it > 1 or column.hints & {"employer", "middle", "agent"}:
        return False
    if not column.hints & {"given", "family", "label", "area"}:
        return False
    is_rare = column.tally[word] <= max(2, 0.005 * len(column.cells))
    return is_rare and (word.istitle() or (word.isupper() and column.share(str.isupper) > 0.9))


def drop_placeholders(column: Column) -> Column:
    """The column without the values that only fill a gap, such as 1900-01-01 or 000-000-0000."""
    tally = column.tally
    match column.kind:
        case "date" | "year":
            found = _default_dates(column)
        case "number":
            found = _default_numbers(column)
        case "phone":
            found = set(filter(_is_dummy_phone, tally))
        case "email":
            found = set(filter(_is_dummy_email, tally))
        case "code":
            found = {value for value in tally if _is_dummy_code(value, column)}
        case "clock" | "point":
            found = set()
        case _:
            found = {"0", "0.0"} & tally.keys() if column.share(str.isdecimal) < 0.7 else set()
    return column.without(found)


def _default_dates(column: Column) -> set[str]:
    tally = column.tally
    found = {v for v in tally if ZERO.fullmatch(v) or _NINES.fullmatch(v) or _NO_YEAR.search(v)}
    suspects = [value for value in tally if _DEFAULT_YEAR.search(value) and value not in found]
    if not suspects:
        return found
    years = {value: moment.year for value in tally if (moment := keys.year_of(value))}
    for value in suspects:
        if column.kind == "year":
            is_default = years.get(value) in (1899, 1900, 1970, 2099)
        else:
            is_default = (keys.moment_of(value) or ())[:3] in _DEFAULT_DAYS
        if is_default and _stands_out(value, years, tally):
            found.add(value)
    return found


def _stands_out(date: str, years: Mapping[str, int], tally: Counter[str]) -> bool:
    """A true date has neighbours, and is not much commoner than the commonest of them."""
    year = years.get(date, 1900)
    around = [tally[other] for other in years if 0 < abs(years[other] - year) <= 10]
    return tally[date] > 3 * max(around) if around else tally[date] > 1 or year != 1970


def _default_numbers(column: Column) -> set[str]:
    tally = column.tally
    zeros, nines = set(filter(ZERO.fullmatch, tally)), set(filter(_NINES.fullmatch, tally))
    others = [keys.number_of(v) for v in column.sample if v not in zeros and v not in nines]
    numbers = sorted(number for number in others if number is not None)
    if not numbers:
        return zeros if column.hints & {"price", "measure", "year"} else set()
    found = set()
    for value in nines:
        number = keys.number_of(value) or 0
        if numbers[0] >= 0 > number or (tally[value] > 1 and abs(number) > 5 * abs(numbers[-1])):
            found.add(value)
    # A true count of zero has ones and twos beside it.
    is_remote = len(numbers) >= 5 and numbers[0] > max(2, 0.2 * median(numbers))
    is_count = "volatile" in column.hints and "price" not in column.hints
    if column.hints & {"price", "measure", "year"} or (is_remote and not is_count):
        found |= zeros
    return found


def _is_dummy_phone(value: str) -> bool:
    digits = _SIGNS.sub("", value)
    return len(set(digits[-7:])) <= 1 or digits.endswith(("1234567890", "0123456789"))


def _is_dummy_email(value: str) -> bool:
    mailbox, at, host = value.lower().partition("@")
    words = VALUE_WORDS["blank_mailbox"]
    is_dummy = _SIGNS.sub("", mailbox).rstrip("0123456789") in words
    return bool(at) and (is_dummy or host.partition(".")[0] in ("noemail", "nomail", "none"))


def _is_dummy_code(value: str, column: Column) -> bool:
    if not value.strip("0-. "):
        return True
    digits = value.replace("-", "")
    is_lazy = (len(digits) >= 4 and not digits.strip("9")) or digits in ("123456789", "111111111")
    return is_lazy and column.tally[value] > 1
