"""A tab's requests: applies robots.txt and credentials, and notes which fail or are cut off."""

import asyncio
import base64
import json
import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from gleanery.core.errors import FetchError, LimitError
from gleanery.core.limits import MAX_PAGE_BYTES, PAGE_TOO_LARGE
from gleanery.core.urls import is_web, origin, same_site
from gleanery.fetch.browser.proxy import BrowserProxy
from gleanery.fetch.browser.sessions import TabSessions
from gleanery.fetch.errors import BROKE_OFF, HostPausedError, TransientError, error_for_status
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.network import PrivateAddressError
from gleanery.fetch.response import has_content
from gleanery.html.document import Document
from gleanery.html.page_status.shape import has_end_tag, stops_midway

Event = dict[str, Any]

_DATA_KINDS = ("XHR", "Fetch")
_AWAITED_KINDS = (*_DATA_KINDS, "Script", "Document")

_FIRST_TAG = re.compile(r"<([a-z][\w-]*)")
_NOT_MARKUP = re.compile(r"<!--.*?(?:-->|\Z)|<script\b.*?(?:</script>|\Z)", re.DOTALL)
_LIKE_JSON = re.compile(r'[\[{]\s*["\[{]')
_UNFINISHED_VALUE = re.compile(r"[\w.+\\-]*")
_ALWAYS_CLOSED = ("div", "article", "section", "ul", "ol", "table", "a")


@dataclass
class _AwaitedRequest:
    url: str
    is_page: bool
    is_data: bool
    """Whether a script asked for it, by fetch or XHR."""
    frame: str
    is_frame: bool
    """Whether it is the page that a frame shows."""
    started_at: float = field(default_factory=time.monotonic)
    size: int = 0
    must_be_whole: bool = False


