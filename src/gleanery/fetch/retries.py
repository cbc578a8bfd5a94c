"""Which answers are failures, which of those are worth another try, and after how long."""

from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus

from gleanery.core.errors import FetchError
from gleanery.core.limits import MAX_RETRY_AFTER_SECONDS
from gleanery.core.records import utc_now
from gleanery.fetch.http import TransientError

_TRANSIENT = frozenset((408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524))
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


def failure_of(url: str, status: int, headers: Mapping[str, str]) -> FetchError | None:
    if status < 400:
        return None
    reason = f"HTTP {status} {_PHRASES.get(status, '')}".strip()
    if status not in _TRANSIENT:
        return FetchError(url, reason, status=status)
    wait = _retry_after(headers.get("retry-after", "").strip())
    if wait is not None and wait > MAX_RETRY_AFTER_SECONDS:
        asked = f"the site asks for a wait of {wait:,.0f} s, and the limit is"
        return FetchError(url, f"{reason}; {asked} {MAX_RETRY_AFTER_SECONDS} s", status=status)
    error = TransientError(url, reason, status=status)
    error.retry_after = wait
    return error


def http_date(value: str) -> datetime | None:
    """None for a header that is absent or garbled, which HTTP says to ignore."""
    try:
        moment = parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC)


def _retry_after(value: str) -> float | None:
    if value.isdecimal():
        return float(value)
    moment = http_date(value)
    return max(0.0, (moment - utc_now()).total_seconds()) if moment else None
