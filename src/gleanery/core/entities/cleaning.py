"""Brings a value to the one form in which its kind is stored."""

import math
import re
from collections.abc import Mapping
from datetime import date, datetime
from typing import Any

from gleanery.core.entities.found import Values
from gleanery.core.entities.status import read_status
from gleanery.core.entities.types import EntityType, Field, Kind
from gleanery.core.errors import UsageError
from gleanery.core.records import utc_now
from gleanery.core.text import clean, storable
from gleanery.core.urls import is_web, resolve
from gleanery.core.values.calendars import BUDDHIST_LEAD, BUDDHIST_YEARS, to_gregorian
from gleanery.core.values.columns import read_number
from gleanery.core.values.context import Context, Culture
from gleanery.core.values.currencies import SHORT_MINOR_UNITS
from gleanery.core.values.dates import scan_date
from gleanery.core.values.numbers import scan_number
from gleanery.core.values.words import ascii_digits

_ISO = re.compile(
    r"\d{4}(?:-(?:0[1-9]|1[0-2]))?|(?P<day>\d{4}-\d\d-\d\d)"
    r"(?:[T ](?P<clock>\d\d:\d\d)(?P<seconds>:\d\d)?(?:\.\d+)? ?(?P<zone>Z|[+-]\d\d(?::?\d\d)?)?)?"
)
_HOST_FIRST = re.compile(r"[^\s/:@]+\.[^\W\d_]{2,}(?::\d+)?(?:[/?#].*)?")
_PLAIN_NUMBER = re.compile(r"[-+]?(?:\d{1,15}|\d{1,17}(?:[.,]\d+)?[eE][-+]?\d\d?)")
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")
_EMAIL = re.compile(r"[^\s@]+@[^\s@]+\.[^\s@.]+")


class UnfitValueError(UsageError):
    """A value is not of its field's kind. The message starts with the value."""


def cleaned_values(entity_type: EntityType, given: Mapping[str, object]) -> Values:
    """The values in the type's order, without the empty ones."""
    values = {}
    for name, value in given.items():
        try:
            values[name] = cleaned(entity_type.field(name), value)
        except UnfitValueError as error:
            raise UnfitValueError(f"{name}: {error}") from error
    return {name: values[name] for name in entity_type.fields if values.get(name) is not None}


def cleaned(field: Field, value: object) -> Any:
    """The value as it is stored, or None if it is empty."""
    given = value if isinstance(value, list | tuple) else [value]
    parts = list(dict.fromkeys(p for v in given if (p := _one(field.kind, v)) is not None))
    if len(parts) > 1 and not field.multiple:
        raise UnfitValueError(f"{_shown(value)} is several values, and the field takes one.")
    return None if not parts else parts if field.multiple else parts[0]


def _one(kind: Kind, value: object) -> str | int | float | None:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, dict | list | tuple):
        raise UnfitValueError(f"{_shown(value)} is not a plain value.")
    if kind == "number" and type(value) in (int, float) and value not in (math.inf, -math.inf):
        assert isinstance(value, int | float)
        return value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = value.isoformat() if isinstance(value, date) else str(value)
    text = storable(text).strip() if kind == "long_text" else clean(text)
    return _READERS.get(kind, str)(text) if text else None


def _url(text: str) -> str:
    typed = f"https://{text}" if _HOST_FIRST.fullmatch(text) else text
    url = resolve(typed, typed)
    if url is None or not is_web(url):
        raise UnfitValueError(f"{_shown(text)} is not an http or https URL.")
    return url


def _email(text: str) -> str:
    address = re.sub(r"(?i)^mailto:([^?]*).*", r"\1", text)
    if not _EMAIL.fullmatch(address):
        raise UnfitValueError(f"{_shown(text)} is not an email address.")
    return address


def _code(text: str) -> str:
    if _ROUNDED.fullmatch(text):
        raise UnfitValueError(f"{_shown(text)} has lost its digits to a spreadsheet's rounding.")
    return text


