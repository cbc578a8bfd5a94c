"""Gets and reads pages in the background, so that fetching, parsing and storing overlap."""

import os
import queue
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from gleanery.core.errors import FetchError, MissingPartError
from gleanery.core.records import utc_now
from gleanery.core.settings import Settings
from gleanery.curate.crawl.addresses import page_key, tidied
from gleanery.curate.crawl.frontier import Entry
from gleanery.curate.crawl.page_reading import Links, content_hash, read_links
from gleanery.curate.crawl.page_store import PageRow, Stored, content_of, credentials_mark
from gleanery.curate.crawl.request import CrawlRequest
from gleanery.curate.crawl.script_pages import BrowserRecord, adds_to
from gleanery.curate.crawl.search_term import SearchTerm
from gleanery.curate.extraction.stored_pages import CREDENTIALS, UNFILLED, html_in, packed
from gleanery.fetch.browser import Browser
from gleanery.fetch.documents import page_of, parsed, refresh_target, rendered
from gleanery.fetch.fetcher import Bounds, Fetcher
from gleanery.fetch.firecrawl import Firecrawl
from gleanery.fetch.firecrawl_endpoint import endpoint_of
from gleanery.fetch.firecrawl_reply import Capture
from gleanery.fetch.http import Response
from gleanery.fetch.validators import NOT_MODIFIED, validators_in
from gleanery.reading.document import Document
from gleanery.reading.markdown import to_markdown
from gleanery.reading.script_signs import sign_of_scripts
from gleanery.store.database import Database

# Parsers let other threads run, but the rest is Python, so more threads only get in the way.
_READERS = min(os.cpu_count() or 1, 4)


@dataclass(frozen=True)
class Page:
    key: str
    url: str
    """Where it was found, after any redirects."""
    title: str
    markdown: str
    language: str
    content_hash: str
    links: Links
    row: PageRow | None
    """None if the stored page stands."""
    moves_to: str | None = None
    """The address to which it only sends its reader on."""
    why_unfilled: str | None = None


@dataclass
class Visit:
    entry: Entry
    stored: Stored | None
    is_fetch: bool
    page: Page | None = None
    error: BaseException | None = None


_Step = Callable[[], "Page | None"]
"""Gives the page, or None if it has handed the visit on."""


