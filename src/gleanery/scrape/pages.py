"""A scrape's pages: through any engine, or from a saved file.

To the `Loader` this adds what a scrape needs: prefetching, the recipe's cache, a browser tab that
stays on the listing, and keeping a page that analysis fetched for the walk that follows.
"""

import re
import zlib
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import partial
from typing import NamedTuple, TypeVar

import sqlalchemy as sa

from gleanery.core.errors import FetchError, UsageError
from gleanery.core.limits import MAX_PAGE_BYTES
from gleanery.core.notices import Notice
from gleanery.core.options import Engine
from gleanery.core.paths import path_of_file_url
from gleanery.core.records import utc_now
from gleanery.core.settings import Settings
from gleanery.core.text import storable
from gleanery.core.urls import is_web
from gleanery.extract.data.answers import DataAnswer
from gleanery.extract.data.requests import DataRequest
from gleanery.extract.links.feeds import is_feed
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.plan import ListPlan
from gleanery.fetch.browser.tab import Browser
from gleanery.fetch.errors import BadPageError
from gleanery.fetch.fetcher import Fetcher, Payload
from gleanery.fetch.firecrawl import LONG_WAIT_MS, Capture, Firecrawl, PagingActions
from gleanery.fetch.loader import Loader, retry_bad_pages
from gleanery.fetch.options import FirecrawlEndpoint, check_engine, find_endpoint
from gleanery.fetch.response import (
    NOT_MODIFIED,
    Response,
    Validators,
    find_validators,
    is_page,
    may_be_cached,
    parse_html,
    parse_page,
)
from gleanery.html.document import Document
from gleanery.jobs.leases import Lease
from gleanery.scrape.identity import digest
from gleanery.scrape.learning.no_list import explain_closed_page
from gleanery.scrape.logins import add_kept_cookies, find_password
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.visit import Visit
from gleanery.store.database import Database, upsert
from gleanery.store.pacing import SharedPacer
from gleanery.store.schema import page_copies

_FASTEST_COMPRESSION = 1
T = TypeVar("T")

_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(\S+) -->")
_NOT_HTML = (b"%PDF", b"PK\x03\x04", b"\x1f\x8b", b"\x89PNG", b"\xff\xd8\xff", b"bplist")


@dataclass(frozen=True)
class CachedPage:
    url: str
    """Where the page came from, after any redirects."""
    headers: dict[str, str]
    body: bytes
    """Compressed."""


