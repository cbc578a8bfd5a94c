"""The pages that a dataset's items link to: which are still to be read, and getting them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from hashlib import blake2b
from typing import NamedTuple

from gleanery.core.errors import FetchError
from gleanery.core.options import Engine
from gleanery.core.urls import canonical_url, is_web
from gleanery.datasets.items import ItemLink, stream_links
from gleanery.extract.details.page import DetailPage
from gleanery.extract.details.plan import ERROR, MARKDOWN
from gleanery.fetch.errors import BadPageError
from gleanery.html.document import Document
from gleanery.html.page_status import Expected, PageShape
from gleanery.scrape.pages import Pages
from gleanery.scrape.run.detail_state import DetailState
from gleanery.store.database import Database

SAMPLE_SIZE = 10
"""How many pages the columns are learned from."""
_MATCHES_NEEDED = 3
_BAD_PAGES_RETRIED = 3


class DetailLink(NamedTuple):
    url: str | None
    """None for an item with no page of its own."""
    items: list[str]
    """The ids of the items that lead there."""
    listed_on: str


class PendingLinks:
    """The distinct links of the items that have no details yet. Only their hashes are held."""

    def __init__(self, database: Database, dataset_id: str, link_field: str) -> None:
        self._items = partial(stream_links, database, dataset_id, link_field, (MARKDOWN, ERROR))
        self._repeats: defaultdict[int, list[str]] = defaultdict(list)
        seen: set[int] = set()
        spread: list[ItemLink] = []
        stride = 1  # every so many links go into `spread`, which is thinned as it grows
        for item in self._items():
            if (key := _page_key(item)) is None:
                continue
            if key in seen:
                self._repeats[key].append(item.id)
                continue
            if len(seen) % stride == 0:
                spread.append(item)
            if len(spread) > 8 * SAMPLE_SIZE:
                spread, stride = spread[::2], stride * 2
            seen.add(key)
        self.count = len(seen)
        size = min(SAMPLE_SIZE, len(spread))
        self._sample = [spread[n * len(spread) // size] for n in range(size)]

    def __iter__(self) -> Iterator[DetailLink]:
        """First a sample from all over the listing, whose neighbours are often too alike."""
        yield from map(self._link, self._sample)
        done = {item.id for item in self._sample}.union(*self._repeats.values())
        yield from (self._link(item) for item in self._items() if item.id not in done)

    def _link(self, item: ItemLink) -> DetailLink:
        if (key := _page_key(item)) is None:
            return DetailLink(None, [item.id], item.page_url)
        return DetailLink(item.link, [item.id, *self._repeats.get(key, ())], item.page_url)


def _page_key(item: ItemLink) -> int | None:
    """None for an item that has no page of its own."""
    if item.link is None or not is_web(item.link):
        return None
    page = canonical_url(item.link)
    if is_web(item.page_url) and page == canonical_url(item.page_url):
        return None
    return int.from_bytes(blake2b(page.encode(), digest_size=12).digest())


class DetailFetcher:
    """Gets items' pages, by plain HTTP once that has proved to give what the browser does."""

    def __init__(self, pages: Pages, state: DetailState) -> None:
        self._pages, self._state = pages, state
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
        engine = self._engine
        expected = Expected(url, title, listed_on, is_rendered=engine != "http")

        def load() -> tuple[Document, PageShape]:
            document = self._pages.get(url, engine)
            return document, self._pages.loader.check(document, expected)

        # A site that keeps refusing is not helped by asking for every page thrice.
        attempts = 1 if self._bad_in_a_row >= _BAD_PAGES_RETRIED else None
        try:
            document, shape = self._pages.retry_until_ok(url, load, attempts)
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
