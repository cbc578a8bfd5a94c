"""Which answers are failures, which of those are worth another try, and after how long."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from http import HTTPStatus

from gleanery.core.errors import FetchError
from gleanery.core.limits import MAX_PAUSE_DAYS, MAX_RETRY_AFTER_SECONDS
from gleanery.core.records import utc_now
from gleanery.core.urls import origin
from gleanery.fetch.http import TransientError

_TRANSIENT = frozenset((408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524))
_PHRASES = {status.value: status.phrase for status in HTTPStatus}
_SECONDS = re.compile(r"(\d+(?:\.\d*)?)\s*(?:,|$)")  # a proxy may have joined two headers


class HostPausedError(FetchError):
    """The host's Retry-After is too long to wait out. Nothing is asked of it until that is over."""

    def __init__(self, url: str, seconds: float, status: int | None = None) -> None:
        """`status` is that of the answer that asked for the pause, if this request got it."""
        until = utc_now() + timedelta(seconds=seconds)
        reason = (
            f"{_describe(status) + '; ' if status else ''}{origin(url).host} has asked for no "
            f"requests until {until:%Y-%m-%d %H:%M:%S} UTC (Retry-After)"
        )
        super().__init__(url, reason, status=status or HTTPStatus.TOO_MANY_REQUESTS.value)
        self.seconds = seconds


def failure_of(url: str, status: int, headers: Mapping[str, str]) -> FetchError | None:
    if status < 400:
        return None
    reason = _describe(status)
    if status not in _TRANSIENT:
        return FetchError(url, reason, status=status)
    wait = _retry_after(headers)
    if wait is not None and wait > MAX_RETRY_AFTER_SECONDS:
        return HostPausedError(url, min(wait, MAX_PAUSE_DAYS * 24 * 3600), status)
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


def _describe(status: int) -> str:
    return f"HTTP {status} {_PHRASES.get(status, '')}".strip()


def _retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("retry-after", "").strip().partition("\n")[0]
    if seconds := _SECONDS.match(value):
        return float(seconds[1])
    moment = http_date(value)
    now = http_date(headers.get("date", "")) or utc_now()  # the site's clock may differ from ours
    return max(0.0, (moment - now).total_seconds()) if moment else None
