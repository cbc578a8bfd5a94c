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
from gleanery.curate.crawl.addresses import page_key, tidied
from gleanery.curate.crawl.digests import Digest, Sent, digest_of, digest_of_sent
from gleanery.curate.crawl.frontier import Entry
from gleanery.curate.crawl.page_reading import Links, read_links
from gleanery.curate.crawl.page_store import PageRow, Stored, content_of, stored_key
from gleanery.curate.crawl.privacy import credentials_mark
from gleanery.curate.crawl.readers import Errand, Readers
from gleanery.curate.crawl.request import CrawlRequest
from gleanery.curate.crawl.script_pages import BrowserRecord, adds_to
from gleanery.curate.crawl.search_term import SearchTerm
from gleanery.curate.extraction.stored_pages import CREDENTIALS, UNFILLED, html_in
from gleanery.fetch.browser import Browser
from gleanery.fetch.documents import is_page, parsed, rendered
from gleanery.fetch.fetcher import Bounds, Fetcher
from gleanery.fetch.firecrawl import Firecrawl
from gleanery.fetch.firecrawl_endpoint import endpoint_of
from gleanery.fetch.firecrawl_reply import Capture
from gleanery.fetch.http import NotAPageError, Response
from gleanery.fetch.validators import NOT_MODIFIED, validators_in
from gleanery.reading.document import Document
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
        self._engine, self._owner = request.execution.engine, request.owner
        self._credentials = credentials_mark(request.url, request.access)
        self._browser, self._record = Browser(fetcher), BrowserRecord()
        self._no_browser: str | None = None
        is_remote = self._engine == "firecrawl"
        self._firecrawl = Firecrawl(fetcher, endpoint_of(settings)) if is_remote else None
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
            answer = self._fetcher.submit(url, known, Bounds(only_html=True, follows=follows))
            answer.add_done_callback(partial(self._answered, visit))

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
        document = parsed(html_in(html), url)
        links, language = read_links(document, key, self._search)[0], document.culture.language
        return Page(key, url, document.title, markdown, language, digest, links, None)

    def _of_capture(self, visit: Visit, captured: Future[Capture]) -> Page:
        capture = captured.result()
        return self._of_document(visit, parsed(capture.html, capture.url), "firecrawl")

    def _of_browser(self, visit: Visit) -> Page:
        return self._of_document(visit, rendered(self._browser, visit.entry.url), "browser")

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
        sign, validators = digest.sign_of_scripts, validators_in(response)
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
                shown = rendered(self._browser, url)
            except MissingPartError as error:
                problem = self._no_browser = str(error)
            except FetchError as error:
                problem = f"{error}."
            else:
                is_fuller = adds_to(self._as_sent(visit, response).parsed(), shown)
                self._record.note(url, sign, was_useful=is_fuller)
                if is_fuller:
                    return self._of_document(visit, shown, "browser")
        headers = validators_in(response) | ({UNFILLED: "true"} if problem else {})
        return replace(self._page(visit, url, digest, "http", headers), why_unfilled=problem)

    def _as_sent(self, visit: Visit, response: Response) -> Sent:
        is_xhtml, key = "xml" in response.content_type, _key_of(visit, response.url)
        return Sent(response.body, response.url, response.charset, is_xhtml, key, self._search)

    def _page(
        self, visit: Visit, address: str, digest: Digest, engine: str, headers: dict[str, str]
    ) -> Page:
        title, markdown, language, hash, links, html, moves_to, _ = digest
        key, url = _key_of(visit, address), tidied(address)
        if self._credentials:
            headers = headers | {CREDENTIALS: self._credentials}
        content = (title or None, markdown, html, hash, engine, headers)
        row = PageRow(stored_key(key, self._owner), self._owner, url, *content, utc_now())
        return Page(key, url, title, markdown, language, hash, links, row, moves_to)


def _key_of(visit: Visit, url: str) -> str:
    entry = visit.entry
    is_own = url == entry.url or page_key(tidied(url)) == page_key(entry.url)
    return entry.url_hash if is_own else page_key(tidied(url))
