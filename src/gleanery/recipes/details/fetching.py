"""Gets items' pages, by plain HTTP wherever that gives what the recipe's engine does."""

from collections.abc import Iterable

from gleanery.core.errors import FetchError
from gleanery.fetch.execution import Engine
from gleanery.reading.details.page import DetailPage
from gleanery.recipes.details.state import DetailState
from gleanery.recipes.pages import Pages

_MATCHES_NEEDED = 3


class DetailFetcher:
    def __init__(self, pages: Pages, state: DetailState) -> None:
        self._pages, self._state = pages, state

    @property
    def window(self) -> int:
        """How many pages to have under way, so that none of the recipe's slots stands idle."""
        return 2 * self._pages.fetcher.options.concurrency

    def prefetch(self, urls: Iterable[str]) -> None:
        if not self._is_comparing:
            self._pages.prefetch(urls, self._engine)

    def get(self, url: str) -> DetailPage:
        page = DetailPage(self._pages.page(url, self._engine))
        if self._is_comparing:
            is_same = self._is_same_by_http(url, page)
            self._state.http_matches = self._state.http_matches + 1 if is_same else -1
        return page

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
