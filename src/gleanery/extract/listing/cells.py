"""Reads one field's displayed value from one element."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from gleanery.core.stopping import raise_if_stopped
from gleanery.core.text import clean
from gleanery.extract.listing.plan import FOLLOWING_TEXT, LEADING_TEXT
from gleanery.extract.listing.prices import complete_amount
from gleanery.html.document import Document
from gleanery.html.text import following_text, leading_text, text_of

_ELLIPSIS = re.compile(r"\s*(?:\.{2,}|…)$")
_EDGE_SEPARATORS = re.compile(r"^(?:[\s,;:|·•–—)\]]|-\s)+|[\s,;|·•–—(\[-]+$")
_LAZY_SOURCE = re.compile(r"data-[\w-]*(?:src|original|lazy|image|img|url|echo|bg)[\w-]*")
_PLACEHOLDER = re.compile(
    r"^data:|(?:^|[/_-])(?:blank|spacer|pixel|placeholder|loading|loader|transparent|1x1)[._-]",
    re.I,
)
_BACKGROUND = re.compile(r"background[^;]*url\(\s*['\"]?([^'\")]+)")
_SOURCE_SET = re.compile(r"(\S+?)(?:\s+([\d.]+)[wx])?\s*(?:,\s+|(?<=[wx]),|$)")


def read_cell(
    document: Document, node: LexborNode, attribute: str | None, pattern: str | None = None
) -> str:
    """The value, or an empty string if the element has none."""
    raise_if_stopped()
    if attribute is None:
        value = _restore_truncated(node, text_of(node))
        if not pattern and value[-1:].isdigit():
            value = complete_amount(node, value, document.culture)
    elif attribute == LEADING_TEXT:
        value = _EDGE_SEPARATORS.sub("", leading_text(node))
    elif attribute == FOLLOWING_TEXT:
        value = _EDGE_SEPARATORS.sub("", following_text(node))
    elif attribute == "src":
        value = document.link(_find_image_source(node)) or ""
    elif attribute == "href":
        value = document.link(node.attributes.get("href")) or ""
    else:
        value = clean(node.attributes.get(attribute) or "")
    return apply_pattern(value, pattern)


def apply_pattern(value: str, pattern: str | None) -> str:
    """The pattern's first group, or its whole match if it has no group."""
    if not pattern or not value:
        return value
    found = re.search(pattern, value)
    return (found[min(1, found.re.groups)] or "").strip() if found else ""


def escape_pattern(text: str) -> str:
    """The text as a pattern that a person can read: its spaces need no escape."""
    return re.escape(text).replace("\\ ", " ")


def _restore_truncated(node: LexborNode, text: str) -> str:
    """The full text, where the page cuts it short but keeps it in an attribute nearby."""
    if not text.endswith(("..", "…")):
        return text
    start = _ELLIPSIS.sub("", text)
    holder: LexborNode | None = node
    for _ in range(3):
        if holder is None or not start:
            break
        for near in holder.css("[title], [alt], [aria-label], [data-title]")[:20]:
            for name in ("title", "aria-label", "data-title", "alt"):
                full = clean(near.attributes.get(name) or "")
                if len(full) > len(start) and full.startswith(start) and full != text:
                    return full
        holder = holder.parent
        if holder is not None and holder.text().count(start) > 1:
            break  # it holds another item that starts alike
    return text


def _find_image_source(node: LexborNode) -> str | None:
    """The image's real URL, which lazy loading keeps out of `src`."""
    attributes = node.attributes
    for name in _source_attributes(tuple(attributes)):
        value = (attributes.get(name) or "").strip()
        if "set" in name and value and not value.startswith("data:"):
            sizes = _SOURCE_SET.findall(value[:4000])
            value = max(sizes, key=lambda size: (len(size[1]), size[1]))[0] if sizes else ""
        is_url = ("." in value or "/" in value) and not value.startswith(("{", "["))
        if is_url and not _PLACEHOLDER.search(value):
            return value
    if background := _BACKGROUND.search(attributes.get("style") or ""):
        return background[1]
    parent = node.parent
    if node.tag == "img" and parent is not None:
        fallback = parent.css_first("source") if parent.tag == "picture" else None
        fallback = fallback or parent.css_first("noscript > img")
        if fallback is not None and fallback.mem_id != node.mem_id:
            return _find_image_source(fallback)
    return None


@lru_cache(maxsize=256)
def _source_attributes(attributes: tuple[str, ...]) -> tuple[str, ...]:
    lazy = filter(_LAZY_SOURCE.fullmatch, attributes)
    return (*sorted(lazy, key=lambda name: "set" in name), "src", "srcset")