class PageCache:
    """A recipe's copies of its pages, for when a site answers 304. Only a good page is kept.

    For the job's own thread: it reads the database, and writes to it only in `store`.
    """

    def __init__(self, database: Database, recipe_id: str | None) -> None:
        self._database = database
        self._recipe_id = recipe_id
        self._unsaved: dict[str, CachedPage | None] = {}
        """None stands for a copy that is to be deleted."""
        self._unjudged: dict[str, CachedPage | None] = {}
        self._stored: set[str] | None = None
        self._confirmed: set[str] = set()
        """The copies that are still good, of which only the time of use is to be written."""
        self._answered: set[str] = set()
        self._served: set[str] = set()
        self.unchanged = 0
        """How many pages the site said were as an earlier run had them."""

    def find(self, key: str) -> CachedPage | None:
        if key in self._unsaved or self._recipe_id is None:
            return self._unsaved.get(key)
        own = page_copies.c.recipe_id == self._recipe_id
        if self._stored is None:
            keys = sa.select(page_copies.c.url_hash).where(own)
            with self._database.read() as connection:
                self._stored = set(connection.scalars(keys))
        if key not in self._stored:
            return None
        query = sa.select(*page_copies.c["url", "headers", "body"])
        with self._database.read() as connection:
            row = connection.execute(query.where(own, page_copies.c.url_hash == key)).first()
        return CachedPage(*row) if row else None

    def resolve(self, key: str, copy: CachedPage | None, response: Response) -> Response:
        """The page that the answer stands for. `copy` is the one that the request asked about."""
        is_first_answer = key not in self._answered
        self._answered.add(key)
        if copy is not None and response.status == NOT_MODIFIED:
            if is_first_answer:
                self.unchanged += 1
            self._served.add(key)
            return self._confirm(key, copy, response)
        new = _make_copy(response)
        if new or copy:
            self._unjudged[key] = new
        return response

    def accept(self, keys: list[str]) -> None:
        """Keep these answers, which proved to make a good page."""
        self._unsaved |= {key: self._unjudged.pop(key) for key in keys if key in self._unjudged}

    def reject(self, key: str) -> None:
        """Drop the last answer. If that was the stored copy itself, the copy goes too."""
        if key in self._unjudged:
            del self._unjudged[key]
        elif key in self._served:
            self._unsaved[key] = None

    def store(self, connection: sa.Connection, recipe_id: str) -> None:
        """Write what was noted since the last call."""
        now, key_column = utc_now(), page_copies.c.url_hash
        own = page_copies.c.recipe_id == recipe_id
        touch = page_copies.update().values(used_at=now)
        for key in self._confirmed:
            connection.execute(touch.where(own, key_column == key))
        for key, copy in self._unsaved.items():
            if copy is None:
                connection.execute(page_copies.delete().where(own, key_column == key))
                continue
            values = asdict(copy) | {"used_at": now}
            insert = upsert(connection, page_copies).values(
                recipe_id=recipe_id, url_hash=key, **values
            )
            connection.execute(
                insert.on_conflict_do_update(index_elements=["recipe_id", "url_hash"], set_=values)
            )
        if self._stored is not None:
            self._stored.update(self._unsaved)
        self._recipe_id, self._unsaved, self._confirmed = recipe_id, {}, set()

    def forget_unused(self, connection: sa.Connection, recipe_id: str, since: datetime) -> None:
        """Delete the copies of pages that no run has asked for since that moment."""
        self.store(connection, recipe_id)
        unused = (page_copies.c.recipe_id == recipe_id) & (page_copies.c.used_at < since)
        connection.execute(page_copies.delete().where(unused))

    def _confirm(self, key: str, copy: CachedPage, response: Response) -> Response:
        headers = copy.headers | find_validators(response)
        if not may_be_cached(response):
            self._unsaved[key] = None
        elif headers != copy.headers:
            self._unsaved[key] = CachedPage(copy.url, headers, copy.body)
        else:
            self._confirmed.add(key)
        return Response(
            response.url,
            200,
            headers,
            zlib.decompress(copy.body),
            content_type=headers["content-type"],
            charset=headers["charset"] or None,
        )


def _make_copy(response: Response) -> CachedPage | None:
    validators = find_validators(response)
    if response.status != 200 or not validators or not may_be_cached(response):
        return None
    form = {
        "content-type": storable(response.content_type),
        "charset": storable(response.charset or ""),
    }
    return CachedPage(
        response.url, validators | form, zlib.compress(response.body, _FASTEST_COMPRESSION)
    )


def open_pages(request: ScrapeRequest, settings: Settings, lease: Lease) -> "Pages":
    engine = request.overrides.engine
    check_engine(engine, settings, request.access)
    access, password = add_kept_cookies(lease, request), find_password(lease, request.access)
    options = (request.pace or request.execution).options(access, settings)
    fetcher = Fetcher(options, SharedPacer(lease.database), lease.stop)
    firecrawl = None
    if engine == "firecrawl":
        firecrawl = FirecrawlPages(fetcher, find_endpoint(settings), request.extraction.page_count)
    pages = Pages(fetcher, request.base_url, firecrawl, engine=engine, password=password)
    with ExitStack() as on_failure:
        on_failure.callback(pages.close)
        pages.use_form(request.url, request.addresses[0].fill)
        on_failure.pop_all()
    return pages


class _PendingPage(NamedTuple):
    answer: Future[Response]
    key: str
    cached: CachedPage | None


