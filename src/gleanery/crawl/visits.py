"""Gets and reads pages in the background, so that fetching, parsing and storing overlap."""

import queue
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial

from gleanery.core.errors import FetchError, LimitError, MissingPartError
from gleanery.core.records import utc_now
from gleanery.core.settings import Settings
from gleanery.crawl.addresses import page_key, tidied
from gleanery.crawl.digests import Digest, Sent, digest_of, digest_of_sent
from gleanery.crawl.frontier import Entry
from gleanery.crawl.page_reading import Links, read_links
from gleanery.crawl.page_store import PageRow, Stored, content_of, last_copy, stored_key
from gleanery.crawl.privacy import credentials_mark
from gleanery.crawl.readers import Errand, Readers
from gleanery.crawl.request import CrawlRequest
from gleanery.crawl.script_pages import BrowserRecord, adds_to
from gleanery.crawl.search_term import SearchTerm
from gleanery.curate.extraction.stored_pages import CREDENTIALS, GONE, UNFILLED, decompress_html
from gleanery.fetch.browser.tab import Browser
from gleanery.fetch.errors import NotAPageError
from gleanery.fetch.fetcher import Fetcher, RequestFilter
from gleanery.fetch.firecrawl.client import Firecrawl
from gleanery.fetch.firecrawl.reply import Capture
from gleanery.fetch.firecrawl.request import find_endpoint
from gleanery.fetch.loader import render_page
from gleanery.fetch.response import (
    NOT_MODIFIED,
    Response,
    find_validators,
    is_page,
    parse_html,
    parse_page,
)
from gleanery.html.document import Document
from gleanery.html.page_status import PageShape, judge, measure_page
from gleanery.store.database import Database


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
    shape: PageShape
    row: PageRow | None
    """None if the stored page stands."""
    moves_to: str | None = None
    """The address to which it only sends its reader on."""
    why_unfilled: str | None = None
    earlier: PageShape | None = None
    """The last good copy, where the judge could have use for it."""

    @property
    def is_rendered(self) -> bool:
        return self.row is not None and self.row.engine != "http"

    @property
    def is_unfilled(self) -> bool:
        return self.row is not None and UNFILLED in self.row.headers


