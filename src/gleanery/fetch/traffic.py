"""A tab's requests: applies robots.txt and credentials to them, and notes which fail."""

import asyncio
import base64
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from gleanery.core.errors import FetchError
from gleanery.core.limits import MAX_PAGE_BYTES, PAGE_TOO_LARGE
from gleanery.core.urls import is_web, origin, same_site
from gleanery.fetch.addresses import PrivateAddressError
from gleanery.fetch.browser_proxy import BrowserProxy
from gleanery.fetch.cut_replies import is_cut_data, is_cut_page
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.http import BROKE_OFF, TransientError, has_content
from gleanery.fetch.retries import HostPausedError, failure_of

if TYPE_CHECKING:
    from playwright.async_api import CDPSession

Event = dict[str, Any]

_DATA = ("XHR", "Fetch")
_AWAITED = (*_DATA, "Script", "Document")


class Traffic:
    """Listens through the DevTools protocol, which sees each hop of a redirect."""

    def __init__(self, fetcher: Fetcher, proxy: BrowserProxy, session: "CDPSession") -> None:
        self._fetcher = fetcher
        self._proxy = proxy
        self._session = session
        self._frame = ""
        self._home = fetcher.options.access.home
        self._requests: dict[str, Event] = {}
        self._is_paging = False
        self._started: dict[str, float] = {}
        self._pausing: set[asyncio.Task[None]] = set()
        self.count = 0
        """Requests that have started or ended, so that a quiet spell can be told."""
        self.page_failure: FetchError | None = None
        self.data_failure: FetchError | None = None

    async def start(self) -> None:
        session = self._session
        self._frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        session.on("Fetch.requestPaused", self._decide)
        session.on("Network.requestWillBeSent", self._sent)
        session.on("Network.responseReceived", self._answered)
        session.on("Network.dataReceived", self._received)
        session.on("Network.loadingFinished", self._finished)
        session.on("Network.loadingFailed", self._failed)
        buffers = {
            "maxTotalBufferSize": 2 * MAX_PAGE_BYTES,
            "maxResourceBufferSize": MAX_PAGE_BYTES,
        }
        await session.send("Network.enable", buffers)
        await session.send("Fetch.enable")

    async def close(self) -> None:
        await asyncio.gather(*self._pausing)

    def begin(self, url: str, *, is_paging: bool) -> None:
        """Forget what went before: from here on, requests belong to a new action at this URL."""
        self._home, self._is_paging = url, is_paging
        self._started.clear()
        self.page_failure = self.data_failure = None

    def pending(self, younger_than: float = float("inf")) -> list[str]:
        now = time.monotonic()
        young = (key for key, start in self._started.items() if now - start < younger_than)
        return [self._requests[key]["url"] for key in young]

    @property
    def is_loading_page(self) -> bool:
        return any(self._requests[key]["is_page"] for key in self._started)

    def give_up(self, seconds: float) -> None:
        """Stop waiting for requests. One to the site itself counts as failed."""
        for url in filter(self._is_own, self.pending()):
            self._note(TransientError(url, f"no answer within {seconds:g} s"), is_page=False)
        self._started.clear()

    def _is_own(self, url: str) -> bool:
        return same_site(url, self._home)

    def _is_page(self, kind: str | None, frame: str | None) -> bool:
        return kind == "Document" and frame == self._frame

    async def _decide(self, event: Event) -> None:
        from playwright.async_api import Error

        url, kind = event["request"]["url"], event["resourceType"]
        command, details = "Fetch.continueRequest", {"requestId": event["requestId"]}
        is_page = self._is_page(kind, event.get("frameId"))
        is_own_data = is_web(url) and kind in _DATA and self._is_own(url)
        try:
            if is_web(url):
                await self._fetcher.pacing.check_pause(url)
                if is_page or (self._is_paging and is_own_data):
                    await self._fetcher.permit(url)
                self._check_cookies(event["request"])
        except FetchError as error:
            if is_page or kind in _DATA:
                self._note(error, is_page)
            command, details["errorReason"] = "Fetch.failRequest", "BlockedByClient"
        else:
            if is_web(url) and (extra := self._fetcher.options.access.headers_for(url)):
                own = {name.title(): value for name, value in event["request"]["headers"].items()}
                details["headers"] = [{"name": n, "value": v} for n, v in (own | extra).items()]
        with suppress(Error):  # the page has dropped the request, or the tab has closed
            await self._session.send(command, details)

    def _check_cookies(self, request: Event) -> None:
        """A browser that cannot bind cookies to an origin sends them to all the host's ports."""
        access, url = self._fetcher.options.access, request["url"]
        if (
            not access.cookies
            or access.is_home(url)
            or origin(url).host != origin(access.home).host
        ):
            return
        sent = {name.lower(): value for name, value in request["headers"].items()}.get("cookie", "")
        if {f"{name}={value}" for name, value in access.cookies.items()} & set(sent.split("; ")):
            raise FetchError(url, "this browser would send it your cookies. Use a newer Chromium")

    def _sent(self, event: Event) -> None:
        request, kind = event["request"], event.get("type")
        is_page = self._is_page(kind, event.get("frameId"))
        if kind in _AWAITED and is_web(request["url"]) and (is_page or kind != "Document"):
            if is_page:  # leaving a page ends its requests without a word
                self._requests.clear()
                self._started.clear()
            facts = {"url": request["url"], "kind": kind, "is_page": is_page, "bytes": 0}
            self._requests[event["requestId"]] = facts
            self._started[event["requestId"]] = time.monotonic()
            self.count += 1

    def _answered(self, event: Event) -> None:
        response = event["response"]
        headers = {name.lower(): value for name, value in response["headers"].items()}
        failure = failure_of(response["url"], response["status"], headers)
        if isinstance(failure, HostPausedError):
            pausing = self._fetcher.pacing.pause(failure.url, failure.seconds)
            self._pausing.add(asyncio.create_task(pausing))
        request = self._requests.get(event["requestId"])
        if request is None or event["requestId"] not in self._started:
            return
        is_read = request["is_page"] or (request["kind"] in _DATA and self._is_own(request["url"]))
        request["is_checked"] = is_read and has_content(response["status"])
        if request["is_page"]:
            try:
                self._fetcher.options.access.check_arrival(request["url"])
            except FetchError as error:
                failure = error
        # Another site's refusal is usually a tracker's, but its outage may be an API's.
        is_outage = isinstance(failure, TransientError | HostPausedError)
        matters = self._is_own(request["url"]) or is_outage
        if failure and (request["is_page"] or (request["kind"] in _DATA and matters)):
            self._note(failure, request["is_page"])

    def _received(self, event: Event) -> None:
        request = self._requests.get(event["requestId"])
        if request is not None and request["is_page"]:
            request["bytes"] += event["dataLength"]
            if request["bytes"] > MAX_PAGE_BYTES:
                self._note(FetchError(request["url"], PAGE_TOO_LARGE), is_page=True)

    async def _finished(self, event: Event) -> None:
        from playwright.async_api import Error

        key = event["requestId"]
        request = self._requests.get(key)
        try:
            if request and request.get("is_checked") and key in self._started:
                with suppress(Error):  # the page has gone, or has kept no body
                    body = await self._session.send("Network.getResponseBody", {"requestId": key})
                    if await asyncio.to_thread(_is_cut, request, body) and key in self._started:
                        # Half of a batch brings rows too, so this must fail the whole page.
                        self._note(TransientError(request["url"], BROKE_OFF), is_page=True)
        finally:
            self._ended(event)

    def _ended(self, event: Event) -> None:
        self.count += self._started.pop(event["requestId"], None) is not None
        self._requests.pop(event["requestId"], None)

    def _failed(self, event: Event) -> None:
        request = self._requests.get(event["requestId"])
        if request and event["requestId"] in self._started and not event.get("canceled"):
            url, site = request["url"], origin(request["url"])
            cause = self._proxy.refusals.get((site.host, site.port))
            is_private = isinstance(cause, PrivateAddressError)
            failure = (FetchError if is_private else TransientError)(
                url, str(cause or event["errorText"])
            )
            if request["is_page"] or (request["kind"] in _DATA and self._is_own(url)):
                self._note(failure, request["is_page"])
        self._ended(event)

    def _note(self, failure: FetchError, is_page: bool) -> None:
        """Keep the first failure, which is the cause of any others."""
        if is_page:
            self.page_failure = self.page_failure or failure
        else:
            self.data_failure = self.data_failure or failure


def _is_cut(request: Event, body: Event) -> bool:
    text = body["body"]
    if body["base64Encoded"]:
        text = base64.b64decode(text).decode(errors="replace")
    return is_cut_page(text, request["url"]) if request["is_page"] else is_cut_data(text)