class Pages:
    def __init__(
        self,
        fetcher: Fetcher,
        saved_from: str | None = None,
        firecrawl: "FirecrawlPages | None" = None,
        *,
        engine: Engine | None = None,
        password: str | None = None,
    ) -> None:
        """`engine` is the user's choice, if any. `password` is for the login in the access."""
        self.fetcher = fetcher
        self._visit = Visit(fetcher, engine, password, self._drop_unread)
        client = firecrawl.client if firecrawl else None
        self.loader = Loader(fetcher, client, self._request, self._visit.render_aside)
        self.browser: Browser = self._visit.tab
        self.cache: PageCache | None = None
        """Once set, requests by HTTP are conditional."""
        self.answers: dict[DataRequest, DataAnswer] = {}
        """The data that analysis has asked for, so that the walk does not ask again."""
        self.read_page: Callable[[Response], Document] = parse_page
        self.landing: str | None = None
        """Where the page of a site's own API was, after any redirects."""
        self._firecrawl = firecrawl
        self._saved_from = saved_from
        self._kept: dict[str, Document | FetchError] = {}
        self._pending: dict[str, _PendingPage] = {}
        self._unjudged: dict[str, list[str]] = {}
        """By address, the cache keys of the answers that its last load took."""
        self._keys_of_load: list[str] = []
        self._peeked: dict[str, tuple[Response | FetchError, list[str]]] = {}

    @property
    def firecrawl(self) -> "FirecrawlPages":
        if self._firecrawl is None:
            message = "This Source was learned through Firecrawl, which is used only when chosen."
            raise UsageError(Notice(message, "firecrawl_not_chosen"))
        return self._firecrawl

    def get(self, url: str, engine: Engine = "http", *, keep: bool = False) -> Document:
        """Any one page through that engine. A walk in `browser` is not disturbed.

        With `keep`, the next call gets the same outcome with no request, except in the browser.
        """
        if engine == "firecrawl" and is_web(url):
            return self.firecrawl.get(url, keep=keep)
        if engine == "browser" and is_web(url):
            return self.loader.render(url)
        outcome = self._kept.pop(url, None) or self._try_to_load(url)
        if keep:
            self._kept[url] = outcome
        if isinstance(outcome, FetchError):
            raise outcome
        return outcome

    def peek(self, url: str) -> Response:
        """The answer to a plain request, of any type. The next `get` or `send` takes the same."""
        if url not in self._peeked:
            keys: list[str] = []
            self._keys_of_load = keys
            try:
                self._peeked[url] = self._request(url), keys
            except FetchError as error:
                self._peeked[url] = error, keys
        outcome, _ = self._peeked[url]
        if isinstance(outcome, FetchError):
            raise outcome
        return outcome

    def send(self, url: str, payload: Payload) -> Response:
        """The answer to a request for data, which is neither cached nor parsed."""
        if url in self._peeked and payload.body is None:
            response = self._request(url)
            if not is_page(response) or is_feed(response.body):
                return response
        if payload.body is None and self._visit.is_form(url):
            return self._request(url)
        return self._visit.send(url, partial(self.fetcher.send, url, payload))

    def visit(self, url: str) -> Response:
        """The page as it is sent, under the run's login but with no form filled in."""
        return self._visit.send(url, partial(self.fetcher.get, url))

    def refetch(self, url: str) -> Document:
        """The page by HTTP once more. What is kept of it for the next `get` is left alone."""
        return parse_page(self._visit.fetch(url, partial(self.fetcher.get, url)))

    def use_form(self, url: str, values: Mapping[str, str]) -> None:
        """From now on, the page at `url` is what its form answers to these values."""
        if values and not is_web(url):
            raise UsageError("The form of a saved file cannot be sent. Give the page's URL.")
        if values and self._firecrawl:
            message = "The firecrawl engine cannot fill in a form."
            raise UsageError(Notice(message, "credentials_need_browser"))
        self._visit.use_form(url, values)

    def has_form(self, url: str) -> bool:
        return self._visit.is_form(url)

    def retry_until_ok(self, url: str, load: Callable[[], T], attempts: int | None = None) -> T:
        """Call `load`, which gets and judges that page, again while it raises `BadPageError`.

        Only a page that passes through here enters the cache.
        """

        def attempt() -> T:
            try:
                loaded = load()
            except BadPageError:
                self._forget(url)
                raise
            if self.cache:
                self.cache.accept(self._unjudged.pop(url, []))
            return loaded

        try:
            return retry_bad_pages(self.fetcher, attempt, attempts)
        except FetchError as error:
            if (explained := explain_closed_page(error, url)) is error:
                raise
            raise explained from error

    def prefetch(self, urls: Iterable[str], engine: Engine = "http") -> None:
        """Start on pages that `get` will be asked for. The browser loads only one at a time."""
        if engine == "firecrawl":
            self.firecrawl.prefetch(urls)
        elif engine == "http":
            for url in urls:
                is_new = url not in self._pending and url not in self._kept
                if is_new and self._visit.can_prefetch(url):
                    self._pending[url] = self._submit(url)

    def render(self, url: str) -> Document:
        """Open the page in `browser`, where it stays to be clicked or scrolled."""
        return self._visit.render(url)

    def snapshot(self) -> Document:
        """The browser's page as it stands."""
        url, html = self.browser.snapshot()
        return parse_html(html, url)

    def close(self) -> None:
        with closing(self.loader):
            self._visit.close()

    def _try_to_load(self, url: str) -> Document | FetchError:
        self._keys_of_load = self._unjudged[url] = []
        try:
            if is_web(url):
                return self.loader.fetch(url, read=self.read_page)
            return _read_saved_page(url, self._saved_from)
        except FetchError as error:
            return error

    def _request(self, url: str) -> Response:
        """The loader's way to HTTP. It takes a prefetched answer, and the cached page for a 304."""
        if url in self._peeked:
            outcome, keys = self._peeked.pop(url)
            self._keys_of_load += keys
            if isinstance(outcome, FetchError):
                raise outcome
            return outcome
        return self._visit.fetch(url, partial(self._download, url))

    def _download(self, url: str) -> Response:
        answer, key, cached = self._pending.pop(url) if url in self._pending else self._submit(url)
        response = self.fetcher.wait(answer)
        self._keys_of_load.append(key)
        if self.cache and is_page(response):
            return self.cache.resolve(key, cached, response)
        return response

    def _drop_unread(self) -> None:
        """Forget the answers that no one has taken yet. They were for another search or session."""
        for pending in self._pending.values():
            pending.answer.cancel()
        self._pending, self._kept, self._peeked = {}, {}, {}
        self.answers.clear()

    def _forget(self, url: str) -> None:
        """Make the next call for the page ask the site again."""
        self._kept.pop(url, None)
        if self._firecrawl:
            self._firecrawl.forget(url)
        for key in self._unjudged.pop(url, ()):
            if self.cache:
                self.cache.reject(key)

    def _submit(self, url: str) -> _PendingPage:
        # Other headers or cookies may get another page with the same date, so they are in the key.
        access = self.fetcher.options.access
        # So may another user, or another search that the site keeps in its session.
        visitor = filter(None, (access.login, self._visit.values))
        key = digest([url, access.headers, access.cookies, *visitor])
        cached = self.cache.find(key) if self.cache else None
        validators = Validators(cached.url, cached.headers) if cached else None
        return _PendingPage(self.fetcher.submit(url, validators), key, cached)


