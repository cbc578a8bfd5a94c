"""The Fetcher: one policy of robots.txt, pacing, retries and redirects for every engine."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Iterable, Mapping
from concurrent.futures import Future
from functools import partial
from typing import Any, NamedTuple, TypeVar

from gleanery.core import loop
from gleanery.core.errors import FetchError
from gleanery.core.limits import MAX_PAGE_BYTES, MAX_REDIRECTS, PAGE_TOO_LARGE, backoff_seconds
from gleanery.core.protocols import HostPacer
from gleanery.core.urls import is_web, origin, resolve, split_login
from gleanery.fetch.cookies import Cookie, add_to_jar, read_jar
from gleanery.fetch.errors import (
    HostPausedError,
    RedirectDeclinedError,
    TransientError,
    after_attempts,
    error_for_status,
    is_client_error,
)
from gleanery.fetch.http import HttpEngine
from gleanery.fetch.network import AddressPolicy, Proxies
from gleanery.fetch.options import FetchOptions
from gleanery.fetch.pacing import Pacing
from gleanery.fetch.response import NOT_MODIFIED, Response, Validators
from gleanery.fetch.robots import MAX_ROBOTS_BYTES, Robots

T = TypeVar("T")

_REDIRECTS = frozenset((301, 302, 303, 307, 308))


class RequestFilter(NamedTuple):
    """Lets a caller turn down an answer before it is downloaded."""

    only_html: bool = False
    follows: Callable[[str], bool] | None = None
    """Whether to follow a redirect to an address. It is called on the fetch loop."""


_NO_FILTER = RequestFilter()


class Payload(NamedTuple):
    """What a request carries besides its URL. One with a `body` is a POST."""

    headers: Mapping[str, str] = {}
    body: bytes | None = None
    is_login: bool = False
    """Whether it is a step of signing in: a refusal is then an answer, and no POST is repeated."""

    def after_redirect(self, status: int, old_url: str, new_url: str) -> "Payload":
        """As in a browser, most redirects make a GET of a POST. No body goes to another origin."""
        if self.body is None:
            return self
        if status not in (307, 308):
            kept = {n: v for n, v in self.headers.items() if n.lower() == "accept"}
            return self._replace(headers=kept, body=None)
        if origin(new_url) != origin(old_url):
            raise FetchError(
                old_url, f"it wants what was sent to it passed on to {origin(new_url)}"
            )
        return self


_NO_PAYLOAD = Payload()


class Fetcher:
    """Fetches for one run, and keeps the cookies that sites set during it.

    The plain methods block, and raise `StopRequested` once `stop` is set. The coroutines are for
    engines, and run on the fetch loop.
    """

    def __init__(
        self, options: FetchOptions, pacer: HostPacer, stop: threading.Event | None = None
    ) -> None:
        self.options = options
        self.policy = AddressPolicy(options)
        self.proxies = Proxies(options.access.proxy)
        self.pacing = Pacing(pacer)
        self._stop = stop
        self._http = loop.result(loop.submit(self._create_engine()))
        self._robots = Robots(partial(self._follow_redirects, is_page=False))
        self._slots = asyncio.Semaphore(options.concurrency)
        self._in_flight: set[Future[Any]] = set()

    @property
    def has_cookies(self) -> bool:
        return self._http.has_cookies

    def get(self, url: str) -> Response:
        return self.wait(self.submit(url))

    def submit(
        self, url: str, validators: Validators | None = None, wanted: RequestFilter = _NO_FILTER
    ) -> Future[Response]:
        """Start fetching a page by HTTP.

        With `validators`, the address that they came from may answer 304 Not Modified.
        """
        return self.start(partial(self._follow_redirects, url, validators, wanted, is_page=True))

    def send(self, url: str, payload: Payload) -> Response:
        """As `get`, for a request with its own headers or body, as an API's or a form's."""
        return self.wait(
            self.start(partial(self._follow_redirects, url, payload=payload, is_page=True))
        )

    def post(self, url: str, body: bytes, headers: Mapping[str, str]) -> None:
        """Send a POST, under the address policy and with retries. robots.txt does not apply."""
        self.wait(self.start(partial(self.with_retries, partial(self._post, url, body, headers))))

    def sitemaps(self, url: str) -> list[str]:
        """The sitemaps that the robots.txt of the URL's origin names."""
        return self.wait(self.start(partial(self._robots.sitemaps, url)))

    def start(self, fetch: Callable[[], Awaitable[T]]) -> Future[T]:
        """Start any engine's fetch. At most `concurrency` are under way at once."""
        future = loop.submit(self._in_slot(fetch))
        self._in_flight.add(future)
        future.add_done_callback(self._in_flight.discard)
        return future

    def wait(self, future: Future[T]) -> T:
        return loop.result(future, self._stop)

    def close(self) -> None:
        for future in list(self._in_flight):
            future.cancel()
        loop.result(loop.submit(self._http.close()))

    def get_cookies(self, url: str) -> set[Cookie]:
        """The cookies that the URL's host has set by HTTP. For the fetch loop."""
        return read_jar(self._http.jar_for(url), origin(url))

    def add_cookies(self, url: str, cookies: Iterable[Cookie]) -> None:
        """Keep cookies as if the URL's host had set them by HTTP. For the fetch loop."""
        add_to_jar(self._http.jar_for(url), origin(url), cookies)

    async def permit(self, url: str) -> float:
        """Raise unless robots.txt allows the URL. Returns the seconds between requests to it."""
        delay = self.options.delay
        return await self._robots.check(url, delay) if self.options.obey_robots else delay

    async def wait_for_turn(self, url: str) -> None:
        """Wait until the URL may be requested."""
        await self.pacing.wait_for_turn(url, await self.permit(url))

    async def check_status(
        self, url: str, status: int, headers: Mapping[str, str]
    ) -> FetchError | None:
        """The failure that an answer means, if any. A long Retry-After pauses its host."""
        failure = error_for_status(url, status, headers)
        if isinstance(failure, HostPausedError):
            await self.pacing.pause(url, failure.seconds)
        return failure

    async def back_off(self, error: TransientError, failures: int) -> None:
        """Wait before another attempt, or raise if there is none left."""
        if error.retry_after is not None:  # it is meant for the host, not for one page
            await self.pacing.pause(error.url, error.retry_after)
        if failures >= self.options.attempts:
            reason = after_attempts(error.reason, failures)
            raise FetchError(error.url, reason, status=error.status) from error
        await asyncio.sleep(error.retry_after or backoff_seconds(self.options.backoff, failures))

    async def with_retries(self, attempt: Callable[[], Awaitable[T]]) -> T:
        failures = 0
        while True:
            try:
                return await attempt()
            except TransientError as error:
                failures += 1
                await self.back_off(error, failures)

    async def _post(self, url: str, body: bytes, headers: Mapping[str, str]) -> None:
        await self.pacing.wait_out_pause(url)
        response = await self._http.request(url, 0, headers, body=body)
        if failure := await self.check_status(url, response.status, response.headers):
            raise failure
        if response.status >= 300:
            raise FetchError(url, f"it redirects (HTTP {response.status}), which is not followed")

    async def _create_engine(self) -> HttpEngine:
        return HttpEngine(self.options, self.policy, self.proxies)

    async def _in_slot(self, fetch: Callable[[], Awaitable[T]]) -> T:
        async with self._slots:
            return await fetch()

    async def _follow_redirects(
        self,
        url: str,
        validators: Validators | None = None,
        wanted: RequestFilter = _NO_FILTER,
        *,
        payload: Payload = _NO_PAYLOAD,
        is_page: bool,
    ) -> Response:
        """What is not a page is a robots.txt, of which only the start counts."""
        here = split_login(url)[0]
        for _ in range(MAX_REDIRECTS + 1):
            conditions = validators.conditions_for(here) if validators else {}
            request = partial(self._request, here, is_page, conditions, wanted.only_html, payload)
            is_sent_once = payload.is_login and payload.body is not None
            response = await (_try_once(request) if is_sent_once else self.with_retries(request))
            if response.status not in _REDIRECTS:
                if is_page and response.truncated:
                    raise FetchError(url, PAGE_TOO_LARGE)
                return response
            location = response.headers.get("location", "")
            target = location and resolve(here, _escape_raw_bytes(location))
            if not target or not is_web(target):
                reason = f"it redirects to {location!r}, which is not a web address"
                raise FetchError(url, reason, status=response.status)
            payload = payload.after_redirect(response.status, here, target)
            here = split_login(target)[0]
            if wanted.follows and not wanted.follows(here):
                raise RedirectDeclinedError(url, here)
        reason = f"it redirects more than the limit of {MAX_REDIRECTS} times"
        raise FetchError(url, reason, status=response.status)

    async def _request(
        self, url: str, is_page: bool, conditions: dict[str, str], only_html: bool, payload: Payload
    ) -> Response:
        if is_page:
            await self.wait_for_turn(url)
        else:
            await self.pacing.wait_out_pause(url)
        max_bytes = MAX_PAGE_BYTES if is_page else MAX_ROBOTS_BYTES
        response = await self._http.request(
            url,
            max_bytes,
            {**payload.headers, **conditions},
            only_html=only_html,
            body=payload.body,
        )
        failure = await self.check_status(url, response.status, response.headers)
        if is_page and response.status not in _REDIRECTS:
            self.options.access.check_arrival(url)
        if failure and not (payload.is_login and is_client_error(failure)):
            raise failure
        if response.status == NOT_MODIFIED and not conditions:
            reason = "HTTP 304 Not Modified, though Gleanery has no copy and did not ask about one"
            raise FetchError(url, reason, status=NOT_MODIFIED)
        return response


async def _try_once(attempt: Callable[[], Awaitable[T]]) -> T:
    try:
        return await attempt()
    except TransientError as error:  # which a caller would take for leave to try again
        raise FetchError(error.url, error.reason, status=error.status) from error


def _escape_raw_bytes(location: str) -> str:
    """A Location header with any bytes that are not UTF-8 escaped, as browsers do."""
    return "".join(f"%{ord(c) - 0xDC00:02X}" if "\udc80" <= c <= "\udcff" else c for c in location)
