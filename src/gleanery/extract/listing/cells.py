"""Reads one field's displayed value from one element and the markup around it.

Cents that only styling sets off are part of an element's text, and so belong to `html.text`.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import Literal

from selectolax.lexbor import LexborNode

from gleanery.core.stopping import raise_if_stopped
from gleanery.core.text import clean
from gleanery.core.values.context import Culture
from gleanery.core.values.currencies import currencies_of, currency_code
from gleanery.core.values.numbers import ends_amount, scan_number
from gleanery.core.word_lists import load_toml, phrase_pattern, words_in
from gleanery.extract.listing.calendar_days import DAY, read_day
from gleanery.extract.listing.plan import FOLLOWING_TEXT, LEADING_TEXT, OWN_TEXT, Cells
from gleanery.extract.listing.price_wording import BEFORE_FORMER_PRICE
from gleanery.html.document import Document
from gleanery.html.structured_data import currencies_within
from gleanery.html.text import (
    OWN_VALUE_TAGS,
    STRUCK_TAGS,
    UNREAD_TAGS,
    following_text,
    is_emphasis,
    is_hidden,
    is_inline,
    is_running_emphasis,
    leading_text,
    text_of,
    with_parents,
)
from gleanery.html.tree import HEADINGS

_ELLIPSIS = re.compile(r"\s*(?:\.{2,}|…)$")
_EDGE_SEPARATORS = re.compile(r"^(?:[\s,;:|·•–—)\]]|-\s)+|[\s,;|·•–—(\[-]+$")
_LAZY_SOURCE = re.compile(r"data-[\w-]*(?:src|original|lazy|image|img|url|echo|bg)[\w-]*")
_PLACEHOLDER = re.compile(
    r"^data:|(?:^|[/_-])(?:blank|spacer|pixel|placeholder|loading|loader|transparent|1x1)[._-]",
    re.I,
)
_BACKGROUND = re.compile(r"background[^;]*url\(\s*['\"]?([^'\")]+)")
_SOURCE_SET = re.compile(r"(\S+?)(?:\s+([\d.]+)[wx])?\s*(?:,\s+|(?<=[wx]),|$)")
_SETS_LOCATION = re.compile(r"""location(?:\.href)? ?= ?(['"])([^'"]+)\1\s*(?:;|$)""")
_LONGEST_AMOUNT = 30
_SEPARATE_TAGS = OWN_VALUE_TAGS.union(HEADINGS, ["tr"])
_FORMER_CLASS = re.compile(
    r"(?<![a-z])(?:old|was|former|previous|before|compare|crossed|strike\w*|struck|line-through"
    r"|msrp|rrp|monthly)(?![a-z])",
    re.IGNORECASE,
)
_BADGE_TEXTS = words_in(load_toml(__package__, "words.toml")["badge_text"])
_FORMER_LABEL = re.compile(rf"\b{phrase_pattern(BEFORE_FORMER_PRICE)}\W{{0,3}}$", re.IGNORECASE)
INSTALMENT = re.compile(r"\s?(?:/|per |a )\s?mo(?:nth)?\b", re.IGNORECASE)
_MARKED_LEVELS = 3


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
    elif attribute == OWN_TEXT:
        value = _EDGE_SEPARATORS.sub("", _own_text(node))
    elif attribute == DAY:
        value = read_day(document, node)
    elif attribute == "src":
        value = document.link(_find_image_source(node)) or ""
    elif attribute == "href":
        value = document.link(node.attributes.get("href") or find_scripted_link(node)) or ""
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


def find_scripted_link(node: LexborNode) -> str | None:
    """Where a click on the element leads, if it is no link but its attributes tell."""
    attributes = node.attributes
    handler = _SETS_LOCATION.search(attributes.get("onclick") or "")
    stated = attributes.get("data-href") or attributes.get("data-url")
    return stated or (handler[2] if handler else None)


def _own_text(node: LexborNode) -> str:
    """The text that stands directly in the element, with its emphasis."""
    children = (child for child in node.iter() if child.is_element_node)
    others = (c for c in children if c.tag not in UNREAD_TAGS and not _is_part_of_text(c))
    text = clean(" ".join([leading_text(node), *map(following_text, others)]))
    for badge in (c for c in node.iter() if _is_part_of_text(c) and is_glued_badge(c)):
        words = text_of(badge)
        text = text.removeprefix(words) if _text_beside(badge, "next") else text.removesuffix(words)
    return text


def is_badge_text(text: str) -> bool:
    return text.lower().rstrip("!") in _BADGE_TEXTS


def is_glued_badge(node: LexborNode) -> bool:
    """Whether it is a remark such as "New" that only styling sets off from the text beside it."""
    if not is_badge_text(text_of(node)):
        return False
    before, after = _text_beside(node, "prev"), _text_beside(node, "next")
    if after:
        return not before and after[0].isalnum() and not after[0].islower()
    return bool(before) and not before[-1].isspace() and not node.text()[0].islower()


def _text_beside(node: LexborNode, side: Literal["prev", "next"]) -> str:
    """The nearest text on that side that is more than spaces, as it is written."""
    other = getattr(node, side)
    while other is not None and (other.is_comment_node or not other.text().strip()):
        other = getattr(other, side)
    return "" if other is None else str(other.text())


def _is_part_of_text(node: LexborNode) -> bool:
    return is_emphasis(node.tag or "", node.attributes) and is_running_emphasis(node)


def _restore_truncated(node: LexborNode, text: str) -> str:
    """The full text, where the page cuts it short but keeps it in an attribute nearby."""
    if not text.endswith(("..", "…")):
        return text
    start = _ELLIPSIS.sub("", text)
    if not start:
        return text
    for holder in islice(with_parents(node), 3):
        if holder is not node and holder.text().count(start) > 1:
            break  # it holds another item that starts alike
        for near in holder.css("[title], [alt], [aria-label], [data-title]")[:20]:
            for name in ("title", "aria-label", "data-title", "alt"):
                full = clean(near.attributes.get(name) or "")
                if len(full) > len(start) and full.startswith(start) and full != text:
                    return full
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


# What the markup around a price adds to it: a scale, a currency, or that it is outdated


def complete_amount(node: LexborNode, text: str, culture: Culture) -> str:
    """The element's text, plus a scale or minor unit after it: `<b>850</b> <small>mil</small>`."""
    if len(text) > _LONGEST_AMOUNT or not text[-1:].isdigit() or node.tag in _SEPARATE_TAGS:
        return text
    gap, following = _following_text(node)
    return f"{text}{gap}{following}" if following and ends_amount(following, culture) else text


def _following_text(node: LexborNode) -> tuple[str, str]:
    """Any space after the element, and the next piece of text that may belong to its value."""
    gap = ""
    while True:
        while node.next is None:
            parent = node.parent
            if parent is None or not is_inline(parent.tag or "") or parent.tag == "a":
                return "", ""
            node = parent
        node = node.next
        if node.is_text_node:
            raw = node.text_content or ""
            gap = " " if raw[:1].isspace() else gap
            if raw.strip():
                return gap, clean(raw)
        elif node.is_element_node and not is_hidden(node.attributes):
            if node.tag in _SEPARATE_TAGS or node.tag in ("script", "style"):
                return "", ""
            return gap if is_inline(node.tag or "") else " ", text_of(node)


def append_row_currency(
    cells: Cells, parts: Sequence[LexborNode], record: dict[str, str], culture: Culture
) -> None:
    """Turn `$5` into `$5 CAD` where the row's markup, or its JSON-LD `record`, says so."""
    stated = {code for part in parts for code in currencies_within(part)}
    stated = stated or {record.get("price", "").rpartition(" ")[2].upper()}
    if len(stated) != 1:
        return
    (code,) = stated
    for name, cell in cells.items():
        number = scan_number(cell, culture) if isinstance(cell, str) else None
        if number and number.sign and code in currencies_of(number.sign):
            if currency_code(number.sign, culture) != code and not number.unit:
                cells[name] = f"{cell} {code}"


def is_other_price(node: LexborNode, value: str) -> bool:
    """Whether `value`, as read from the element, is a former price or an instalment."""
    while inner := _child_showing(node, value):
        if is_marked_former(inner):
            return True
        if value == inner.text(strip=True):
            break
        node = inner
    before, _, after = " ".join(node.text().split()).partition(value)
    is_labelled = _FORMER_LABEL.search(before + re.split(r"[\d$£€]", value)[0])
    return bool(is_labelled or INSTALMENT.search(value + after[:12])) or is_marked_former(node)


def _child_showing(node: LexborNode, value: str) -> LexborNode | None:
    return next((c for c in node.iter() if value in c.text() and c.tag not in STRUCK_TAGS), None)


def is_marked_former(node: LexborNode) -> bool:
    """Whether the element, or one close around it, is struck out or classed as a past price."""
    for holder in islice(with_parents(node), _MARKED_LEVELS):
        stated = holder.attributes
        if holder.tag in STRUCK_TAGS or _says_former(stated.get("class"), stated.get("style")):
            # An element with many numbers is the whole item, whose classes describe no price.
            return len(re.findall(r"\d[\d.,]*", holder.text())) <= 2
    return False


@lru_cache(maxsize=1024)
def _says_former(classes: str | None, style: str | None) -> bool:
    return bool(_FORMER_CLASS.search(re.sub(r"([a-z])([A-Z])", r"\1-\2", f"{classes} {style}")))
