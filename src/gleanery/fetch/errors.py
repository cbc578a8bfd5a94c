"""Why a page was not loaded, and the rules that all features share about what a failure means."""

import re
import shlex
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import TYPE_CHECKING

from gleanery.core.errors import FetchError, GleaneryError, UsageError
from gleanery.core.limits import MAX_PAUSE_DAYS, MAX_RETRY_AFTER_SECONDS
from gleanery.core.notices import Notice
from gleanery.core.records import utc_now
from gleanery.core.urls import origin
from gleanery.core.urls.secrets import without_secrets

if TYPE_CHECKING:
    from gleanery.html.page_status import Judgement, Status

GONE_STATUSES = (404, 410)
DENIED_STATUSES = (401, 403)
BROKE_OFF = "the answer broke off or could not be decompressed"
MESSAGE_TYPES = ("text/plain", "application/json", "application/problem+json")

_TRANSIENT_STATUSES = frozenset((408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524))
_PHRASES = {status.value: status.phrase for status in HTTPStatus}
_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated")
_SECONDS = re.compile(r"(\d+(?:\.\d*)?)\s*(?:,|$)")  # a proxy may have joined two headers


class TransientError(FetchError):
    """A failure that may pass, so that another attempt is worth making."""

    retry_after: float | None = None


class BadPageError(TransientError):
    """The site answered with success, but sent a notice or a broken page instead of the page."""

    def __init__(self, url: str, judgement: "Judgement") -> None:
        status = 404 if judgement.status == "not_found" else None
        super().__init__(url, judgement.reason, status=status)
        self.judgement = judgement


class NotAPageError(FetchError):
    def __init__(self, url: str, content_type: str, start: bytes = b"") -> None:
        super().__init__(url, f"it is not a web page but {content_type}")
        is_message = content_type in MESSAGE_TYPES and len(start) < 1024
        self.message = start.decode(errors="replace") if is_message else ""
        """The answer, if it is a short text, as an error sent in place of a page would be."""


class RedirectDeclinedError(FetchError):
    """The URL redirects to `target`, which the caller chose not to follow."""

    def __init__(self, url: str, target: str) -> None:
        super().__init__(url, f"it redirects to {target}")
        self.target = target


class RobotsForbiddenError(FetchError):
    """A rule of robots.txt forbids the URL."""


class HostPausedError(FetchError):
    """The host's Retry-After is too long to wait out. No request goes to it until that is over."""

    def __init__(self, url: str, seconds: float, status: int | None = None) -> None:
        """`status` is that of the answer that asked for the pause, if this request got it."""
        until = f"{utc_now() + timedelta(seconds=seconds):%Y-%m-%d %H:%M:%S} UTC"
        reason = f"{origin(url).host} has asked for no requests until {until} (Retry-After)"
        if status:
            reason = f"{_describe_status(status)}; {reason}"
        super().__init__(url, reason, status=status or HTTPStatus.TOO_MANY_REQUESTS.value)
        self.seconds = seconds


class LoginError(FetchError):
    """Signing in failed, or did not open the page."""

    def __init__(self, url: str, reason: str) -> None:
        super().__init__(url, reason, status=HTTPStatus.UNAUTHORIZED.value)


class NoLoginFormError(LoginError):
    """No page that was tried has a login form."""


class MissingPasswordError(UsageError):
    def __init__(self, user: str, home: str) -> None:
        message = f"There is no password for {user!r} at {home}."
        super().__init__(Notice(message, "password_needed", user=shlex.quote(user)))
        self.user, self.home = user, home


class FirecrawlAccountError(FetchError):
    """Firecrawl refuses the key or the account, and so will refuse every page."""


class ActionsRefusedError(FetchError):
    """This Firecrawl server does not click or scroll. Self-hosted ones do not."""


def quote_for_command(url: str) -> str:
    """The URL as it can stand in the command that a hint suggests."""
    return shlex.quote(without_secrets(url))


def page_status(error: Exception) -> "Status | None":
    """What the site sent instead of the page. None for a plain refusal, or for no answer."""
    if isinstance(error, BadPageError):
        return error.judgement.status
    if not isinstance(error, FetchError):
        return None
    if isinstance(error, HostPausedError) or error.status == 429:
        return "rate_limited"
    if error.reason.startswith(BROKE_OFF):
        return "cut_off"
    return "error" if error.status and is_transient(error) else None


def is_not_found(error: FetchError) -> bool:
    """Whether the site says that there is no such page, by its status or on a page of its own."""
    return error.status in GONE_STATUSES


def is_client_error(error: FetchError) -> bool:
    """Whether the site answered with a 4xx status, other than to ask for patience."""
    status = error.status or 0
    return 400 <= status < 500 and status not in _TRANSIENT_STATUSES


def is_gone(error: FetchError) -> bool:
    """Whether the status says so. A "not found" page with status 200 may be a passing fault."""
    return is_not_found(error) and not isinstance(error, BadPageError)


def is_transient(error: FetchError) -> bool:
    """Whether a later run may succeed, even though this run's attempts are used up."""
    cause = error.__cause__
    is_caused = isinstance(cause, FetchError) and is_transient(cause)
    return is_caused or isinstance(error, TransientError)


def is_refusal(error: FetchError) -> bool:
    """Whether the failure may affect the whole site, and not only this page."""
    if isinstance(error, BadPageError | FirecrawlAccountError):
        return True
    if isinstance(error.__cause__, TransientError):
        return True
    return error.status in (*DENIED_STATUSES, 429) or (error.status or 0) >= 500


def failure_reason(error: Exception) -> str:
    """Why a page failed, worded to follow its URL. An unexpected error is named by its type."""
    if isinstance(error, FetchError):
        return error.reason
    if isinstance(error, GleaneryError):
        return str(error)
    return f"it could not be read ({type(error).__name__}: {error})"


def after_attempts(reason: str, attempts: int) -> str:
    return f"{reason}, after {attempts} attempts" if attempts > 1 else reason


def error_for_status(url: str, status: int, headers: Mapping[str, str]) -> FetchError | None:
    """The error that an HTTP status means, or None for a success or a redirect."""
    if status < 400:
        return None
    reason = _describe_status(status)
    if any(headers.get(name) in ("challenge", "captcha") for name in _CHALLENGE_HEADERS):
        reason += ", with a challenge for robots, which Gleanery does not solve"
        return FetchError(
            url, Notice(reason, "challenged", url=quote_for_command(url)), status=status
        )
    if status not in _TRANSIENT_STATUSES:
        return FetchError(url, reason, status=status)
    wait = _parse_retry_after(headers)
    if wait is not None and wait > MAX_RETRY_AFTER_SECONDS:
        return HostPausedError(url, min(wait, MAX_PAUSE_DAYS * 24 * 3600), status)
    error = TransientError(url, reason, status=status)
    error.retry_after = wait
    return error


def parse_http_date(value: str) -> datetime | None:
    """None for a header that is absent or garbled, which HTTP says to ignore."""
    try:
        moment = parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC)


def _describe_status(status: int) -> str:
    return f"HTTP {status} {_PHRASES.get(status, '')}".strip()


def _parse_retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("retry-after", "").strip().partition("\n")[0]
    if seconds := _SECONDS.match(value):
        return float(seconds[1])
    moment = parse_http_date(value)
    now = parse_http_date(headers.get("date", "")) or utc_now()  # the site's clock may be off
    return max(0.0, (moment - now).total_seconds()) if moment else None
