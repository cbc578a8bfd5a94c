"""Fetches and parses pages in the background, so that fetching, parsing and storing overlap.

A visit passes from the fetch loop to the parser pool, then to the browser if its page needs
scripts, and ends in a queue that the job's thread reads.
"""

import queue
import re
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial

from gleanery.core.errors import FetchError, LimitError, MissingPartError
from gleanery.core.records import utc_now
from gleanery.crawl.frontier import FrontierEntry
from gleanery.crawl.parser import (
    ParsedPage,
    ParserPool,
    ParseTask,
    RawPage,
    parse_document,
    parse_raw,
    read_links,
)
from gleanery.crawl.request import CrawlRequest, hash_credentials
from gleanery.crawl.search_term import SearchTerm
from gleanery.crawl.store import PageRow, StoredPage, read_page, stored_key
from gleanery.crawl.urls import clean_url, hash_url, path_and_query
from gleanery.curate.extraction.stored_pages import CREDENTIALS, GONE, UNFILLED, decompress_html
from gleanery.extract.event_feeds.formats import is_calendar
from gleanery.fetch.errors import NotAPageError
from gleanery.fetch.fetcher import RequestFilter
from gleanery.fetch.firecrawl import Capture
from gleanery.fetch.loader import Loader
from gleanery.fetch.response import NOT_MODIFIED, Response, find_validators, is_page, parse_html
from gleanery.html.document import Document
from gleanery.html.page_status import PageShape, judge, measure_page
from gleanery.html.text import text_of
from gleanery.store.database import Database

# The browser costs seconds a page, so it is given up after adding nothing to this many.
_MAX_FUTILE_IN_SECTION, _MAX_FUTILE_ON_SITE = 3, 8


@dataclass(frozen=True)
class CrawledPage:
    key: str
    url: str
    """Where it was found, after any redirects."""
    parsed: ParsedPage
    row: PageRow | None
    """What is to be stored. None if the stored page is still current."""
    why_unfilled: str | None = None
    """Why the browser could not load the page, though it may need its scripts."""
    earlier: PageShape | None = None
    """The last good copy, if this one is doubtful enough to be compared with it."""

    @property
    def moves_elsewhere(self) -> bool:
        return self.parsed.moves_to is not None and hash_url(self.parsed.moves_to) != self.key

    @property
    def is_rendered(self) -> bool:
        return self.row is not None and self.row.engine != "http"

    @property
    def is_unfilled(self) -> bool:
        """Whether it may need its scripts, and was fetched without them."""
        return self.row is not None and UNFILLED in self.row.headers


@dataclass
class PageVisit:
    """One attempt at a URL of the frontier. It ends with either a `page` or an `error`."""

    entry: FrontierEntry
    stored: StoredPage | None
    is_fetch: bool
    """If not, the stored page is reused with no request."""
    page: CrawledPage | None = None
    error: BaseException | None = None
    attempt: int = 1

    @property
    def own_copy(self) -> StoredPage | None:
        """The stored page of this very URL, and not of one that it was found to duplicate."""
        return self.stored if self.stored and self.stored.key == self.entry.url_hash else None

    @property
    def had_copy(self) -> bool:
        return self.own_copy is not None and GONE not in self.own_copy.headers

    def key_for(self, final_url: str) -> str:
        """The entry's key, unless the visit was redirected to another page."""
        is_own = final_url == self.entry.url or hash_url(final_url) == hash_url(self.entry.url)
        return self.entry.url_hash if is_own else hash_url(final_url)


_Step = Callable[[], CrawledPage | None]
"""Returns the page, or None if it has handed the visit to another thread."""


