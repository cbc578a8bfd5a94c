"""The distinct pages that a dataset's items link to, in the order in which to fetch them."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from hashlib import blake2b
from typing import NamedTuple

from gleanery.core.urls import canonical, is_web
from gleanery.datasets.amending import Linked, links_of
from gleanery.extract.details.plan import ERROR, MARKDOWN
from gleanery.store.database import Database

SAMPLE_SIZE = 10


class Link(NamedTuple):
    url: str | None
    """None for an item with no page of its own."""
    items: list[str]
    """The ids of the items that lead there."""
    listed_on: str


class PendingLinks:
    """Those of the items that have no details yet. Of each, only a hash is kept in memory."""

    def __init__(self, database: Database, dataset_id: str, link_field: str) -> None:
        self._items = partial(links_of, database, dataset_id, link_field, (MARKDOWN, ERROR))
        self._repeats: defaultdict[int, list[str]] = defaultdict(list)
        seen: set[int] = set()
        spread: list[Linked] = []
        stride = 1
        for item in self._items():
            if (key := _key(item)) is None:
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

    def __iter__(self) -> Iterator[Link]:
        """First a sample from all over the listing, whose neighbours are often too alike."""
        yield from map(self._link, self._sample)
        done = {item.id for item in self._sample}.union(*self._repeats.values())
        yield from (self._link(item) for item in self._items() if item.id not in done)

    def _link(self, item: Linked) -> Link:
        if (key := _key(item)) is None:
            return Link(None, [item.id], item.page_url)
        return Link(item.link, [item.id, *self._repeats.get(key, ())], item.page_url)


def _key(item: Linked) -> int | None:
    if item.link is None or not is_web(item.link):
        return None
    page = canonical(item.link)
    if is_web(item.page_url) and page == canonical(item.page_url):
        return None
    return int.from_bytes(blake2b(page.encode(), digest_size=12).digest())
