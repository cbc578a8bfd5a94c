"""Reads a site's sitemaps, one file at a time, and only as many as the crawl has use for."""

import re
import zlib
from xml.sax.saxutils import unescape

from gleanery.core.errors import FetchError
from gleanery.core.limits import MAX_PAGE_BYTES, PAGE_TOO_LARGE
from gleanery.core.urls import is_web, origin, resolve
from gleanery.curate.crawl.request import SitemapState
from gleanery.curate.crawl.scope import Scope
from gleanery.fetch.fetcher import Bounds, Fetcher
from gleanery.reading.decoding import decode

MAX_SITEMAP_URLS = 50_000
_FEWEST_FILES, _MOST_FILES, _PAGES_FOR_A_FILE = 10, 1_000, 10
# No XML parser is used, so no entity that a file declares is ever expanded.
_LOCATION = re.compile(r"<loc>\s*+(?:<!\[CDATA\[\s*+([^\s<>]*?)\s*+\]\]>|([^\s<>]++))\s*+</loc>")
_ENTITIES = {"&apos;": "'", "&quot;": '"', "&#38;": "&", "&#038;": "&", "&#x26;": "&"}


class Sitemaps:
    def __init__(self, fetcher: Fetcher, scope: Scope, state: SitemapState, max_pages: int) -> None:
        self._fetcher, self._scope, self._state = fetcher, scope, state
        self._most = min(_FEWEST_FILES + max_pages // _PAGES_FOR_A_FILE, _MOST_FILES)
        self._bounds = Bounds(follows=self._is_ours)

    @property
    def has_more(self) -> bool:
        return self._state.waiting != []

    def read_next(self, home: str) -> tuple[str, list[str]]:
        """The next sitemap's address, and the pages that it lists."""
        state, usual = self._state, f"{origin(home)}/sitemap.xml"
        if state.waiting is None:
            state.waiting = self._named_in_robots(home) or [usual]
        url = state.waiting[0]
        try:
            response = self._fetcher.wait(self._fetcher.submit(url, None, self._bounds))
            is_index, listed = locations(response.url, response.body)
        except FetchError as error:
            is_index, listed = True, [usual]
            if url != usual or (error.status or 0) >= 500:  # that one is only a guess
                state.problems.append(f"A sitemap was not read. {error}.")
        state.read.append(url)
        waiting = [*state.waiting[1:], *(filter(self._is_ours, listed) if is_index else ())]
        waiting = [one for one in dict.fromkeys(waiting) if one not in state.read]
        state.waiting = waiting[: self._most - len(state.read)]
        cut = f"Only {self._most} of the site's sitemaps are read. A higher --max-pages reads more."
        if state.waiting != waiting and cut not in state.problems:
            state.problems.append(cut)
        return url, [] if is_index else listed

    def _named_in_robots(self, home: str) -> list[str]:
        try:
            named = self._fetcher.sitemaps(home)
        except FetchError as error:
            self._state.problems.append(f"No sitemap could be looked up. {error}.")
            return []
        return list(filter(self._is_ours, _absolute(home, named)))

    def _is_ours(self, url: str) -> bool:
        return self._scope.has_host(url, or_below=True)


def locations(url: str, body: bytes) -> tuple[bool, list[str]]:
    """Whether the file is an index of sitemaps, and the addresses in it."""
    text = decode(_unzipped(url, body) if body.startswith(b"\x1f\x8b") else body)
    if text.lstrip().startswith("<"):
        listed = [raw or unescape(escaped, _ENTITIES) for raw, escaped in _LOCATION.findall(text)]
    else:
        listed = [line for line in text.split() if is_web(line)]
    return "<sitemapindex" in text, _absolute(url, listed[:MAX_SITEMAP_URLS])


def _unzipped(url: str, body: bytes) -> bytes:
    try:
        plain = zlib.decompressobj(wbits=31).decompress(body, MAX_PAGE_BYTES + 1)
    except zlib.error as error:
        raise FetchError(url, "it could not be decompressed") from error
    if len(plain) > MAX_PAGE_BYTES:
        raise FetchError(url, PAGE_TOO_LARGE)
    return plain


def _absolute(base: str, references: list[str]) -> list[str]:
    urls = (resolve(base, reference) for reference in references)
    return [url for url in urls if url and is_web(url)]