class Downloader:
    def __init__(
        self, loader: Loader, database: Database, request: CrawlRequest, search: SearchTerm | None
    ) -> None:
        self._loader, self._database, self._search = loader, database, search
        self._engine, self._owner = request.execution.engine, request.owner
        self._credentials = hash_credentials(request.url, request.access)
        self._render_log = _RenderLog()
        self._parsers = ParserPool()
        self._browser_thread = ThreadPoolExecutor(1, "gleanery-browser")
        self._finished: queue.SimpleQueue[PageVisit] = queue.SimpleQueue()

    def can_reuse(self, stored: StoredPage) -> bool:
        return stored.is_reusable(self._engine, self._credentials)

    def start(self, visit: PageVisit, follows: Callable[[str], bool] | None) -> None:
        """`follows` says whether to follow a redirect to a URL."""
        url, stored = visit.entry.url, visit.stored
        if not visit.is_fetch:
            self._run_in_pool(visit, partial(self._from_store, visit))
        elif self._loader.firecrawl:
            capture = self._loader.firecrawl.fetch(url)
            step = partial(self._from_capture, visit, capture)
            capture.add_done_callback(lambda _: self._run_in_pool(visit, step))
        elif self._engine == "browser":
            self._run_in_browser(visit, partial(self._load, visit))
        else:
            validators = stored.validators if stored and self.can_reuse(stored) else None
            wanted = RequestFilter(only_html=True, follows=follows)
            answer = self._loader.fetcher.submit(url, validators, wanted)
            answer.add_done_callback(partial(self._on_answer, visit))

    def next_finished(self, seconds: float) -> PageVisit | None:
        try:
            return self._finished.get(timeout=seconds)
        except queue.Empty:
            return None

    def fetch_now(self, url: str) -> CrawledPage:
        """Fetch one page outside the frontier, and wait for it. May raise `FetchError`."""
        return self._load(PageVisit(FrontierEntry(hash_url(url), url, 0, 0), None, True))

    def close(self) -> None:
        with ExitStack() as closers:  # in reverse
            closers.callback(self._loader.close)
            closers.callback(self._browser_thread.shutdown, cancel_futures=True)
            closers.callback(self._parsers.close)

    def _on_answer(self, visit: PageVisit, answer: Future[Response]) -> None:
        """This runs on the fetch loop. What fails here fails again in the step, and is reported."""

        def finish(parsed: ParsedPage | None) -> None:
            self._run(visit, partial(self._from_response, visit, answer, parsed))

        raw = None
        with suppress(Exception):
            response = answer.result()
            if response.status != NOT_MODIFIED and is_page(response):
                raw = self._raw_page(visit, response)
        self._parsers.add(ParseTask(raw, finish))

    def _run_in_pool(self, visit: PageVisit, step: _Step) -> None:
        self._parsers.add(ParseTask(None, lambda _: self._run(visit, step)))

    def _run_in_browser(self, visit: PageVisit, step: _Step) -> None:
        with suppress(RuntimeError):  # the crawl has been closed, and wants no more pages
            self._browser_thread.submit(self._run, visit, step)

    def _run(self, visit: PageVisit, step: _Step) -> None:
        try:
            if (page := step()) is None:
                return
            visit.page = page
        except BaseException as error:  # noqa: BLE001  the job's own thread judges it
            visit.error = error
        self._finished.put(visit)

    def _load(self, visit: PageVisit) -> CrawledPage:
        engine = self._engine or "http"
        return self._from_document(visit, self._loader.fetch(visit.entry.url, engine), engine)

    def _from_store(self, visit: PageVisit) -> CrawledPage:
        stored = visit.stored
        assert stored is not None
        with self._database.read() as connection:
            row = read_page(connection, stored.url_hash)
        if row is None:
            raise FetchError(stored.url, "its stored copy has been deleted")
        document = parse_html(decompress_html(row.html), stored.url)
        parsed = ParsedPage(
            document.title,
            row.md,
            document.culture.language,
            stored.content_hash,
            read_links(document, stored.key, self._search)[0],
            row.html,
            measure_page(document),
            moves_to=None,
        )
        return CrawledPage(stored.key, stored.url, parsed, None)

    def _from_capture(self, visit: PageVisit, capture: Future[Capture]) -> CrawledPage:
        return self._from_document(visit, capture.result().parse(), "firecrawl")

    def _from_document(self, visit: PageVisit, document: Document, engine: str) -> CrawledPage:
        parsed = parse_document(document, visit.key_for(document.url), self._search)
        return self._build_page(visit, document.url, parsed, engine, {})

    def _from_response(
        self, visit: PageVisit, answer: Future[Response], parsed: ParsedPage | None
    ) -> CrawledPage | None:
        response = answer.result()
        if response.status == NOT_MODIFIED:
            return self._from_store(visit)
        if is_calendar(response.body):  # scripts often send one as HTML
            raise NotAPageError(response.url, "text/calendar")
        if not is_page(response):
            raise NotAPageError(response.url, response.content_type)
        try:
            parsed = parsed or parse_raw(self._raw_page(visit, response))
        except LimitError as error:
            raise FetchError(response.url, str(error)) from error
        sign, headers = parsed.sign_of_scripts, find_validators(response)
        if sign and self._engine:  # the user chose HTTP alone
            headers[UNFILLED] = "true"
        elif sign and self._render_log.is_worth_rendering(response.url, sign):
            self._run_in_browser(visit, partial(self._render, visit, response, parsed, sign))
            return None
        return self._build_page(visit, response.url, parsed, "http", headers)

    def _render(
        self, visit: PageVisit, response: Response, parsed: ParsedPage, sign: str
    ) -> CrawledPage:
        """The page with its scripts run, if they add anything, or else as HTTP brought it."""
        url, headers, problem = response.url, find_validators(response), None
        if self._render_log.is_worth_rendering(url, sign):  # it may have learned more meanwhile
            try:
                rendered = self._loader.render(url)
            except (MissingPartError, FetchError) as error:
                problem = f"{error}." if isinstance(error, FetchError) else str(error)
                headers[UNFILLED] = "true"
            else:
                sent = self._raw_page(visit, response).to_document()
                was_useful = not _words_and_links(rendered) <= _words_and_links(sent)
                self._render_log.add(url, sign, was_useful=was_useful)
                if was_useful:
                    return self._from_document(visit, rendered, "browser")
        return replace(self._build_page(visit, url, parsed, "http", headers), why_unfilled=problem)

    def _raw_page(self, visit: PageVisit, response: Response) -> RawPage:
        is_xhtml, key = "xml" in response.content_type, visit.key_for(response.url)
        return RawPage(response.body, response.url, response.charset, is_xhtml, key, self._search)

    def _build_page(
        self, visit: PageVisit, url: str, parsed: ParsedPage, engine: str, headers: dict[str, str]
    ) -> CrawledPage:
        key = visit.key_for(url)
        if self._credentials:
            headers = headers | {CREDENTIALS: self._credentials}
        row = PageRow(
            url_hash=stored_key(key, self._owner),
            owner=self._owner,
            url=clean_url(url),
            title=parsed.title or None,
            md=parsed.markdown,
            html=parsed.html,
            content_hash=parsed.content_hash,
            engine=engine,
            headers=headers,
            fetched_at=utc_now(),
        )
        is_doubtful = parsed.shape.is_short or not parsed.shape.has_end_tag
        earlier = self._find_earlier(visit, key, row) if is_doubtful else None
        return CrawledPage(key, row.url, parsed, row, earlier=earlier)

    def _find_earlier(self, visit: PageVisit, key: str, row: PageRow) -> PageShape | None:
        """The good copy that this page would replace, or else that of the URL that led to it."""
        own = visit.own_copy
        if key == visit.entry.url_hash and (not own or own.content_hash == row.content_hash):
            return None
        with self._database.read() as connection:
            copy = read_page(connection, row.url_hash)
            if copy is None and own:
                copy = read_page(connection, own.url_hash)
        if copy is None:
            return None
        shape = measure_page(parse_html(decompress_html(copy.html), copy.url))
        return shape if judge(shape).is_ok else None


class _RenderLog:
    """Learns in which sections of a site each sign of scripts is a false alarm."""

    def __init__(self) -> None:
        # By sign and section. The section None stands for the whole site.
        self._futile: Counter[tuple[str, str | None]] = Counter()
        self._useful: set[tuple[str, str | None]] = set()

    def is_worth_rendering(self, url: str, sign: str) -> bool:
        section, site = (sign, _section(url)), (sign, None)
        if section in self._useful:
            return True
        is_site_futile = site not in self._useful and self._futile[site] >= _MAX_FUTILE_ON_SITE
        return not is_site_futile and self._futile[section] < _MAX_FUTILE_IN_SECTION

    def add(self, url: str, sign: str, *, was_useful: bool) -> None:
        tally = self._useful if was_useful else self._futile
        tally.update([(sign, _section(url)), (sign, None)])


def _section(url: str) -> str:
    return re.split(r"[/?\d]", path_and_query(url)[1:])[0]


def _words_and_links(document: Document) -> set[str]:
    body = document.parser.body
    links = {node.attributes["href"] or "" for node in document.parser.css("a[href]")}
    return links | set(text_of(body).split() if body else ())
