"""Tells when a page is one that the crawl already has under another address."""

from typing import NamedTuple

import sqlalchemy as sa

from gleanery.crawl.addresses import page_key, path_and_query
from gleanery.crawl.page_store import address_key
from gleanery.crawl.traps import is_paged_or_dated
from gleanery.crawl.visits import Page
from gleanery.store.schema import discovered_urls, pages


class Original(NamedTuple):
    key: str
    url: str


class Sameness:
    def __init__(self, connection: sa.Connection, job_id: str) -> None:
        self._marks: dict[int, Original] = {}
        known = discovered_urls.c
        held = (
            sa.select(*pages.c["url_hash", "url", "title", "content_hash"])
            .join(discovered_urls, known.page_hash == pages.c.url_hash)
            .where(known.job_id == job_id, known.status == "fetched")
        )
        for url_hash, url, title, content_hash in connection.execute(held):
            key = address_key(url_hash)
            self._marks[hash(content_hash)] = self._marks[hash((key, title or ""))] = Original(
                key, url
            )

    def copy_of(self, page: Page) -> Original | None:
        """The page with the same content. Unfilled pages are alike only for want of scripts."""
        return None if page.is_unfilled else self._marks.get(hash(page.content_hash))

    def view_of(self, page: Page) -> Original | None:
        """The page that it names as canonical, or another view of that."""
        mark = _canonical_mark(page)
        return None if mark is None else self._marks.get(mark)

    def note(self, page: Page) -> None:
        original = Original(page.key, page.url)
        self._marks[hash(page.content_hash)] = self._marks[hash((page.key, page.title))] = original
        if (mark := _canonical_mark(page)) is not None:
            self._marks.setdefault(mark, original)

    def forget(self, key: str) -> None:
        self._marks = {mark: page for mark, page in self._marks.items() if page.key != key}


def _canonical_mark(page: Page) -> int | None:
    """Sites name their home page or a list's first page for all, so few claims are believed."""
    claimed = page.links.canonical
    if claimed is None or page_key(claimed) == page.key:
        return None
    if path_and_query(claimed) == "/" or (
        is_paged_or_dated(page.url) and not _extends(page.url, claimed)
    ):
        return None
    return hash((page_key(claimed), page.title))


def _extends(url: str, claimed: str) -> bool:
    """Whether the address is the claimed one, with only parameters added that name no part."""
    (path, _, query), (own_path, _, own) = claimed.partition("?"), url.partition("?")
    added = "&".join(set(own.split("&")) - set(query.split("&")))
    return path == own_path and not is_paged_or_dated(f"https://host/?{added}")
