"""Turns an RSS or Atom feed into the values that a JSON API would give."""

from calendar import timegm
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from gleanery.core.errors import LimitError
from gleanery.core.limits import MAX_FEED_MEGABYTES
from gleanery.core.text import clean
from gleanery.extract.data.parsing import DataError
from gleanery.extract.data.paths import html_to_text
from gleanery.extract.links.feeds import is_broken_off, parse_xml_feed
from gleanery.html.guard import check_markup_limits

_READ_KEYS = frozenset(
    "title link published updated created author summary id comments source publisher".split()
)
"""Any other text of an entry, such as `itunes_duration`, is a column under its own name."""


def parse_feed(body: bytes, url: str, charset: str | None) -> dict[str, Any]:
    """The feed's `entries`, with its `next` page's address, `total` and `generator`, if any."""
    if len(body) > MAX_FEED_MEGABYTES << 20:
        raise LimitError(f"the feed is larger than the limit of {MAX_FEED_MEGABYTES} MB")
    check_markup_limits(body.replace(b"\0", b"").decode("latin-1"))
    parsed = parse_xml_feed(body, url, charset)
    if is_broken_off(parsed, body):
        raise DataError("the feed breaks off before its end")
    total = parsed.feed.get("opensearch_totalresults", "")
    return {
        "entries": [_read_entry(entry) for entry in parsed.entries],
        "next": _find_link(parsed.feed, "next"),
        "total": int(total) if total.isdecimal() else None,
        "generator": parsed.feed.get("generator"),
    }


def _read_entry(entry: Any) -> dict[str, Any]:
    own = dict(entry)  # without the parser's aliases, which stand in for missing keys
    description = _read_text(own.get("summary_detail"))
    content = next(map(_read_text, own.get("content", ())), None)
    pictures = (m for m in own.get("media_content", ()) if "image" in str(m.values()))
    image: dict[str, str] = next(iter([*own.get("media_thumbnail", ()), *pictures]), {})
    date, updated = _read_date(own, "published"), _read_date(own, "updated")
    authors = [author.get("name") for author in own.get("authors", ())]
    record = {
        "title": _read_text(own.get("title_detail")),
        "link": own.get("link"),
        "date": date or updated,
        "updated": updated if date else None,
        "author": ", ".join(dict.fromkeys(filter(None, authors))) or own.get("author"),
        "description": description or content,
        "content": content if description and content != description else None,
        "categories": [tag.get("label") or tag.get("term") for tag in own.get("tags", ())],
        "image": image.get("url") or own.get("image", {}).get("href"),
        "enclosure": _find_link(own, "enclosure"),
        "comments": own.get("comments"),
        "id": own.get("id"),
    }
    others = {k: v for k, v in own.items() if isinstance(v, str) and k not in _READ_KEYS}
    return {key: value for key, value in record.items() if value} | others


def _read_text(detail: Any) -> str | None:
    if not detail:
        return None
    return html_to_text(detail.value) if "html" in detail.type else clean(detail.value)


def _find_link(holder: Any, relation: str) -> str | None:
    links = holder.get("links", ())
    return next((link.get("href") for link in links if link.get("rel") == relation), None)


def _read_date(entry: dict[str, Any], key: str) -> str | None:
    """In the feed's own time zone where that can be read, since UTC may be on another day."""
    text: str | None = entry.get(key)
    if not text or text[:4].isdigit():
        return text
    try:
        return parsedate_to_datetime(text).isoformat()
    except ValueError:
        moment = entry.get(f"{key}_parsed")
        return datetime.fromtimestamp(timegm(moment), UTC).isoformat() if moment else text
