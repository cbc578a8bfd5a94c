"""A scrape's pages through Firecrawl."""

from collections.abc import Iterable
from concurrent.futures import Future

from gleanery.core.errors import FetchError
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.plan import ListPlan
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.firecrawl import LONG_WAIT_MS, Capture, Firecrawl, PagingActions
from gleanery.fetch.options import FirecrawlEndpoint
from gleanery.html.document import Document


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
