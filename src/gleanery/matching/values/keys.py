"""Normalises URLs, phones, emails, codes and dates into keys that compare equal."""

import re
from datetime import date
from typing import NamedTuple

from gleanery.core.text import ascii_digits
from gleanery.core.urls import without_anchor, without_tracking
from gleanery.core.values.dates.cells import scan_date
from gleanery.core.values.numbers import scan_number
from gleanery.matching.words import plain

_URL = re.compile(
    r"(?:https?://)?(?:www\d?\.|m\.)?((?:[\w-]+\.)+[^\W\d_]{2,}|[\d.]{7,15}(?=[:/]))"
    r"(?::\d+)?([/?#]\S*)?"
)
_FRONT_PAGE = re.compile(r"^/[a-z]{2}(?:-[a-z]{2})?(?=/|$)|/(?:index|home|default)(?:\.\w+)?/?$")
# Hosts on which only the path says whose page it is.
_PLATFORMS = re.compile(
    r"(?:^|\.)(?:facebook|fb|instagram|twitter|x|threads|bsky|tiktok|youtube|youtu|vimeo|linkedin"
    r"|pinterest|flickr|soundcloud|spotify|linktr|github|google|goo|bit|wikipedia|wikidata|artsy"
    r"|artnet|eventbrite|meetup|dice|eventim|seetickets|axs|yelp|tripadvisor|amazon|ebay|etsy|doi"
    r"|[\w-]*ticket[\w-]*(?:\.[\w-]+)?)(?:\.com?)?\.\w+$"
)
_EXTENSION = re.compile(r"(?i)\s*(?:ext\.?|x|#)\s*\d{1,5}$")
_ISO = re.compile(
    r"(\d{4})([-/]?)(\d\d)\2(\d\d)"
    r"(?:[T ](\d\d):(\d\d)(?::[\d.]+)? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?)?"
)
_FLOAT_TAIL = re.compile(r"^(\+?\d+)\.0+$")
_DOI_PREFIX = re.compile(r"^(?:https?://)?(?:dx\.)?doi(?:\.org/|: ?)")
_ZIP_PLUS_FOUR = re.compile(r"(\d{4,5})[- ]\d{4}|(\d{5})\d{4}")
_ADDRESS = re.compile(r"([^\s<>,;:@]+)@([^\s<>,;@]+)")
_YEAR = re.compile(r"(?<!\d)(?:1\d|20)\d\d(?!\d)")
_CLOCK = re.compile(r"(?i)(\d\d?)(?:[:.h](\d\d))?(?::\d\d)? ?(?:([ap])\.?m\.?|uhr)?")
_PHONE_DIGITS = 9  # enough to be one line, and too few to reach a country or trunk code
UNKNOWN = -9999


class Moment(NamedTuple):
    """As much of a date as is stated. The rest is UNKNOWN."""

    year: int = UNKNOWN
    month: int = UNKNOWN
    day: int = UNKNOWN
    minute: int = UNKNOWN
    """The minutes since local midnight."""
    instant: int = UNKNOWN
    """The time in UTC, in minutes since the year 1. Known only if a zone is given."""


def site_and_page(text: str) -> tuple[str, str] | None:
    """A URL's host, empty for a platform, and the whole of it as a key. None if it is no URL."""
    found = _URL.fullmatch(without_tracking(text.lower()))
    if not found:
        return None
    host, path = found[1], without_anchor(found[2] or "")
    if _PLATFORMS.search(host):
        path = path.rstrip("/")
        return "", host + path if path else ""
    return host, host + _FRONT_PAGE.sub("", path).rstrip("/")


def without_float_tail(text: str) -> str:
    """A spreadsheet or a data frame writes the digits 60601 as 60601.0."""
    return _FLOAT_TAIL.sub(r"\1", text) if text.endswith("0") and "." in text else text


def phone_key(text: str) -> str:
    number = _EXTENSION.sub("", without_float_tail(text)).replace("(0)", "")
    digits = re.sub(r"\D", "", ascii_digits(number))
    return digits.lstrip("0")[-_PHONE_DIGITS:] if len(set(digits)) > 1 else ""


