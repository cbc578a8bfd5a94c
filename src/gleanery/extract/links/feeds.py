"""RSS, Atom and JSON Feed: each entry's own link, and the links in its text."""

import html
import io
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from gleanery.core.text import clean, first_sentence
from gleanery.core.urls import is_web, resolve
from gleanery.extract.links.lines import ContentLine, read_lines
from gleanery.extract.links.links import MAX_CONTEXT, HubLink, find_links, make_link
from gleanery.html.document import Document

_ROOT = re.compile(rb"<(?![?!])(?:[\w.-]+:)?(\w+)")
_SIGNATURE = re.compile(r"The post .{1,300} (?:appeared first|first appeared) on ")
_COMMENT = re.compile(rb"<!--.*?-->", re.DOTALL)
_JSON_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{")
_JSON_VERSION = re.compile(rb'"version"\s*:\s*"https?:[\\/]+jsonfeed\.org')


class Feed(NamedTuple):
    title: str
    links: list[HubLink]
    damage: str | None
    """What is wrong with it, if some entries may have been lost to that."""


class _FeedText(NamedTuple):
    """As feedparser gives a text."""

    value: str
    type: str = "text/plain"


def is_feed(body: bytes) -> bool:
    """Servers call feeds all sorts of things, so the root element, or the version, decides."""
    if _JSON_START.match(body):
        return _JSON_VERSION.search(body) is not None
    root = _ROOT.search(_COMMENT.sub(b"", body[:8192].replace(b"\0", b"")))
    return root is not None and root[1] in (b"rss", b"feed", b"RDF")


def read_feed(body: bytes, url: str, charset: str | None) -> Feed:
    if _JSON_START.match(body):
        return _read_json_feed(body, url)
    parsed = parse_xml_feed(body, url, charset)
    links = [link for entry in parsed.entries for link in _entry_links(entry, url)]
    damage = "it breaks off before its end" if is_broken_off(parsed, body) else None
    return Feed(_plain_text(parsed.feed.get("title_detail"), url), links, damage)


def parse_xml_feed(body: bytes, url: str, charset: str | None) -> Any:
    import feedparser

    kind = "application/xml" + (f"; charset={charset}" if charset else "")
    # Given bytes, the parser would first try them as the name of a file.
    return feedparser.parse(
        io.BytesIO(body.lstrip()),
        response_headers={"content-location": url, "content-type": kind},
        sanitize_html=False,
    )


def is_broken_off(parsed: Any, body: bytes) -> bool:
    is_whole = re.search(rb"</[\w:]*(?:rss|feed|RDF)\s*>", body[-8192:].replace(b"\0", b""))
    return bool(parsed.bozo) and not is_whole


def _read_json_feed(body: bytes, url: str) -> Feed:
    try:
        feed = json.loads(body.decode("utf-8-sig", "replace"), strict=False)
    except (ValueError, RecursionError):
        return Feed("", [], "it breaks off, or is not valid JSON")
    if not isinstance(items := feed.get("items"), list):
        return Feed("", [], "it has no list of items")
    entries = (entry for item in items if isinstance(item, dict) for entry in _json_entries(item))
    links = [link for entry in entries for link in _entry_links(entry, url)]
    return Feed(_plain_text(_FeedText(_string(feed, "title")), url), links, None)


def _json_entries(item: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A JSON Feed's item in feedparser's terms: once for itself, and once for what it is about."""
    markup, text = _string(item, "content_html"), _string(item, "content_text")
    entry = {
        "title_detail": _FeedText(_string(item, "title")),
        "summary_detail": _FeedText(_string(item, "summary")),
        "content": [_FeedText(markup, "text/html") if markup else _FeedText(text)],
    }
    permalink = _string(item, "id") if is_web(_string(item, "id")) else ""
    yield entry | {"link": _string(item, "url") or permalink}
    if external := _string(item, "external_url"):
        summary = _plain_text(entry["summary_detail"], external)
        summary = summary or _plain_text(_FeedText(text), external)
        yield entry | {"link": external, "summary_detail": _FeedText(summary), "content": []}


def _string(holder: dict[str, Any], name: str) -> str:
    return value if isinstance(value := holder.get(name), str) else ""


def _entry_links(entry: Any, feed: str) -> Iterator[HubLink]:
    enclosed = (enclosure.get("href") for enclosure in entry.get("enclosures", ()))
    stated = entry.get("link") or next(filter(None, enclosed), None)
    address = resolve(feed, stated) if stated else None
    texts = [entry.get("summary_detail"), *entry.get("content", ())]
    if address and is_web(address):
        title = _plain_text(entry.get("title_detail"), feed)
        summary = next(filter(None, (_plain_text(text, feed) for text in texts)), title)
        context = first_sentence(summary, MAX_CONTEXT)
        yield make_link(address, title or context, context)
    else:
        address = feed
    for text in filter(None, texts):
        yield from find_links(_text_lines(text, address), address)


def _text_lines(text: Any, url: str) -> list[ContentLine]:
    document = Document(text.value if "html" in text.type else html.escape(text.value), url)
    return [line for line in read_lines(document) if not _SIGNATURE.match(line.text)]


def _plain_text(text: Any, url: str) -> str:
    lines = _text_lines(text, url) if text else []
    return clean(" ".join(line.text for line in lines[:5]))