class Visits:
    def __init__(
        self,
        fetcher: Fetcher,
        database: Database,
        request: CrawlRequest,
        settings: Settings,
        search: SearchTerm | None,
    ) -> None:
        self._fetcher, self._database, self._search = fetcher, database, search
        self._engine, self._access = request.execution.engine, request.access
        self._browser, self._record = Browser(fetcher), BrowserRecord()
        self._no_browser: str | None = None
        is_remote = self._engine == "firecrawl"
        self._firecrawl = Firecrawl(fetcher, endpoint_of(settings)) if is_remote else None
        self._readers = ThreadPoolExecutor(_READERS, "gleanery-reader")
        self._tab = ThreadPoolExecutor(1, "gleanery-browser")
        self._finished: queue.SimpleQueue[Visit] = queue.SimpleQueue()

    def start(self, visit: Visit, follows: Callable[[str], bool] | None) -> None:
        url, stored = visit.entry.url, visit.stored
        if not visit.is_fetch:
            self._hand(self._readers, visit, partial(self._of_store, visit))
        elif self._firecrawl:
            self._after(self._firecrawl.page(url), visit, self._of_capture)
        elif self._engine == "browser":
            self._hand(self._tab, visit, partial(self._of_browser, visit))
        else:
            is_current = stored and stored.serves(self._engine, self._access)
            known = stored.validators if stored and is_current else None
            answer = self._fetcher.submit(url, known, Bounds(only_html=True, follows=follows))
            self._after(answer, visit, self._of_response)

    def next_finished(self, seconds: float) -> Visit | None:
        try:
            return self._finished.get(timeout=seconds)
        except queue.Empty:
            return None

    def ask_again(self, url: str) -> None:
        """Raises `FetchError` if the site no longer gives this page."""
        if self._firecrawl:
            self._fetcher.wait(self._firecrawl.page(url))
        elif self._engine == "browser":
            self._tab.submit(self._browser.open, url).result()
        else:
            self._fetcher.get(url)

    def close(self) -> None:
        with ExitStack() as closers:  # in reverse
            if self._firecrawl:
                closers.callback(self._firecrawl.close)
            closers.callback(self._fetcher.close)
            closers.callback(self._browser.close)
            closers.callback(self._tab.shutdown, cancel_futures=True)
            closers.callback(self._readers.shutdown, cancel_futures=True)

    def _after(
        self, answer: Future[Any], visit: Visit, read: Callable[[Visit, Any], Page | None]
    ) -> None:
        def step() -> Page | None:
            return read(visit, answer.result())

        answer.add_done_callback(lambda _: self._hand(self._readers, visit, step))

    def _hand(self, pool: ThreadPoolExecutor, visit: Visit, step: _Step) -> None:
        with suppress(RuntimeError):  # the crawl has been closed, and wants no more pages
            pool.submit(self._run, visit, step)

    def _run(self, visit: Visit, step: _Step) -> None:
        try:
            if (page := step()) is None:
                return
            visit.page = page
        except BaseException as error:  # noqa: BLE001  the job's own thread judges it
            visit.error = error
        self._finished.put(visit)

    def _of_store(self, visit: Visit) -> Page:
        assert visit.stored is not None
        key, url, digest = visit.stored.url_hash, visit.stored.url, visit.stored.content_hash
        with self._database.read() as connection:
            markdown, html = content_of(connection, key)
        document = parsed(html_in(html), url)
        links, language = read_links(document, key, self._search), document.culture.language
        return Page(key, url, document.title, markdown, language, digest, links, None)

    def _of_capture(self, visit: Visit, capture: Capture) -> Page:
        return self._read(visit, parsed(capture.html, capture.url), "firecrawl", {})

    def _of_browser(self, visit: Visit) -> Page:
        return self._read(visit, rendered(self._browser, visit.entry.url), "browser", {})

    def _of_response(self, visit: Visit, response: Response) -> Page | None:
        if response.status == NOT_MODIFIED:
            return self._of_store(visit)
        document, validators = page_of(response, has_columns=False), validators_in(response)
        sign = None if self._engine or refresh_target(document) else sign_of_scripts(document)
        if sign and self._record.is_worth_trying(document.url, sign):
            self._hand(self._tab, visit, partial(self._filled, visit, document, validators, sign))
            return None
        if self._engine == "http" and sign_of_scripts(document):
            validators[UNFILLED] = "true"
        return self._read(visit, document, "http", validators)

    def _filled(self, visit: Visit, sent: Document, validators: dict[str, str], sign: str) -> Page:
        problem = self._no_browser
        if problem is None and self._record.is_worth_trying(sent.url, sign):
            try:
                shown = rendered(self._browser, sent.url)
            except MissingPartError as error:
                problem = self._no_browser = str(error)
            except FetchError as error:
                problem = f"{error}."
            else:
                self._record.note(sent.url, sign, was_useful=(is_fuller := adds_to(sent, shown)))
                if is_fuller:
                    return self._read(visit, shown, "browser", {})
        headers = validators | {UNFILLED: "true"} if problem else validators
        return self._read(visit, sent, "http", headers, problem)

    def _read(
        self,
        visit: Visit,
        document: Document,
        engine: str,
        headers: dict[str, str],
        why_unfilled: str | None = None,
    ) -> Page:
        url, entry, title = tidied(document.url), visit.entry, document.title
        key = entry.url_hash if page_key(url) == page_key(entry.url) else page_key(url)
        links, markdown = (
            read_links(document, key, self._search),
            to_markdown(document.html, document.base),
        )
        digest = content_hash(document, markdown, links)
        if mark := credentials_mark(self._access):
            headers = headers | {CREDENTIALS: mark}
        html = packed(document)
        row = PageRow(key, url, title or None, markdown, html, digest, engine, headers, utc_now())
        language, target = document.culture.language, refresh_target(document)
        return Page(key, url, title, markdown, language, digest, links, row, target, why_unfilled)