def _phone(text: str) -> str:
    if sum(character.isdigit() for character in text) < 4:
        raise UnfitValueError(f"{_shown(text)} is not a phone number.")
    return re.sub(r"(?i)^tel:/*\s*", "", _code(text))


def _number(text: str) -> int | float:
    if _PLAIN_NUMBER.fullmatch(text):
        plain = float(text.replace(",", "."))
        return int(plain) if plain.is_integer() and abs(plain) < 1e15 else plain
    number = scan_number(text)
    value = number and number.value(".")
    if number is None or number.sign in SHORT_MINOR_UNITS or not isinstance(value, int | float):
        why = ", or has a word or a sign that is not understood" * any(map(str.isdigit, text))
        raise UnfitValueError(f"{_shown(text)} is not a number{why}.")
    if number.sign and (price := read_number(text, Context(Culture(), utc_now()))) is not None:
        return price
    if number.with_comma not in (None, value) and ("," in text or number.sign):
        raise UnfitValueError(f"{_shown(text)} can be read two ways. Write it as 1234 or 1.234.")
    return value


def _year(text: str) -> int:
    text = re.sub(r"^([12])[,. '’](\d{3})$", r"\1\2", text)  # formatted as a number
    text = ascii_digits(text)
    gregorian = text if text.isdigit() else to_gregorian(text.lower(), "en") or ""
    years = re.findall(r"(?<!\d)\d{4}(?!\d)", gregorian) or re.findall(r"^-?\d{3,4}$", text)
    if len(years) != 1:
        raise UnfitValueError(f"{_shown(text)} is not a year.")
    _refuse_buddhist_year(int(years[0]), text)
    return int(years[0])


def _refuse_buddhist_year(year: int, text: str) -> None:
    if year in BUDDHIST_YEARS:
        raise UnfitValueError(
            f"{_shown(text)} seems to have a Buddhist year. Write that as {year - BUDDHIST_LEAD}."
        )


def _date(text: str) -> str:
    """ISO 8601, no more precise than the text: a year, a month, a day, or a time with its zone."""
    text = re.sub(r"^([12]\d{3})(\d\d)(\d\d)$", r"\1-\2-\3", text)
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?", text):  # Excel has two ways of counting days
        raise UnfitValueError(f"{_shown(text)} is a number. Give its cell a date's format.")
    if not _ISO.fullmatch(text):
        cell = scan_date(text, "en")
        if cell is None and (year := re.search(r"\b\d{4}\b", text)):
            _refuse_buddhist_year(int(year[0]), text)
        if cell is None or cell.yearless or cell.ago:
            raise UnfitValueError(f"{_shown(text)} is not a date such as 2026-03-31T19:30.")
        if cell.ambiguous and not cell.dotted:
            raise UnfitValueError(f"{_shown(text)} can be read two ways. Write it as 2026-03-31.")
        text = cell.iso("dmy" if cell.day_first else "mdy", utc_now()) or text
    parts = _ISO.fullmatch(text)
    if parts:
        _refuse_buddhist_year(int(text[:4]), text)
    if parts and not parts["day"]:
        return text
    try:
        moment = datetime.fromisoformat(text.replace(" Z", "Z"))
    except ValueError as error:
        raise UnfitValueError(f"{_shown(text)} is not a real date.") from error
    has_clock = parts and parts["clock"]
    return moment.isoformat(timespec="seconds") if has_clock else moment.date().isoformat()


def _event_status(text: str) -> str:
    if (status := read_status(text)) is None:
        raise UnfitValueError(f"{_shown(text)} is not scheduled, cancelled or postponed.")
    return status


def _shown(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:77]}..."


_READERS: dict[Kind, Any] = {
    "url": _url,
    "email": _email,
    "phone": _phone,
    "code": _code,
    "number": _number,
    "year": _year,
    "date": _date,
    "event_status": _event_status,
}