def code_key(text: str) -> str:
    text = _DOI_PREFIX.sub("", plain(without_float_tail(text)))
    return "".join(filter(str.isalnum, text)).lstrip("0")


def postcode_key(text: str) -> str:
    """Without the four further digits of a ZIP+4, or the country of "D-10115"."""
    text = re.sub(r"^[A-Z]{1,2}-(?=\d{4,5}$)|-$", "", without_float_tail(text))
    found = _ZIP_PLUS_FOUR.fullmatch(text)
    return code_key(found[1] or found[2] if found else text)


def isbn_key(text: str) -> str:
    """The ISBN-13 of an ISBN-10, which may have lost its leading zeros."""
    key = code_key(text).removeprefix("isbn")
    if not re.fullmatch(r"\d{6,9}[\dx]", key):
        return key
    digits = [10 if digit == "x" else int(digit) for digit in key.zfill(10)]
    if sum(place * digit for place, digit in enumerate(digits, 1)) % 11:
        return key
    digits = [9, 7, 8, *digits[:9]]
    return "".join(map(str, [*digits, -(sum(digits[::2]) + 3 * sum(digits[1::2])) % 10]))


def email_key(text: str) -> str:
    """Without case, a +tag, or the dots before the @."""
    found = _ADDRESS.search(text.lower())
    if not found:
        return text.lower()
    host = found[2].rstrip(".").replace("googlemail.", "gmail.")
    return f"{found[1].partition('+')[0].replace('.', '')}@{host}"


def number_of(text: str) -> float | None:
    cell = scan_number(text)
    value = cell.value(".") if cell else None
    return None if value is None else float(value)


def year_of(text: str) -> Moment | None:
    found = _YEAR.search(text) or re.fullmatch(r"-?\d{3,4}", without_float_tail(text))
    return Moment(int(found[0])) if found and int(found[0]) else None


def clock_of(text: str) -> Moment | None:
    found = _CLOCK.fullmatch(text)
    if not found or not (found[2] or found[3]):
        return None
    hour = int(found[1]) % 12 + 12 * (found[3].lower() == "p") if found[3] else int(found[1])
    return Moment(minute=hour * 60 + int(found[2] or 0))


def moment_of(text: str, *, day_first: bool = True) -> Moment | None:
    """The date in a text. A mistyped ISO date, such as month 81, is kept to be compared."""
    found = _ISO.fullmatch(text := without_float_tail(text))
    if found:
        return _timed(int(found[1]), int(found[3]), int(found[4]), *found.groups()[4:])
    if re.fullmatch(r"\d{4}(-\d\d)?", text):
        return Moment(*map(int, text.split("-")))
    cell = scan_date(text, "en")
    if cell is None:
        return None
    readings = (cell.day_first, cell.month_first)[:: 1 if day_first or cell.dotted else -1]
    if (reading := readings[0] or readings[1]) is None:
        return None
    year, month, day = (UNKNOWN if part is None else part for part in reading)
    clock = re.match(r"T(\d\d):(\d\d)", cell.clock)
    if not clock:
        return Moment(year, month, day)
    zone = "Z" if text.endswith(("UTC", "GMT")) else None
    return _timed(year, month, day, clock[1], clock[2], zone)


def _timed(
    year: int, month: int, day: int, hour: str | None, minute: str | None, zone: str | None = None
) -> Moment:
    # Spreadsheets and databases write a bare date as midnight.
    minutes = int(hour or 0) * 60 + int(minute or 0)
    if not zone or not (year > 0 and 1 <= month <= 12 and day > 0):
        return Moment(year, month, day, minutes or UNKNOWN)
    digits = re.sub(r"\D", "", zone).ljust(4, "0")
    offset = (int(digits[:2]) * 60 + int(digits[2:])) * (-1 if zone[0] == "-" else 1)
    days = date(year, month, 1).toordinal() + day
    return Moment(year, month, day, minutes or UNKNOWN, days * 1440 + minutes - offset)
