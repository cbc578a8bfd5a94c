"""Records the JSON that a tab's scripts ask for, so that analysis can find the site's own API."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from gleanery.core.limits import MAX_PAGE_BYTES
from gleanery.core.urls import is_web

if TYPE_CHECKING:
    from playwright.async_api import CDPSession

Event = dict[str, Any]

_MAX_EXCHANGES = 200


@dataclass(frozen=True)
class Exchange:
    """A script's request, and the text of its answer."""

    url: str
    headers: dict[str, str]
    body: str | None
    """None for a GET."""
    answer: str = ""
    link_header: str = ""


class RequestRecorder:
    """Keeps nothing except while `recording`, and then only as much as one page may weigh."""

    def __init__(self) -> None:
        self.is_on = False
        self._open: dict[str, Exchange] = {}
        self._kept: dict[tuple[str, str | None], Exchange] = {}
        self._size = 0

    @property
    def exchanges(self) -> list[Exchange]:
        """In the order in which their answers came."""
        return list(self._kept.values())

    @contextmanager
    def recording(self) -> Iterator[None]:
        self.is_on = True
        try:
            yield
        finally:
            self.is_on = False

    def listen(self, session: "CDPSession") -> None:
        self._session = session
        session.on("Network.requestWillBeSent", self._on_request)
        session.on("Network.responseReceived", self._on_response)
        session.on("Network.loadingFinished", self._on_finished)
        session.on("Network.loadingFailed", self._on_failed)

    def _on_request(self, event: Event) -> None:
        request = event["request"]
        is_data = event.get("type") in ("XHR", "Fetch") and is_web(request["url"])
        is_whole = request["method"] == "GET" or (
            request["method"] == "POST"
            and ("postData" in request or not request.get("hasPostData"))
        )
        if self.is_on and is_data and is_whole:
            body = request.get("postData", "") if request["method"] == "POST" else None
            exchange = Exchange(request["url"], request["headers"], body)
            self._open.setdefault(event["requestId"], exchange)  # a redirect keeps the first URL

    def _on_response(self, event: Event) -> None:
        exchange, response = self._open.pop(event["requestId"], None), event["response"]
        if exchange and response["status"] == 200:
            headers = {name.lower(): value for name, value in response["headers"].items()}
            self._open[event["requestId"]] = replace(exchange, link_header=headers.get("link", ""))

    def _on_failed(self, event: Event) -> None:
        self._open.pop(event["requestId"], None)

    async def _on_finished(self, event: Event) -> None:
        from playwright.async_api import Error

        exchange = self._open.pop(event["requestId"], None)
        if exchange is None or len(self._kept) >= _MAX_EXCHANGES or self._size > MAX_PAGE_BYTES:
            return
        with suppress(Error):  # the page has gone, or has kept no body
            got = await self._session.send(
                "Network.getResponseBody", {"requestId": event["requestId"]}
            )
            text = got["body"]
            if got["base64Encoded"]:
                text = base64.b64decode(text).decode(errors="replace")
            if text.lstrip("\ufeff \t\r\n)]}',")[:1] in ("{", "["):
                self._kept[exchange.url, exchange.body] = replace(exchange, answer=text)
                self._size += len(text)
