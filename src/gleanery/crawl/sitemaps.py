"""Finds and reads a site's sitemaps."""

import html
import io
import re
from typing import NamedTuple

from gleanery.core.errors import FetchError
from gleanery.core.limits import MAX_PAGE_BYTES, PAGE_TOO_LARGE
from gleanery.core.notices import Notice
from gleanery.core.urls import is_web, origin, resolve
from gleanery.crawl.request import SitemapState
from gleanery.crawl.urls import Scope
from gleanery.fetch.compression import decompress
from gleanery.fetch.errors import (
    HostPausedError,
    RedirectDeclinedError,
    RobotsForbiddenError,
    is_not_found,
)
from gleanery.fetch.fetcher import Fetcher, RequestFilter
from gleanery.html.document import decode

MAX_SITEMAP_URLS = 50_000
_MIN_FILES, _MAX_FILES, _PAGES_PER_FILE = 10, 1_000, 10

# No XML parser reads a sitemap, so a stray `&` loses nothing and no declared entity is expanded.
_ROOT = re.compile(r"<(?![?!])(?:[\w.-]+:)?([\w.-]+)")
_ENTRY = re.compile(r"<([\w.-]+:)?(?:url|sitemap)[\s>]")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_TEXT = r"\s*+(?:<!\[CDATA\[([^<>]*?)\]\]>\s*+|([^<>]++))"
_REFERENCE = re.compile(r"&(?:amp|apos|quot|lt|gt|#\d{1,7}|#x[\da-fA-F]{1,6});")
_EMPTY = re.compile(r"[^<>]*/>")
_FEEDS = ("rss", "feed", "RDF")


class Sitemap(NamedTuple):
    urls: list[str]
    is_index: bool = False
    """Whether the addresses are those of further sitemaps."""
    is_cut_off: bool = False


class NotASitemapError(FetchError):
    """The URL answers with something else, such as an HTML page."""


class SitemapReader:
    """Reads one sitemap at a time, and only as many as the crawl has use for."""

    def __init__(self, fetcher: Fetcher, scope: Scope, state: SitemapState, max_pages: int) -> None:
        self._fetcher, self._scope, self._state = fetcher, scope, state
        self._max_files = min(_MIN_FILES + max_pages // _PAGES_PER_FILE, _MAX_FILES)
        self._filter = RequestFilter(follows=self._is_in_scope)

    @property
    def has_more(self) -> bool:
        return self._state.waiting != []

    def read_next(self, home: str) -> tuple[str, list[str]]:
        """The next sitemap's address, and the pages that it lists."""
        state, default = self._state, f"{origin(home)}/sitemap.xml"
        if state.waiting is None:
            named = self._named_in_robots(home)
            state.waiting, state.is_usual_named = named or [default], default in named
        url = state.waiting[0]
        try:
            listed, is_index, _ = self._fetch(url)
        except HostPausedError:
            raise
        except FetchError as error:
            is_index, listed = True, [default]  # so that /sitemap.xml is tried instead
            self._note_failure(error, is_guess=url == default and not state.is_usual_named)
        state.read.append(url)
        waiting = [*state.waiting[1:], *(filter(self._is_in_scope, listed) if is_index else ())]
        waiting = [one for one in dict.fromkeys(waiting) if one not in state.read]
        state.waiting = waiting[: self._max_files - len(state.read)]
        over_limit = f"Only {self._max_files} of the site's sitemaps are read."
        if state.waiting != waiting and over_limit not in state.problems:
            state.problems.append(Notice(over_limit, "sitemap_limit"))
        return url, [] if is_index else listed

    def _fetch(self, url: str) -> Sitemap:
        """One that breaks off is tried again, and then gives what it has."""
        for _ in range(self._fetcher.options.attempts):
            response = self._fetcher.wait(self._fetcher.submit(url, None, self._filter))
            sitemap = parse_sitemap(response.url, response.body)
            if not sitemap.is_cut_off:
                return sitemap
        self._state.problems.append(f"The sitemap {url} breaks off before its end.")
        self._state.has_lost_pages = True
        return sitemap

    def _note_failure(self, error: FetchError, *, is_guess: bool) -> None:
        is_temporary = error.status == 429 or (error.status or 0) >= 500
        if is_temporary or not is_guess:
            self._state.problems.append(f"A sitemap was not read. {error}.")
        no_sitemap = (NotASitemapError, RobotsForbiddenError, RedirectDeclinedError)
        is_absent = is_not_found(error) or isinstance(error, no_sitemap)
        if error.status == 429 or not (is_guess or is_absent):
            self._state.has_lost_pages = True

    def _named_in_robots(self, home: str) -> list[str]:
        try:
            named = self._fetcher.sitemaps(home)
        except HostPausedError:
            raise
        except FetchError as error:
            self._state.problems.append(f"No sitemap could be looked up. {error}.")
            return []
        return list(filter(self._is_in_scope, _absolute_urls(home, named)))

    def _is_in_scope(self, url: str) -> bool:
        return self._scope.has_host(url, or_subdomain=True)


def parse_sitemap(url: str, body: bytes) -> Sitemap:
    """Parse XML with or without a prefix, RSS, Atom or plain text, perhaps gzipped."""
    body, is_cut_off = _unzip(url, body) if body.startswith(b"\x1f\x8b") else (body, False)
    text = _COMMENT.sub("", decode(body)).strip()
    root = _ROOT.search(text) if text.startswith("<") else None
    if root is None:
        listed = [line for line in map(str.strip, text.splitlines()) if is_web(line)]
        if not listed:
            raise NotASitemapError(url, "it lists no address")
        return Sitemap(_absolute_urls(url, listed), False, is_cut_off)
    if root[1] not in (*_FEEDS, "urlset", "sitemapindex"):
        raise NotASitemapError(url, "it is not a sitemap or a feed")
    listed = _feed_links(url, text) if root[1] in _FEEDS else _find_locations(text)
    is_closed = re.search(rf"</(?:[\w.-]+:)?{root[1]}\s*>", text) or _EMPTY.match(text, root.end())
    is_index = root[1] == "sitemapindex"
    return Sitemap(_absolute_urls(url, listed), is_index, is_cut_off or not is_closed)


def _absolute_urls(base: str, references: list[str]) -> list[str]:
    urls = (resolve(base, reference) for reference in references)
    return [url for url in urls if url and is_web(url)]


def _find_locations(text: str) -> list[str]:
    """Only a `loc` with the entries' own prefix is a page: `image:loc` is a picture."""
    entry = _ENTRY.search(text)
    prefix = re.escape(entry[1] or "") if entry else ""
    found = re.findall(rf"<(?:{prefix})?loc(?:\s[^<>]*)?>{_TEXT}</", text)
    return [
        raw or _REFERENCE.sub(lambda reference: html.unescape(reference[0]), escaped)
        for raw, escaped in found
    ]


def _feed_links(url: str, text: str) -> list[str]:
    import feedparser  # slow to import

    headers = {"content-location": url, "content-type": "application/xml; charset=utf-8"}
    feed = feedparser.parse(
        io.BytesIO(text.encode()), response_headers=headers, sanitize_html=False
    )
    return [entry["link"] for entry in feed.entries if entry.get("link")]


def _unzip(url: str, body: bytes) -> tuple[bytes, bool]:
    """The content, and whether the file ends too early."""
    plain, is_whole = decompress(body, "gzip", MAX_PAGE_BYTES)
    if len(plain) > MAX_PAGE_BYTES:
        raise FetchError(url, PAGE_TOO_LARGE)
    if not (plain or is_whole):
        raise FetchError(url, "it could not be decompressed")
    return plain, not is_whole