class Traffic:
    """Listens through the DevTools protocol, which sees each hop of a redirect."""

    def __init__(self, fetcher: Fetcher, proxy: BrowserProxy, session: TabSessions) -> None:
        self._fetcher = fetcher
        self._proxy = proxy
        self._session = session
        self._frame = ""
        self._home = fetcher.options.access.home
        self._requests: dict[str, _AwaitedRequest] = {}
        self._pending: dict[str, _AwaitedRequest] = {}
        """Those of the requests that belong to the current action."""
        self._is_paging = False
        self._pausing: set[asyncio.Task[None]] = set()
        self.count = 0
        """Requests that have started or ended, which shows when the page has gone quiet."""
        self.page_failure: FetchError | None = None
        self.data_failure: FetchError | None = None
        self.reads_frames = False
        """Whether frames count as content, and so are waited for and held to robots.txt."""
        self.frame_failures: dict[str, FetchError] = {}
        """By address, why a frame does not show its page."""
        self.data_delay = 0.0
        """How long the requests for data of a page that is opening are held back, in seconds."""
        self._frame_urls: dict[str, list[str]] = {}
        """By frame, the address of its page, after those that redirected to it."""

    async def start(self) -> None:
        session = self._session
        self._frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        session.on("Fetch.requestPaused", self._on_request_paused)
        session.on("Network.requestWillBeSent", self._on_request)
        session.on("Network.responseReceived", self._on_response)
        session.on("Network.dataReceived", self._on_data)
        session.on("Network.loadingFinished", self._on_finished)
        session.on("Network.loadingFailed", self._on_failed)
        session.on("Page.frameDetached", self._on_frame_detached)
        buffers = {
            "maxTotalBufferSize": 2 * MAX_PAGE_BYTES,
            "maxResourceBufferSize": MAX_PAGE_BYTES,
        }
        await session.enable("Network.enable", buffers)
        await session.enable("Page.enable", {})
        await session.enable("Fetch.enable", {})

    async def close(self) -> None:
        await asyncio.gather(*self._pausing)

    def begin(self, url: str, *, is_paging: bool) -> None:
        """Forget what went before: from here on, requests belong to a new action at this URL."""
        self._home, self._is_paging = url, is_paging
        self._pending.clear()
        self.page_failure = self.data_failure = None
        if not is_paging:
            self.frame_failures.clear()
            self._frame_urls.clear()

    def pending(self, younger_than: float = float("inf")) -> list[str]:
        since = time.monotonic() - younger_than
        return [request.url for request in self._pending.values() if request.started_at > since]

    @property
    def is_loading_page(self) -> bool:
        return any(request.is_page for request in self._pending.values())

    def give_up(self, seconds: float) -> None:
        """Stop waiting for requests. One to the site itself counts as failed."""
        for request in self._pending.values():
            late = TransientError(request.url, f"no answer within {seconds:g} s")
            if request.is_frame or self._is_same_site(request.url):
                self._note_failure_of(request, late, may_fail_page=False)
        self._pending.clear()

    def _is_same_site(self, url: str) -> bool:
        return same_site(url, self._home)

    def _is_page(self, kind: str | None, frame: str | None) -> bool:
        return kind == "Document" and frame == self._frame

    async def _on_request_paused(self, event: Event) -> None:
        from playwright.async_api import Error

        url, kind = event["request"]["url"], event["resourceType"]
        command, details = "Fetch.continueRequest", {"requestId": event["requestId"]}
        is_page = self._is_page(kind, event.get("frameId"))
        is_frame = kind == "Document" and not is_page and self.reads_frames
        is_own_data = is_web(url) and kind in _DATA_KINDS and self._is_same_site(url)
        if kind in _DATA_KINDS and self.data_delay and not self._is_paging:
            await asyncio.sleep(self.data_delay)
        try:
            if is_web(url):
                await self._fetcher.pacing.check_pause(url)
                if is_page or is_frame or (self._is_paging and is_own_data):
                    await self._fetcher.permit(url)
                self._check_cookies(event["request"])
        except FetchError as error:
            if is_frame:
                self._note_frame_failure(event["frameId"], url, error)
            elif is_page or kind in _DATA_KINDS:
                self._note_failure(error, is_page)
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
        if not access.cookies or access.is_home(url):
            return
        if origin(url).host != origin(access.home).host:
            return
        sent = {name.lower(): value for name, value in request["headers"].items()}.get("cookie", "")
        if {f"{name}={value}" for name, value in access.cookies.items()} & set(sent.split("; ")):
            raise FetchError(url, "this browser would send it your cookies. Use a newer Chromium")

    def _on_request(self, event: Event) -> None:
        request, kind = event["request"], event.get("type")
        url, frame = request["url"], event.get("frameId", self._frame)
        is_content = frame == self._frame or self.reads_frames
        if not (kind in _AWAITED_KINDS and is_web(url) and is_content):
            return
        is_page = self._is_page(kind, frame)
        is_frame = kind == "Document" and not is_page
        if is_page:  # leaving a page ends its requests, and no event reports that
            self._requests.clear()
            self._pending.clear()
        elif is_frame:
            self._forget_frame(frame)
            earlier = self._frame_urls.get(frame, []) if "redirectResponse" in event else []
            self._frame_urls[frame] = [*earlier, url]
        awaited = _AwaitedRequest(url, is_page, kind in _DATA_KINDS, frame, is_frame)
        self._requests[event["requestId"]] = self._pending[event["requestId"]] = awaited
        self.count += 1

    def _on_frame_detached(self, event: Event) -> None:
        if event["reason"] == "remove":  # else it has only moved to another process
            self._forget_frame(event["frameId"])

    def _forget_frame(self, frame: str) -> None:
        for key in [key for key, request in self._requests.items() if request.frame == frame]:
            self._forget({"requestId": key})

    def _on_response(self, event: Event) -> None:
        response = event["response"]
        headers = {name.lower(): value for name, value in response["headers"].items()}
        failure = error_for_status(response["url"], response["status"], headers)
        if isinstance(failure, HostPausedError):
            pausing = self._fetcher.pacing.pause(failure.url, failure.seconds)
            self._pausing.add(asyncio.create_task(pausing))
        request = self._pending.get(event["requestId"])
        if request is None:
            return
        is_read = self._is_read(request)
        request.must_be_whole = is_read and has_content(response["status"])
        if request.is_page:
            try:
                self._fetcher.options.access.check_arrival(request.url)
            except FetchError as error:
                failure = error
        # Another site's refusal is usually a tracker's, but its outage may be an API's.
        is_outage = isinstance(failure, TransientError | HostPausedError)
        if failure and (is_read or (request.is_data and is_outage)):
            self._note_failure_of(request, failure)
        elif request.is_frame:
            for url in self._frame_urls.get(request.frame, ()):
                self.frame_failures.pop(url, None)

    def _on_data(self, event: Event) -> None:
        request = self._requests.get(event["requestId"])
        if request is not None and request.is_page:
            request.size += event["dataLength"]
            if request.size > MAX_PAGE_BYTES:
                self._note_failure(FetchError(request.url, PAGE_TOO_LARGE), is_page=True)

    async def _on_finished(self, event: Event) -> None:
        from playwright.async_api import Error

        key = event["requestId"]
        request = self._pending.get(key)
        try:
            if request and request.must_be_whole:
                with suppress(Error):  # the page has gone, or has kept no body
                    body = await self._session.send("Network.getResponseBody", {"requestId": key})
                    if await asyncio.to_thread(_is_cut_off, request, body) and key in self._pending:
                        self._note_cut_off(request)
        finally:
            self._forget(event)

    def _note_cut_off(self, request: _AwaitedRequest) -> None:
        failure = TransientError(request.url, BROKE_OFF)
        if request.is_frame:
            self._note_frame_failure(request.frame, request.url, failure)
        else:  # half of a batch brings rows too, so this must fail the whole page
            self._note_failure(failure, is_page=True)

    def _on_failed(self, event: Event) -> None:
        request = self._pending.get(event["requestId"])
        if request and not event.get("canceled") and self._is_read(request):
            site = origin(request.url)
            cause = self._proxy.refusals.get((site.host, site.port))
            kind = FetchError if isinstance(cause, PrivateAddressError) else TransientError
            self._note_failure_of(request, kind(request.url, str(cause or event["errorText"])))
        self._forget(event)

    def _is_read(self, request: _AwaitedRequest) -> bool:
        """Whether the content depends on it: it is the page, a frame, or the site's own data."""
        is_own_data = request.is_data and self._is_same_site(request.url)
        return request.is_page or request.is_frame or is_own_data

    def _forget(self, event: Event) -> None:
        self._requests.pop(event["requestId"], None)
        if self._pending.pop(event["requestId"], None):
            self.count += 1

    def _note_failure_of(
        self, request: _AwaitedRequest, failure: FetchError, *, may_fail_page: bool = True
    ) -> None:
        if request.is_frame:
            self._note_frame_failure(request.frame, request.url, failure)
        else:
            self._note_failure(failure, request.is_page and may_fail_page)

    def _note_frame_failure(self, frame: str, url: str, failure: FetchError) -> None:
        """Only a frame that was being paged fails the action. Any other may be an advert."""
        for address in (url, *self._frame_urls.get(frame, ())):
            self.frame_failures.setdefault(address, failure)
        if self._is_paging and self._is_same_site(url):
            self._note_failure(self.frame_failures[url], is_page=False)

    def _note_failure(self, failure: FetchError, is_page: bool) -> None:
        """Keep the first failure, which is the cause of any others."""
        if is_page:
            self.page_failure = self.page_failure or failure
        else:
            self.data_failure = self.data_failure or failure