class FirecrawlPages:
    """Pages through Firecrawl. Each costs a credit, so what one stage got is kept for the next."""

    def __init__(
        self, fetcher: Fetcher, endpoint: FirecrawlEndpoint, max_pages: int | None = None
    ) -> None:
        self.fetcher = fetcher
        self.client = Firecrawl(fetcher, endpoint)
        self._max_pages = max_pages
        self._pending: dict[str, Future[Capture]] = {}
        self._waited_for: set[str] = set()
        self._kept: dict[str, Document] = {}
        self._batches: dict[str, tuple[PagingActions, Future[list[Capture]]]] = {}

    def get(self, url: str, *, keep: bool = False) -> Document:
        """With `keep`, the next call gets the same outcome with no request."""
        if url not in self._kept:
            self.prefetch([url])
            capture = self.fetcher.wait(self._pending[url] if keep else self._pending.pop(url))
            self._kept[url] = capture.parse()
        self._pending.pop(url, None)
        return self._kept[url] if keep else self._kept.pop(url)

    def get_listing(self, url: str, plan: ListPlan, *, keep: bool = False) -> Document:
        """As `get`, but a page without items is not believed until its scripts have had time."""
        document = self.get(url, keep=keep)
        if not extract(document, plan) and self.refetch_with_wait(url, document):
            return self.get(url, keep=keep)
        return document

    def refetch_with_wait(self, url: str, document: Document) -> bool:
        """Have the next `get` see the page after a long wait. False if that cannot help."""
        if url in self._waited_for or not document.has_scripts:
            return False
        self._waited_for.add(url)
        self._kept.pop(url, None)
        self._pending[url] = self.client.fetch(url, LONG_WAIT_MS)
        return True

    def prefetch(self, urls: Iterable[str]) -> None:
        for url in urls:
            if url not in self._pending and url not in self._kept:
                self._pending[url] = self.client.fetch(url)

    def has(self, url: str) -> bool:
        return url in self._kept

    def forget(self, url: str) -> None:
        self._kept.pop(url, None)

    def keep(self, url: str, document: Document) -> None:
        """Have the next `get` return a page whose scripts have had their time."""
        self._kept[url] = document
        self._waited_for.add(url)

    def run_actions(self, url: str, moves: PagingActions) -> list[Capture]:
        """The snapshots of the listing under these moves. The outcome stays until forgotten."""
        if url not in self._batches or self._batches[url][0] != moves:
            self._batches[url] = moves, self.client.run_actions(url, moves, self._max_pages)
        captures = self.fetcher.wait(self._batches[url][1])
        if reported := [capture for capture in captures if capture.report]:  # by our paging script
            return reported
        raise FetchError(url, "Firecrawl's answer shows no sign that its actions were run")

    def reuse_actions_for(self, url: str, moves: PagingActions) -> None:
        """Have `run_actions` answer these moves with the snapshots that it has."""
        self._batches[url] = moves, self._batches[url][1]

    def forget_actions(self, url: str) -> None:
        self._batches.pop(url, None)


def _read_saved_page(url: str, saved_from: str | None) -> Document:
    path = path_of_file_url(url)
    try:
        with path.open("rb") as file:
            body = file.read(MAX_PAGE_BYTES + 1)
    except OSError as error:
        raise FetchError(str(path), error.strerror or str(error)) from error
    if body.startswith(_NOT_HTML) or re.match(rb"(?:From: <Saved|MIME-Version:)", body):
        raise FetchError(str(path), "it is not HTML. Save the page as 'Webpage, HTML only'")
    xhtml = path.suffix.lower() == ".xhtml"
    document = parse_html(body, saved_from or url, xhtml=xhtml, name=str(path))
    origin = None if saved_from else _find_own_address(document)
    return parse_html(document.html, origin) if origin else document


def _find_own_address(document: Document) -> str | None:
    """The address that a saved page gives as its own."""
    comment = _SAVED_FROM.search(document.html, 0, 2000)
    nodes = document.parser.css("link[rel=canonical][href], meta[property='og:url'][content]")
    stated = [node.attributes.get("href") or node.attributes.get("content") for node in nodes]
    urls = map(document.link, [comment[1], *stated] if comment else stated)
    return next((url for url in urls if url and is_web(url)), None)
