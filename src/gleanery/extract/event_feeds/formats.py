"""Tells an iCalendar file by its first bytes or its scheme, without importing its reader."""

import re

_CALENDAR_START = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)*\s*BEGIN:VCALENDAR", re.I)
WEBCAL = re.compile(r"\s*webcals?://", re.I)
_FOLD = re.compile(rb"\r?\n[ \t]")


def is_calendar(body: bytes) -> bool:
    return _CALENDAR_START.match(body[:512].replace(b"\0", b"")) is not None


def without_webcal(url: str) -> str:
    """A typed `webcal:` address with no scheme, which is then supplied as for any other."""
    return WEBCAL.sub("", url, count=1) if WEBCAL.match(url) else url


def unfold(body: bytes) -> bytes:
    """Join a calendar's folded lines before it is decoded, since a fold may split a character."""
    return _FOLD.sub(b"", body) if is_calendar(body) and b"\0" not in body[:512] else body
