"""Judges what a visit brought: whether it is the real page, a duplicate, or only a dead link."""

import re
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote

import sqlalchemy as sa

from gleanery.core.errors import FetchError
from gleanery.core.text import fold
from gleanery.core.word_lists import load_toml, words_in
from gleanery.crawl.downloader import CrawledPage, PageVisit
from gleanery.crawl.frontier import FrontierEntry
from gleanery.crawl.store import address_key
from gleanery.crawl.traps import is_paged_or_dated
from gleanery.crawl.urls import hash_url, path_and_query
from gleanery.fetch.errors import (
    DENIED_STATUSES,
    BadPageError,
    NotAPageError,
    is_gone,
    is_not_found,
    page_status,
)
from gleanery.fetch.loader import Loader, add_to_history
from gleanery.html.page_status import Expected, Judgement, PageShape, SiteHistory, judge
from gleanery.store.schema import discovered_urls, pages

_BAD_URL_STATUSES = (400, 405, 414, 422)


class PageChecker:
    """Judges each page against what the crawl has seen of its site."""

    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self._home: PageShape | None = None

    def check(self, visit: PageVisit) -> BadPageError | None:
        """The error, if the site sent a notice or a broken page instead of the page."""
        page, url = visit.page, visit.entry.url
        if isinstance(visit.error, NotAPageError) and (text := visit.error.message):
            # A short answer in plain text or JSON may be a file, or an error message.
            judgement = judge(PageShape(url, text=text, length=len(text)))
        elif page is None or page.moves_elsewhere:
            return None
        else:
            judgement = self._judge(page, visit.entry)
        return None if judgement.is_ok else BadPageError(url, judgement)

    def is_still_home(self, page: CrawledPage) -> bool:
        """Whether the first page, fetched once more, has not been replaced by a notice."""
        expected = Expected(earlier=self._home, is_rendered=page.is_rendered)
        return judge(page.parsed.shape, expected).is_ok

    def _judge(self, page: CrawledPage, entry: FrontierEntry) -> Judgement:
        shape, site = page.parsed.shape, self._loader.history(page.url)
        asked = entry.url if entry.depth and page.row else ""  # the first page may lead anywhere
        expected = Expected(asked, earlier=page.earlier, site=site, is_rendered=page.is_rendered)
        judgement = judge(shape, expected)
        if self._home and self._home.url in judgement.look_alikes:
            # It is the first page, at another of its URLs.
            judgement = judge(shape, replace(expected, site=SiteHistory()))
        would_lose_content = page.earlier and len(page.earlier.text) > 2 * len(shape.text)
        if judgement.is_ok and page.is_unfilled and would_lose_content:
            judgement = Judgement("blank", "it needs its scripts, and the stored copy has more")
        if judgement.is_ok and not entry.depth:
            self._home = shape
        add_to_history(site, shape, judgement)
        return judgement


def is_dead_link(error: FetchError, visit: PageVisit) -> bool:
    """Whether there is no page to be had there, so that the crawl is complete without it."""
    if visit.had_copy:
        return is_gone(error)
    status = page_status(error)
    if status == "login" or error.status in DENIED_STATUSES:
        return _is_account_page(visit.entry.url)
    is_bad_redirect = status == "redirected" or 300 <= (error.status or 0) < 400
    return is_bad_redirect or is_not_found(error) or error.status in _BAD_URL_STATUSES


def _is_account_page(url: str) -> bool:
    """Most sites link to a login, a basket or the like, which only members may open."""
    words = re.findall(r"[^\W\d_]+", fold(unquote(path_and_query(url))))
    account_words = words_in(load_toml(__package__, "account_words.toml"))
    return not account_words.isdisjoint([*words, *map("".join, pairwise(words))])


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
