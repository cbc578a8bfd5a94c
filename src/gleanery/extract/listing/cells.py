"""Reads one field's displayed value from one element."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from gleanery.core.stopping import raise_if_stopped
from gleanery.core.text import clean
from gleanery.extract.listing.plan import FOLLOWING_TEXT, LEADING_TEXT
from gleanery.extract.listing.split_amounts import whole_amount
from gleanery.html.document import Document
from gleanery.html.text import lead_of, tail_of, text_of

_ELLIPSIS = re.compile(r"\s*(?:\.{2,}|…)$")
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
        value = _whole(node, text_of(node))
        if not pattern and value[-1:].isdigit():
            value = whole_amount(node, value, document.culture)
    elif attribute == LEADING_TEXT:
        value = _trimmed(lead_of(node))
    elif attribute == FOLLOWING_TEXT:
        value = _trimmed(tail_of(node))
    elif attribute == "src":
        value = document.link(_image_source(node)) or ""
    elif attribute == "href":
        value = document.link(node.attributes.get("href")) or ""
    else:
        value = clean(node.attributes.get(attribute) or "")
    return matched(value, pattern)


def matched(value: str, pattern: str | None) -> str:
    if not pattern or not value:
        return value
    found = re.search(pattern, value)
    return (found[min(1, found.re.groups)] or "").strip() if found else ""


def _trimmed(run: str) -> str:
    """A run of text without the punctuation that set it off from its neighbours."""
    return re.sub(r"^(?:[\s,;:|·•–—)\]]|-\s)+|[\s,;|·•–—(\[-]+$", "", run)


def _whole(node: LexborNode, text: str) -> str:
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


def _image_source(node: LexborNode) -> str | None:
    """The image's real address, which lazy loading keeps out of `src`."""
    attributes = node.attributes
    for name in _source_names(tuple(attributes)):
        value = (attributes.get(name) or "").strip()
        if "set" in name and value and not value.startswith("data:"):
            sizes = _SOURCE_SET.findall(value[:4000])
            value = max(sizes, key=lambda size: (len(size[1]), size[1]))[0] if sizes else ""
        if (
            ("." in value or "/" in value)
            and value[0] not in "{["
            and not _PLACEHOLDER.search(value)
        ):
            return value
    if background := _BACKGROUND.search(attributes.get("style") or ""):
        return background[1]
    parent = node.parent
    if node.tag == "img" and parent is not None:
        stand_in = parent.css_first("source") if parent.tag == "picture" else None
        stand_in = stand_in or parent.css_first("noscript > img")
        if stand_in is not None and stand_in.mem_id != node.mem_id:
            return _image_source(stand_in)
    return None


@lru_cache(maxsize=256)
def _source_names(attributes: tuple[str, ...]) -> tuple[str, ...]:
    lazy = filter(_LAZY_SOURCE.fullmatch, attributes)
    return (*sorted(lazy, key=lambda name: "set" in name), "src", "srcset")
