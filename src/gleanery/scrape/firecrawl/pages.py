"""Pages through Firecrawl. Each costs a credit, so what one stage got is kept for the next."""

from collections.abc import Iterable
from concurrent.futures import Future

from gleanery.core.errors import FetchError, LimitError
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.plan import ListPlan
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.firecrawl import Firecrawl
from gleanery.fetch.firecrawl_endpoint import Endpoint
from gleanery.fetch.firecrawl_reply import Capture
from gleanery.fetch.firecrawl_request import LONG_WAIT_MS, Moves
from gleanery.html.document import Document


class FirecrawlPages:
    def __init__(self, fetcher: Fetcher, endpoint: Endpoint, most_pages: int | None = None) -> None:
        self.fetcher = fetcher
        self._client = Firecrawl(fetcher, endpoint)
        self._most_pages = most_pages
        self._coming: dict[str, Future[Capture]] = {}
        self._waited_for: set[str] = set()
        self._kept: dict[str, Document] = {}
        self._tours: dict[str, tuple[Moves, Future[list[Capture]]]] = {}

    def get(self, url: str, *, keep: bool = False) -> Document:
        """With `keep`, the next call gets the same outcome with no request."""
        if url not in self._kept:
            self.prefetch([url])
            coming = self._coming[url] if keep else self._coming.pop(url)
            self._kept[url] = parsed(self.fetcher.wait(coming))
        self._coming.pop(url, None)
        return self._kept[url] if keep else self._kept.pop(url)

    def listing(self, url: str, plan: ListPlan, *, keep: bool = False) -> Document:
        """As `get`, but a page without items is not believed until its scripts have had time."""
        document = self.get(url, keep=keep)
        if not extract(document, plan) and self.ask_again_patiently(url, document):
            return self.get(url, keep=keep)
        return document

    def ask_again_patiently(self, url: str, document: Document) -> bool:
        """Have the next `get` see the page after a long wait. False if that cannot help."""
        if url in self._waited_for or not document.has_scripts:
            return False
        self._waited_for.add(url)
        self._kept.pop(url, None)
        self._coming[url] = self._client.page(url, LONG_WAIT_MS)
        return True

    def prefetch(self, urls: Iterable[str]) -> None:
        for url in urls:
            if url not in self._coming and url not in self._kept:
                self._coming[url] = self._client.page(url)

    def has(self, url: str) -> bool:
        return url in self._kept

    def forget(self, url: str) -> None:
        self._kept.pop(url, None)

    def keep(self, url: str, document: Document) -> None:
        """Have the next `get` return a page whose scripts have had their time."""
        self._kept[url] = document
        self._waited_for.add(url)

    def tour(self, url: str, moves: Moves) -> list[Capture]:
        """The snapshots of the listing under these moves. The outcome stays until forgotten."""
        if url not in self._tours or self._tours[url][0] != moves:
            self._tours[url] = moves, self._client.tour(url, moves, self._most_pages)
        return self.fetcher.wait(self._tours[url][1])

    def let_tour_stand_for(self, url: str, moves: Moves) -> None:
        self._tours[url] = moves, self._tours[url][1]

    def forget_tour(self, url: str) -> None:
        self._tours.pop(url, None)

    def close(self) -> None:
        self._client.close()


def parsed(capture: Capture) -> Document:
    try:
        return Document(capture.html, capture.url)
    except LimitError as error:
        raise FetchError(capture.url, str(error)) from error
