"""Tells when a page is one that the crawl already has under another URL."""

from typing import NamedTuple

import sqlalchemy as sa

from gleanery.crawl.downloader import CrawledPage
from gleanery.crawl.page_store import address_key
from gleanery.crawl.traps import is_paged_or_dated
from gleanery.crawl.urls import hash_url, path_and_query
from gleanery.store.schema import discovered_urls, pages


class OriginalPage(NamedTuple):
    key: str
    url: str


class DuplicateFilter:
    def __init__(self, connection: sa.Connection, job_id: str) -> None:
        self._originals: dict[int, OriginalPage] = {}
        """By a hash of the content, and by a hash of the canonical key and the title."""
        known = discovered_urls.c
        held = (
            sa.select(*pages.c["url_hash", "url", "title", "content_hash"])
            .join(discovered_urls, known.page_hash == pages.c.url_hash)
            .where(known.job_id == job_id, known.status == "fetched")
        )
        for url_hash, url, title, content_hash in connection.execute(held):
            key = address_key(url_hash)
            self._remember(OriginalPage(key, url), content_hash, title or "")

    def find_copy(self, page: CrawledPage) -> OriginalPage | None:
        """The page with the same content. Unfilled pages are alike only for want of scripts."""
        return None if page.is_unfilled else self._originals.get(hash(page.parsed.content_hash))

    def find_canonical(self, page: CrawledPage) -> OriginalPage | None:
        """The page that it names as canonical, or another view of that."""
        fingerprint = _canonical_fingerprint(page)
        return None if fingerprint is None else self._originals.get(fingerprint)

    def add(self, page: CrawledPage) -> None:
        original = OriginalPage(page.key, page.url)
        self._remember(original, page.parsed.content_hash, page.parsed.title)
        if (fingerprint := _canonical_fingerprint(page)) is not None:
            self._originals.setdefault(fingerprint, original)

    def remove(self, key: str) -> None:
        self._originals = {mark: page for mark, page in self._originals.items() if page.key != key}

    def _remember(self, original: OriginalPage, content_hash: str, title: str) -> None:
        self._originals[hash(content_hash)] = original
        self._originals[hash((original.key, title))] = original


def _canonical_fingerprint(page: CrawledPage) -> int | None:
    """None unless the page's canonical link is credible.

    Many sites name their home page, or a list's first page, as canonical for every page.
    """
    claimed = page.parsed.links.canonical
    if claimed is None or hash_url(claimed) == page.key:
        return None
    if path_and_query(claimed) == "/" or (
        is_paged_or_dated(page.url) and not _only_adds_view_parameters(page.url, claimed)
    ):
        return None
    return hash((hash_url(claimed), page.parsed.title))


def _only_adds_view_parameters(url: str, claimed: str) -> bool:
    """Whether the URL is the claimed one plus parameters that name no page, date or id."""
    (path, _, query), (own_path, _, own) = claimed.partition("?"), url.partition("?")
    added = "&".join(set(own.split("&")) - set(query.split("&")))
    return path == own_path and not is_paged_or_dated(f"https://host/?{added}")