def _is_cut_off(request: _AwaitedRequest, body: Event) -> bool:
    """Chromium accepts half a compressed stream and closes open tags, so only the text shows it."""
    text = body["body"]
    if body["base64Encoded"]:
        text = base64.b64decode(text).decode(errors="replace")
    return is_cut_data(text) if request.is_data else _is_cut_page(text, request.url)


def _is_cut_page(html: str, url: str) -> bool:
    if "</html" in html[-200:]:
        return False
    try:
        document = Document(html, url, has_columns=False)
    except LimitError:  # the snapshot meets the same limit, and reports it
        return False
    return not has_end_tag(document) and stops_midway(document)


def is_cut_data(text: str) -> bool:
    """Whether what a script asked for, JSON or a piece of a page, stops before its end."""
    text = text.strip()
    if _LIKE_JSON.match(text):
        return _is_cut_json(text)
    return text.startswith("<") and _is_cut_fragment(text.lower())


def _is_cut_json(text: str) -> bool:
    try:
        json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        is_at_end = _UNFINISHED_VALUE.fullmatch(text, error.pos) is not None
        return error.msg.startswith("Unterminated") or (is_at_end and error.msg != "Extra data")
    except (RecursionError, ValueError):  # too deep, or too long a number, for Python to tell
        return False
    return False


def _is_cut_fragment(text: str) -> bool:
    """Whether it stops inside a tag, or inside an element of the kind that it starts with."""
    markup = _NOT_MARKUP.sub("", text).strip()
    if markup.rfind("<") > markup.rfind(">"):
        return True
    first = _FIRST_TAG.search(markup)
    if first is None or markup.endswith(end := f"</{first[1]}>"):
        return False
    opened, closed = len(re.findall(rf"<{first[1]}[\s>]", markup)), markup.count(end)
    return opened > closed and (closed == opened - 1 > 0 or first[1] in _ALWAYS_CLOSED)