@dataclass
class Visit:
    entry: Entry
    stored: Stored | None
    is_fetch: bool
    page: Page | None = None
    error: BaseException | None = None
    attempt: int = 1

    @property
    def own_copy(self) -> Stored | None:
        """What is stored of this very address, and not of one that it was found to equal."""
        return self.stored if self.stored and self.stored.key == self.entry.url_hash else None

    @property
    def had_copy(self) -> bool:
        return self.own_copy is not None and GONE not in self.own_copy.headers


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
        self._engine, self._owner = request.execution.engine, request.owner
        self._credentials = credentials_mark(request.url, request.access)
        self._browser, self._record = Browser(fetcher), BrowserRecord()
        self._no_browser: str | None = None
        is_remote = self._engine == "firecrawl"
        self._firecrawl = Firecrawl(fetcher, find_endpoint(settings)) if is_remote else None
        self._readers = Readers()
        self._tab = ThreadPoolExecutor(1, "gleanery-browser")
        self._finished: queue.SimpleQueue[Visit] = queue.SimpleQueue()

    def can_reuse(self, stored: Stored) -> bool:
        return stored.serves(self._engine, self._credentials)

    def start(self, visit: Visit, follows: Callable[[str], bool] | None) -> None:
        url, stored = visit.entry.url, visit.stored
        if not visit.is_fetch:
            self._hand_to_readers(visit, partial(self._of_store, visit))
        elif self._firecrawl:
            captured = self._firecrawl.page(url)
            step = partial(self._of_capture, visit, captured)
            captured.add_done_callback(lambda _: self._hand_to_readers(visit, step))
        elif self._engine == "browser":
            self._hand_to_tab(visit, partial(self._of_browser, visit))
        else:
            known = stored.validators if stored and self.can_reuse(stored) else None
            answer = self._fetcher.submit(
                url, known, RequestFilter(only_html=True, follows=follows)
            )
            answer.add_done_callback(partial(self._answered, visit))

    def next_finished(self, seconds: float) -> Visit | None:
        try:
            return self._finished.get(timeout=seconds)
        except queue.Empty:
            return None

    def ask_again(self, url: str) -> Page:
        """Raises `FetchError` if the site no longer gives this page."""
        if self._firecrawl:
            capture = self._fetcher.wait(self._firecrawl.page(url))
            document = parse_html(capture.html, capture.url)
        elif self._engine == "browser":
            document = self._tab.submit(render_page, self._browser, url).result()
        else:
            document = parse_page(self._fetcher.get(url))
        visit = Visit(Entry(page_key(url), url, 0, 0), None, True)
        return self._of_document(visit, document, self._engine or "http")

    def close(self) -> None:
        with ExitStack() as closers:  # in reverse
            if self._firecrawl:
                closers.callback(self._firecrawl.close)
            closers.callback(self._fetcher.close)
            closers.callback(self._browser.close)
            closers.callback(self._tab.shutdown, cancel_futures=True)
            closers.callback(self._readers.close)

    def _answered(self, visit: Visit, answer: Future[Response]) -> None:
        """This runs on the fetch loop. Whatever fails here fails again where it is reported."""

        def finish(digest: Digest | None) -> None:
            self._run(visit, partial(self._of_response, visit, answer, digest))

        sent = None
        with suppress(Exception):
            if (response := answer.result()).status != NOT_MODIFIED and is_page(response):
                sent = self._as_sent(visit, response)
        self._readers.add(Errand(sent, finish))

    def _hand_to_readers(self, visit: Visit, step: _Step) -> None:
        self._readers.add(Errand(None, lambda _: self._run(visit, step)))

    def _hand_to_tab(self, visit: Visit, step: _Step) -> None:
        with suppress(RuntimeError):  # the crawl has been closed, and wants no more pages
            self._tab.submit(self._run, visit, step)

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
        key, url, digest = visit.stored.key, visit.stored.url, visit.stored.content_hash
        with self._database.read() as connection:
            markdown, html = content_of(connection, visit.stored.url_hash)
        document = parse_html(decompress_html(html), url)
        links, language = read_links(document, key, self._search)[0], document.culture.language
        return Page(
            key,
            url,
            document.title,
            markdown,
            language,
            digest,
            links,
            measure_page(document),
            None,
        )

    def _of_capture(self, visit: Visit, captured: Future[Capture]) -> Page:
        capture = captured.result()
        return self._of_document(visit, parse_html(capture.html, capture.url), "firecrawl")

    def _of_browser(self, visit: Visit) -> Page:
        return self._of_document(visit, render_page(self._browser, visit.entry.url), "browser")

    def _of_document(self, visit: Visit, document: Document, engine: str) -> Page:
        digest = digest_of(document, _key_of(visit, document.url), self._search)
        return self._page(visit, document.url, digest, engine, {})

    def _of_response(
        self, visit: Visit, answer: Future[Response], digest: Digest | None
    ) -> Page | None:
        response = answer.result()
        if response.status == NOT_MODIFIED:
            return self._of_store(visit)
        if not is_page(response):
            raise NotAPageError(response.url, response.content_type)
        try:
            digest = digest or digest_of_sent(self._as_sent(visit, response))
        except LimitError as error:
            raise FetchError(response.url, str(error)) from error
        sign, validators = digest.sign_of_scripts, find_validators(response)
        if sign and self._engine:
            validators[UNFILLED] = "true"
        elif sign and self._record.is_worth_trying(response.url, sign):
            self._hand_to_tab(visit, partial(self._filled, visit, response, digest, sign))
            return None
        return self._page(visit, response.url, digest, "http", validators)

    def _filled(self, visit: Visit, response: Response, digest: Digest, sign: str) -> Page:
        url, problem = response.url, self._no_browser
        if problem is None and self._record.is_worth_trying(url, sign):
            try:
                shown = render_page(self._browser, url)
            except MissingPartError as error:
                problem = self._no_browser = str(error)
            except FetchError as error:
                problem = f"{error}."
            else:
                is_fuller = adds_to(self._as_sent(visit, response).parsed(), shown)
                self._record.note(url, sign, was_useful=is_fuller)
                if is_fuller:
                    return self._of_document(visit, shown, "browser")
        headers = find_validators(response) | ({UNFILLED: "true"} if problem else {})
        return replace(self._page(visit, url, digest, "http", headers), why_unfilled=problem)

    def _as_sent(self, visit: Visit, response: Response) -> Sent:
        is_xhtml, key = "xml" in response.content_type, _key_of(visit, response.url)
        return Sent(response.body, response.url, response.charset, is_xhtml, key, self._search)

    def _page(
        self, visit: Visit, address: str, digest: Digest, engine: str, headers: dict[str, str]
    ) -> Page:
        title, markdown, language, hash, links, html, shape, moves_to, _ = digest
        key, url = _key_of(visit, address), tidied(address)
        if self._credentials:
            headers = headers | {CREDENTIALS: self._credentials}
        content = (title or None, markdown, html, hash, engine, headers)
        row = PageRow(stored_key(key, self._owner), self._owner, url, *content, utc_now())
        page = Page(key, url, title, markdown, language, hash, links, shape, row, moves_to)
        is_doubtful = shape.is_short or not shape.has_end_tag
        return replace(page, earlier=self._earlier(visit, page)) if is_doubtful else page

    def _earlier(self, visit: Visit, page: Page) -> PageShape | None:
        """The copy that this page would replace, or else that of the address that led to it."""
        own = visit.own_copy
        if page.key == visit.entry.url_hash and (not own or own.content_hash == page.content_hash):
            return None
        with self._database.read() as connection:
            copy = last_copy(connection, stored_key(page.key, self._owner))
            copy = copy or (last_copy(connection, own.url_hash) if own else None)
        shape = measure_page(parse_html(copy[1], copy[0])) if copy else None
        return shape if shape and judge(shape).is_ok else None


def _key_of(visit: Visit, url: str) -> str:
    entry = visit.entry
    is_own = url == entry.url or page_key(tidied(url)) == page_key(entry.url)
    return entry.url_hash if is_own else page_key(tidied(url))
