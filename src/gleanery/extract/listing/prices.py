"""Reads what the markup around a price adds to it: its scale, its currency, that it is outdated.

Cents that only styling sets off are part of an element's text, and so belong to `html.text`.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from selectolax.lexbor import LexborNode

from gleanery.core.text import clean
from gleanery.core.values.context import Culture
from gleanery.core.values.currencies import currencies_of, currency_code
from gleanery.core.values.numbers import ends_amount, scan_number
from gleanery.core.word_lists import load_toml, phrase_pattern, words_in
from gleanery.extract.listing.plan import Cells
from gleanery.html.structured_data import currencies_within
from gleanery.html.text import OWN_VALUE_TAGS, STRUCK_TAGS, is_hidden, is_inline, text_of
from gleanery.html.tree import HEADINGS

_LONGEST_AMOUNT = 30
_SEPARATE_TAGS = OWN_VALUE_TAGS.union(HEADINGS, ["tr"])
_FORMER_CLASS = re.compile(
    r"(?<![a-z])(?:old|was|former|previous|before|compare|crossed|strike\w*|struck|line-through"
    r"|msrp|rrp|monthly)(?![a-z])",
    re.IGNORECASE,
)
_FORMER_WORDS = words_in(load_toml(__package__, "words.toml")["before_former_price"])
_FORMER_LABEL = re.compile(rf"\b{phrase_pattern(_FORMER_WORDS)}\W{{0,3}}$", re.IGNORECASE)
_INSTALMENT = re.compile(r"\s?(?:/|per |a )\s?mo(?:nth)?\b", re.IGNORECASE)
_MARKED_LEVELS = 3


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
    return bool(is_labelled or _INSTALMENT.search(value + after[:12])) or is_marked_former(node)


def _child_showing(node: LexborNode, value: str) -> LexborNode | None:
    return next((c for c in node.iter() if value in c.text() and c.tag not in STRUCK_TAGS), None)


def is_marked_former(node: LexborNode) -> bool:
    """Whether the element, or one close around it, is struck out or classed as a past price."""
    holder: LexborNode | None = node
    for _ in range(_MARKED_LEVELS):
        if holder is None:
            break
        stated = holder.attributes
        if holder.tag in STRUCK_TAGS or _says_former(stated.get("class"), stated.get("style")):
            # An element with many numbers is the whole item, whose classes describe no price.
            return len(re.findall(r"\d[\d.,]*", holder.text())) <= 2
        holder = holder.parent
    return False


@lru_cache(maxsize=1024)
def _says_former(classes: str | None, style: str | None) -> bool:
    return bool(_FORMER_CLASS.search(re.sub(r"([a-z])([A-Z])", r"\1-\2", f"{classes} {style}")))
