"""Opens pages and sends their forms, by HTTP or in the browser."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from w3lib.encoding import html_to_unicode

from gleanery.core.errors import FetchError
from gleanery.core.word_lists import read_text
from gleanery.extract.forms.controls import FormControl
from gleanery.extract.forms.form import Entries, Form
from gleanery.extract.forms.submission import build_submission
from gleanery.fetch.browser.tab import THOROUGH_WAIT, Browser
from gleanery.fetch.fetcher import Fetcher, Payload
from gleanery.fetch.response import Response, is_page, parse_html
from gleanery.html.document import Document, refresh_target
from gleanery.html.visibility import mark_hidden

if TYPE_CHECKING:
    from playwright.async_api import Page

_SCRIPTS = "gleanery.fetch.browser"
_MAX_REFRESHES = 3
# A result in another window would be lost. The click comes after our answer: it may leave the page.
_IN_THIS_WINDOW = "control.form?.removeAttribute('target'); control.removeAttribute('formtarget')"
_CLICK = f"control => {{ {_IN_THIS_WINDOW}; setTimeout(() => control.click()) }}"
_FOCUS = f"control => {{ {_IN_THIS_WINDOW}; control.focus() }}"


class FormPage(NamedTuple):
    """An answer, parsed for its forms. It is blank if the answer is no HTML."""

    document: Document
    encoding: str = "utf-8"
    status: int = 200


def read_form_page(response: Response) -> FormPage:
    body = response.body if is_page(response) else b""
    declared = response.charset and f"text/html; charset={response.charset}"
    encoding, html = html_to_unicode(declared, body, url=response.url)
    return FormPage(_parse(html, response.url), encoding, response.status)


def _parse(html: str, url: str) -> Document:
    """Cells that span are not copied as they are for a listing, since their controls would be."""
    document = parse_html(html, url, has_columns=False)
    mark_hidden(document.parser, document.html)
    return document


class HttpVisitor:
    def __init__(self, fetcher: Fetcher, *, is_login: bool = False) -> None:
        self._fetcher = fetcher
        self._is_login = is_login

    def open(self, url: str) -> Response:
        return self._send(url, Payload(is_login=self._is_login))

    def submit(
        self, page: FormPage, form: Form, entries: Entries, button: FormControl | None
    ) -> Response:
        sent = build_submission(form, entries, button, page.encoding)
        return self._send(sent.url, Payload(sent.headers, sent.body, self._is_login))

    def _send(self, url: str, payload: Payload) -> Response:
        response = self._fetcher.send(url, payload)
        for _ in range(_MAX_REFRESHES):
            may_refresh = b"refresh" in response.body[:5_000].lower()
            target = refresh_target(read_form_page(response).document) if may_refresh else None
            if target is None:
                break
            response = self._fetcher.send(target, Payload(is_login=self._is_login))
        return response


class BrowserVisitor:
    """Works on the page that the tab has open. Each action may change it, so `look` again."""

    def __init__(self, browser: Browser) -> None:
        self.browser = browser

    def look(self) -> FormPage:
        """The page once it has settled."""
        self.browser.wait_until_idle(THOROUGH_WAIT)
        url, html = self.browser.snapshot()
        return FormPage(_parse(html, url))

    def accept_status(self) -> None:
        """Go on with a page that came with an error status."""
        self.browser.perform(lambda page: page.title(), paced=False)

    def enter(self, entries: Entries) -> None:
        for control, values in entries.items():
            if values or control.kind != "radio":
                self._call(control, read_text(_SCRIPTS, "enter_value.js"), values, paced=False)

    def press(self, button: FormControl) -> None:
        self._call(button, _CLICK)

    def press_enter(self, field: FormControl) -> None:
        self._call(field, _FOCUS, paced=False)
        self.browser.perform(lambda page: page.keyboard.press("Enter"))

    def watch_filter(self) -> None:
        script = read_text(_SCRIPTS, "watch_filter.js")
        self.browser.perform(lambda page: page.evaluate(script), paced=False)

    def drop_filtered_rows(self) -> None:
        """Remove the rows that the page has hidden since `watch_filter`."""
        script = "window.__gleaneryDropFiltered?.()"
        self.browser.perform(lambda page: page.evaluate(script), paced=False)

    def _call(
        self, control: FormControl, script: str, values: Sequence[str] = (), *, paced: bool = True
    ) -> None:
        selector, number = control.locator

        async def call(page: "Page") -> None:
            for frame in page.frames:
                matches = frame.locator(selector)
                if await matches.count() > number:
                    await matches.nth(number).evaluate(script, list(values))
                    return
            raise FetchError(page.url, f"its control {selector} could not be reached")

        self.browser.perform(call, paced=paced)
