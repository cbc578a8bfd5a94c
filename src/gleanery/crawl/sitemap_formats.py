"""Reads one sitemap: XML with or without a prefix, RSS, Atom or plain text, perhaps gzipped."""

import html
import io
import re
import zlib
from typing import NamedTuple

from gleanery.core.errors import FetchError
from gleanery.core.limits import MAX_PAGE_BYTES, PAGE_TOO_LARGE
from gleanery.core.urls import is_web, resolve
from gleanery.html.document import decode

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
    pass


def read_sitemap(url: str, body: bytes) -> Sitemap:
    body, is_cut_off = _unzip(url, body) if body.startswith(b"\x1f\x8b") else (body, False)
    text = _COMMENT.sub("", decode(body)).strip()
    root = _ROOT.search(text) if text.startswith("<") else None
    if root is None:
        listed = [line for line in map(str.strip, text.splitlines()) if is_web(line)]
        if not listed:
            raise NotASitemapError(url, "it lists no address")
        return Sitemap(absolute_urls(url, listed), False, is_cut_off)
    if root[1] not in (*_FEEDS, "urlset", "sitemapindex"):
        raise NotASitemapError(url, "it is not a sitemap or a feed")
    listed = _feed_links(url, text) if root[1] in _FEEDS else _locations(text)
    is_closed = re.search(rf"</(?:[\w.-]+:)?{root[1]}\s*>", text) or _EMPTY.match(text, root.end())
    return Sitemap(
        absolute_urls(url, listed), root[1] == "sitemapindex", is_cut_off or not is_closed
    )


def absolute_urls(base: str, references: list[str]) -> list[str]:
    urls = (resolve(base, reference) for reference in references)
    return [url for url in urls if url and is_web(url)]


def _locations(text: str) -> list[str]:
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
    unzipper = zlib.decompressobj(wbits=31)
    try:
        plain = unzipper.decompress(body, MAX_PAGE_BYTES + 1)
    except zlib.error as error:
        raise FetchError(url, "it could not be decompressed") from error
    if len(plain) > MAX_PAGE_BYTES:
        raise FetchError(url, PAGE_TOO_LARGE)
    return plain, not unzipper.eof
