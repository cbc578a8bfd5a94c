"""Gets items' pages, by plain HTTP wherever that gives what the recipe's engine does."""

from collections.abc import Iterable

from gleanery.core.errors import FetchError
from gleanery.core.urls import origin
from gleanery.extract.details.page import DetailPage
from gleanery.fetch.execution import Engine
from gleanery.fetch.loader import BadPageError, require_ok
from gleanery.html.document import Document
from gleanery.html.page_status import Expected, PageShape, SiteHistory
from gleanery.scrape.details.state import DetailState
from gleanery.scrape.pages import Pages

_MATCHES_NEEDED = 3
_BAD_PAGES_RETRIED = 3


class DetailFetcher:
    def __init__(self, pages: Pages, state: DetailState) -> None:
        self._pages, self._state = pages, state
        self._sites: dict[str, SiteHistory] = {}
        self._bad_in_a_row = 0

    @property
    def window(self) -> int:
        """How many pages to have under way, so that none of the recipe's slots stands idle."""
        return 2 * self._pages.fetcher.options.concurrency

    def prefetch(self, urls: Iterable[str]) -> None:
        if not self._is_comparing:
            self._pages.prefetch(urls, self._engine)

    def get(self, url: str, title: str, listed_on: str) -> tuple[DetailPage, PageShape]:
        """Raises `BadPageError` if the site sends something else for the item with that title."""
        engine, host = self._engine, origin(url).host
        site = self._sites.setdefault(host, SiteHistory())
        expected = Expected(url, title, listed_on, site=site, is_rendered=engine != "http")

        def load() -> tuple[Document, PageShape]:
            document = self._pages.page(url, engine)
            return document, require_ok(document, expected)

        # A site that keeps refusing is not helped by asking for every page thrice.
        attempts = 1 if self._bad_in_a_row >= _BAD_PAGES_RETRIED else None
        try:
            document, shape = self._pages.judged(url, load, attempts)
        except BadPageError:
            self._bad_in_a_row += 1
            raise
        self._bad_in_a_row, page = 0, DetailPage(document)
        if self._is_comparing:
            is_same = self._is_same_by_http(url, page)
            self._state.http_matches = self._state.http_matches + 1 if is_same else -1
        return page, shape

    @property
    def _engine(self) -> Engine:
        return "http" if self._state.http_matches >= _MATCHES_NEEDED else self._state.engine

    @property
    def _is_comparing(self) -> bool:
        # One who chooses Firecrawl may want no request to come from their own address.
        return self._engine == "browser" and self._state.http_matches >= 0

    def _is_same_by_http(self, url: str, rendered: DetailPage) -> bool:
        try:
            plain = DetailPage(self._pages.get(url))
        except FetchError:
            return False  # the site serves only browsers
        texts = {leaf.value for leaf in plain.content.leaves}
        has_text = all(leaf.value in texts for leaf in rendered.content.leaves)
        return has_text and all(plain.value(s) == fact.value for s, fact in rendered.facts.items())
