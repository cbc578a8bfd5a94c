"""Keeps a page from sending a password to another origin, or in an address."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from gleanery.core.urls import Origin, is_web, origin
from gleanery.fetch.browser.tab import Browser

if TYPE_CHECKING:
    from playwright.async_api import Page

_NEEDED_KINDS = ("Document", "Script", "Stylesheet")


class PasswordGuard:
    """A script can disguise what it sends, so other origins get nothing but requests for code."""

    def __init__(self, home: Origin, password: str) -> None:
        self._home, self._password = home, password
        self.refusal: str | None = None
        """What the page tried to do with the password, worded to follow "would"."""

    @contextmanager
    def watching(self, browser: Browser) -> Iterator[None]:
        """The tab ends on a blank page, so that no field keeps the password."""
        was_recording, browser.recorder.is_on = browser.recorder.is_on, False
        browser.perform(self._start, paced=False)
        try:
            yield
        finally:
            browser.perform(self._stop, paced=False)
            browser.recorder.is_on = was_recording

    async def _start(self, page: "Page") -> None:
        self._session = await page.context.new_cdp_session(page)
        self._session.on("Fetch.requestPaused", self._on_request_paused)
        await self._session.send("Fetch.enable")

    async def _stop(self, page: "Page") -> None:
        await page.goto("about:blank")
        await self._session.detach()

    async def _on_request_paused(self, event: dict[str, Any]) -> None:
        from playwright.async_api import Error

        command, details = "Fetch.continueRequest", {"requestId": event["requestId"]}
        if not self._allows(event["request"], event["resourceType"]):
            command, details["errorReason"] = "Fetch.failRequest", "Aborted"
        with suppress(Error):  # the page has dropped the request, or the guard has ended
            await self._session.send(command, details)

    def _allows(self, request: dict[str, Any], kind: str) -> bool:
        url = request["url"]
        if not is_web(url):
            return True
        if origin(url) == self._home:
            if self._password in (value for _, value in parse_qsl(urlsplit(url).query)):
                self.refusal = "put the password in an address"
                return False
            return True
        sent = " ".join([url, request.get("postData", ""), *request["headers"].values()])
        has_password = self._password in sent or self._password in unquote_plus(sent)
        is_page_post = kind == "Document" and request["method"] != "GET"
        if has_password or is_page_post or request["method"] == "OPTIONS":
            self.refusal = self.refusal or f"send the password to {origin(url)}"
        return not has_password and request["method"] == "GET" and kind in _NEEDED_KINDS
