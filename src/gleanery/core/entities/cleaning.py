"""Validates a field's value and converts it to its stored form, with one parser for each kind."""

import math
import re
from collections.abc import Mapping
from datetime import date, datetime
from typing import Any

from gleanery.core.entities.found import Values
from gleanery.core.entities.status import read_status
from gleanery.core.entities.types import EntityField, EntityType, Kind
from gleanery.core.errors import UsageError
from gleanery.core.records import utc_now
from gleanery.core.text import ascii_digits, clean, storable
from gleanery.core.urls import is_web, resolve
from gleanery.core.values.columns import read_number
from gleanery.core.values.context import Context, Culture
from gleanery.core.values.currencies import SHORT_MINOR_UNITS
from gleanery.core.values.dates.calendars import BUDDHIST_LEAD, BUDDHIST_YEARS, to_gregorian
from gleanery.core.values.dates.cells import scan_date
from gleanery.core.values.numbers import scan_number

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


def clean_values(entity_type: EntityType, given: Mapping[str, object]) -> Values:
    """The values in the type's order, without the empty ones."""
    values = {}
    for name, value in given.items():
        try:
            values[name] = clean_value(entity_type.field(name), value)
        except UnfitValueError as error:
            raise UnfitValueError(f"{name}: {error}") from error
    return {name: values[name] for name in entity_type.fields if values.get(name) is not None}


def clean_value(field: EntityField, value: object) -> Any:
    """The value as it is stored, or None if it is empty."""
    given = value if isinstance(value, list | tuple) else [value]
    cleaned_parts = (_clean_single(field.kind, part) for part in given)
    parts = list(dict.fromkeys(part for part in cleaned_parts if part is not None))
    if len(parts) > 1 and not field.multiple:
        raise UnfitValueError(f"{_quote(value)} is several values, and the field takes one.")
    if not parts:
        return None
    return parts if field.multiple else parts[0]


def _clean_single(kind: Kind, value: object) -> str | int | float | None:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, dict | list | tuple):
        raise UnfitValueError(f"{_quote(value)} is not a plain value.")
    if kind == "number" and type(value) in (int, float) and value not in (math.inf, -math.inf):
        assert isinstance(value, int | float)
        return value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = value.isoformat() if isinstance(value, date) else str(value)
    text = storable(text).strip() if kind == "long_text" else clean(text)
    return _PARSERS.get(kind, str)(text) if text else None


def _parse_url(text: str) -> str:
    typed = f"https://{text}" if _HOST_FIRST.fullmatch(text) else text
    url = resolve(typed, typed)
    if url is None or not is_web(url):
        raise UnfitValueError(f"{_quote(text)} is not an http or https URL.")
    return url


def _parse_email(text: str) -> str:
    address = re.sub(r"(?i)^mailto:([^?]*).*", r"\1", text)
    if not _EMAIL.fullmatch(address):
        raise UnfitValueError(f"{_quote(text)} is not an email address.")
    return address


def _parse_code(text: str) -> str:
    if _ROUNDED.fullmatch(text):
        raise UnfitValueError(f"{_quote(text)} has lost its digits to a spreadsheet's rounding.")
    return text


def _parse_phone(text: str) -> str:
    if sum(character.isdigit() for character in text) < 4:
        raise UnfitValueError(f"{_quote(text)} is not a phone number.")
    return re.sub(r"(?i)^tel:/*\s*", "", _parse_code(text))


def _parse_number(text: str) -> int | float:
    if _PLAIN_NUMBER.fullmatch(text):
        plain = float(text.replace(",", "."))
        return int(plain) if plain.is_integer() and abs(plain) < 1e15 else plain
    number = scan_number(text)
    value = number and number.value(".")
    if number is None or number.sign in SHORT_MINOR_UNITS or not isinstance(value, int | float):
        has_digits = any(map(str.isdigit, text))
        why = ", or has a word or a sign that is not understood" if has_digits else ""
        raise UnfitValueError(f"{_quote(text)} is not a number{why}.")
    if number.sign and (price := read_number(text, Context(Culture(), utc_now()))) is not None:
        return price
    if number.with_comma not in (None, value) and ("," in text or number.sign):
        raise UnfitValueError(f"{_quote(text)} can be read two ways. Write it as 1234 or 1.234.")
    return value


def _parse_year(text: str) -> int:
    text = re.sub(r"^([12])[,. '’](\d{3})$", r"\1\2", text)  # formatted as a number
    text = ascii_digits(text)
    gregorian = text if text.isdigit() else to_gregorian(text.lower(), "en") or ""
    years = re.findall(r"(?<!\d)\d{4}(?!\d)", gregorian) or re.findall(r"^-?\d{3,4}$", text)
    if len(years) != 1:
        raise UnfitValueError(f"{_quote(text)} is not a year.")
    _refuse_buddhist_year(int(years[0]), text)
    return int(years[0])


def _refuse_buddhist_year(year: int, text: str) -> None:
    if year in BUDDHIST_YEARS:
        raise UnfitValueError(
            f"{_quote(text)} seems to have a Buddhist year. Write that as {year - BUDDHIST_LEAD}."
        )


def _parse_date(text: str) -> str:
    """ISO 8601, no more precise than the text: a year, a month, a day, or a time with its zone."""
    text = re.sub(r"^([12]\d{3})(\d\d)(\d\d)$", r"\1-\2-\3", text)
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?", text):  # Excel has two ways of counting days
        raise UnfitValueError(f"{_quote(text)} is a number. Give its cell a date's format.")
    if not _ISO.fullmatch(text):
        cell = scan_date(text, "en")
        if cell is None and (year := re.search(r"\b\d{4}\b", text)):
            _refuse_buddhist_year(int(year[0]), text)
        if cell is None or cell.yearless or cell.ago:
            raise UnfitValueError(f"{_quote(text)} is not a date such as 2026-03-31T19:30.")
        if cell.ambiguous and not cell.dotted:
            raise UnfitValueError(f"{_quote(text)} can be read two ways. Write it as 2026-03-31.")
        text = cell.iso("dmy" if cell.day_first else "mdy", utc_now()) or text
    parts = _ISO.fullmatch(text)
    if parts:
        _refuse_buddhist_year(int(text[:4]), text)
    if parts and not parts["day"]:
        return text
    try:
        moment = datetime.fromisoformat(text.replace(" Z", "Z"))
    except ValueError as error:
        raise UnfitValueError(f"{_quote(text)} is not a real date.") from error
    has_clock = parts and parts["clock"]
    return moment.isoformat(timespec="seconds") if has_clock else moment.date().isoformat()


def _parse_event_status(text: str) -> str:
    if (status := read_status(text)) is None:
        raise UnfitValueError(f"{_quote(text)} is not scheduled, cancelled or postponed.")
    return status


def _quote(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:77]}..."


_PARSERS: dict[Kind, Any] = {
    "url": _parse_url,
    "email": _parse_email,
    "phone": _parse_phone,
    "code": _parse_code,
    "number": _parse_number,
    "year": _parse_year,
    "date": _parse_date,
    "event_status": _parse_event_status,
}
