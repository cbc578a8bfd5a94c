"""Gets a listing's pages as parsed documents: through any engine, or from a saved file."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from typing import NamedTuple, TypeVar

from selectolax.lexbor import LexborNode

from gleanery.core.errors import FetchError, UsageError
from gleanery.core.limits import MAX_PAGE_BYTES
from gleanery.core.paths import path_of_file_url
from gleanery.core.urls import is_web
from gleanery.fetch.browser import Browser, Target
from gleanery.fetch.documents import is_page, page_of, parsed, rendered
from gleanery.fetch.execution import Engine
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.http import Response
from gleanery.fetch.loader import BadPageError, retry_bad_pages
from gleanery.html.document import Document
from gleanery.html.refresh import refresh_target
from gleanery.scrape.firecrawl.pages import FirecrawlPages
from gleanery.scrape.page_copies import Copy, PageCopies, copy_key

T = TypeVar("T")

_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(\S+) -->")
_NOT_HTML = (b"%PDF", b"PK\x03\x04", b"\x1f\x8b", b"\x89PNG", b"\xff\xd8\xff", b"bplist")
_MAX_REFRESHES = 3


class _Request(NamedTuple):
    answer: Future[Response]
    key: str
    copy: Copy | None


class Pages:
    def __init__(
        self,
        fetcher: Fetcher,
        saved_from: str | None = None,
        firecrawl: FirecrawlPages | None = None,
    ) -> None:
        self.fetcher = fetcher
        self.browser = Browser(fetcher)
        self.copies: PageCopies | None = None
        """Once set, requests by HTTP are conditional."""
        self.last_landing: str | None = None
        """Where page one was, after any redirects, in the recipe's last good run."""
        self._firecrawl = firecrawl
        self._side_browser = Browser(fetcher)
        self._saved_from = saved_from
        self._kept: dict[str, Document | FetchError] = {}
        self._coming: dict[str, _Request] = {}
        self._unjudged: dict[str, list[str]] = {}
        """By address, the keys of the copies that its last answer made."""

    @property
    def firecrawl(self) -> FirecrawlPages:
        if self._firecrawl is None:
            raise UsageError(
                "This Source was learned through Firecrawl, which is used only when chosen. "
                "Pass --engine firecrawl."
            )
        return self._firecrawl

    def page(self, url: str, engine: Engine, *, keep: bool = False) -> Document:
        """Any one page through that engine. A walk that is under way is not disturbed.

        `keep` is as for `get`, except that the browser keeps nothing.
        """
        if engine == "http" or not is_web(url):
            return self.get(url, keep=keep)
        if engine == "firecrawl":
            return self.firecrawl.get(url, keep=keep)
        return rendered(self._side_browser, url)

    def get(self, url: str, *, keep: bool = False) -> Document:
        """The page by HTTP. With `keep`, the next call gets the same outcome with no request."""
        outcome = self._kept.pop(url, None) or self._outcome(url)
        if keep:
            self._kept[url] = outcome
        if isinstance(outcome, FetchError):
            raise outcome
        return outcome

    def judged(self, url: str, load: Callable[[], T], attempts: int | None = None) -> T:
        """Call `load`, which gets and judges that page, again while it raises `BadPageError`.

        Only a page that passes through here is kept as a copy.
        """

        def attempt() -> T:
            try:
                loaded = load()
            except BadPageError:
                self._forget(url)
                raise
            for key in self._unjudged.pop(url, ()):
                if self.copies:
                    self.copies.accept(key)
            return loaded

        return retry_bad_pages(self.fetcher, attempt, attempts)

    def prefetch(self, urls: Iterable[str], engine: Engine = "http") -> None:
        """Start on pages that `page` will be asked for. The browser loads only one at a time."""
        if engine == "firecrawl":
            self.firecrawl.prefetch(urls)
        for url in urls if engine == "http" else ():
            if url not in self._coming and url not in self._kept:
                self._coming[url] = self._ask(url)

    def snapshot(self) -> Document:
        """The browser's page as it stands."""
        url, html = self.browser.snapshot()
        return parsed(html, url)

    def close(self) -> None:
        with ExitStack() as closers:  # in reverse: the Fetcher's requests end before their client
            if self._firecrawl is not None:
                closers.callback(self._firecrawl.close)
            closers.callback(self.fetcher.close)
            closers.callback(self._side_browser.close)
            closers.callback(self.browser.close)

    def _outcome(self, url: str) -> Document | FetchError:
        try:
            return self._fetched(url) if is_web(url) else self._from_file(url)
        except FetchError as error:
            return error

    def _fetched(self, url: str) -> Document:
        requests = [self._coming.pop(url) if url in self._coming else self._ask(url)]
        document = self._answer(requests[0])
        while len(requests) <= _MAX_REFRESHES and (target := refresh_target(document)):
            requests.append(self._ask(target))
            document = self._answer(requests[-1])
        self._unjudged[url] = [request.key for request in requests]
        return document

    def _forget(self, url: str) -> None:
        """Make the next call for the page ask the site again."""
        self._kept.pop(url, None)
        if self._firecrawl:
            self._firecrawl.forget(url)
        for key in self._unjudged.pop(url, ()):
            if self.copies:
                self.copies.reject(key)

    def _ask(self, url: str) -> _Request:
        key = copy_key(url, self.fetcher.options.access)
        copy = self.copies.find(key) if self.copies else None
        return _Request(self.fetcher.submit(url, copy.validators if copy else None), key, copy)

    def _answer(self, request: _Request) -> Document:
        response = self.fetcher.wait(request.answer)
        if self.copies and is_page(response):
            response = self.copies.settle(request.key, request.copy, response)
        return page_of(response)

    def _from_file(self, url: str) -> Document:
        path = path_of_file_url(url)
        try:
            with path.open("rb") as file:
                body = file.read(MAX_PAGE_BYTES + 1)
        except OSError as error:
            raise FetchError(str(path), error.strerror or str(error)) from error
        if body.startswith(_NOT_HTML) or re.match(rb"(?:From: <Saved|MIME-Version:)", body):
            raise FetchError(str(path), "it is not HTML. Save the page as 'Webpage, HTML only'")
        xhtml = path.suffix.lower() == ".xhtml"
        document = parsed(body, self._saved_from or url, xhtml=xhtml, name=str(path))
        origin = None if self._saved_from else _address_in(document)
        return parsed(document.html, origin) if origin else document


def targets_of(document: Document, nodes: Sequence[LexborNode]) -> list[Target]:
    """The snapshot's elements, in the form by which the browser finds them again."""
    places: dict[int, Target] = {}
    wanted = {node.mem_id for node in nodes}
    tags = {node.tag or "" for node in nodes}
    counts: Counter[str] = Counter()
    for node in document.parser.css("*") if nodes else ():
        if (tag := node.tag or "") in tags:
            if node.mem_id in wanted:
                places[node.mem_id] = (tag, counts[tag])
            counts[tag] += 1
    return [places[node.mem_id] for node in nodes]


def _address_in(document: Document) -> str | None:
    """The address that a saved page gives as its own."""
    comment = _SAVED_FROM.search(document.html, 0, 2000)
    nodes = document.parser.css("link[rel=canonical][href], meta[property='og:url'][content]")
    stated = [node.attributes.get("href") or node.attributes.get("content") for node in nodes]
    urls = map(document.link, [comment[1], *stated] if comment else stated)
    return next((url for url in urls if url and is_web(url)), None)
