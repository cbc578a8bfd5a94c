"""A scrape's pages: through any engine, or from a saved file.

To the `Loader` this adds what a scrape needs: prefetching, the recipe's cache, a browser tab that
stays on the listing, and keeping a page that analysis fetched for the walk that follows.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from contextlib import ExitStack, closing
from functools import partial
from typing import NamedTuple, TypeVar

from gleanery.core.errors import FetchError, UsageError
from gleanery.core.limits import MAX_PAGE_BYTES
from gleanery.core.notices import Notice
from gleanery.core.options import Engine
from gleanery.core.paths import path_of_file_url
from gleanery.core.settings import Settings
from gleanery.core.urls import is_web
from gleanery.extract.data.answers import DataAnswer
from gleanery.extract.data.requests import DataRequest
from gleanery.extract.links.feeds import is_feed
from gleanery.fetch.browser.tab import Browser
from gleanery.fetch.errors import BadPageError
from gleanery.fetch.fetcher import Fetcher, Payload
from gleanery.fetch.loader import Loader, retry_bad_pages
from gleanery.fetch.options import check_engine, find_endpoint
from gleanery.fetch.response import (
    Response,
    Validators,
    is_page,
    parse_html,
    parse_page,
)
from gleanery.html.document import Document
from gleanery.jobs.leases import Lease
from gleanery.scrape.firecrawl_pages import FirecrawlPages
from gleanery.scrape.identity import digest
from gleanery.scrape.learning.no_list import explain_closed_page
from gleanery.scrape.logins import add_kept_cookies, find_password
from gleanery.scrape.page_cache import CachedPage, PageCache
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.visit import Visit
from gleanery.store.pacing import SharedPacer

T = TypeVar("T")

_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(\S+) -->")
_NOT_HTML = (b"%PDF", b"PK\x03\x04", b"\x1f\x8b", b"\x89PNG", b"\xff\xd8\xff", b"bplist")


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
        pages.use_form(request.url, request.first_address.fill)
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
        firecrawl: FirecrawlPages | None = None,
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
        """How `get` parses an answer. The detail pages of an API may be JSON."""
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
    def firecrawl(self) -> FirecrawlPages:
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
