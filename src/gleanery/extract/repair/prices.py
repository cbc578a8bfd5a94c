"""Tells what an item costs now from the other prices beside it: a former one, an instalment."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from gleanery.html.text import STRUCK_TAGS

_FORMER_CLASS = re.compile(
    r"(?<![a-z])(?:old|was|former|previous|before|compare|crossed|strike\w*|struck|line-through"
    r"|msrp|rrp|monthly)(?![a-z])",
    re.IGNORECASE,
)
_FORMER_WORD = re.compile(r"\b(?:was|statt|antes|avant|prima|rrp|uvp)\W{0,3}$", re.IGNORECASE)
_INSTALMENT = re.compile(r"\s?(?:/|per |a )\s?mo(?:nth)?\b", re.IGNORECASE)
_LEVELS = 3


def is_marked_former(node: LexborNode) -> bool:
    """Whether the element, or one close around it, is struck out or classed as a past price."""
    holder: LexborNode | None = node
    for _ in range(_LEVELS):
        if holder is None:
            break
        stated = holder.attributes
        if holder.tag in STRUCK_TAGS or _is_former(stated.get("class"), stated.get("style")):
            # One with many numbers holds the whole item, whose classes are no price's.
            return len(re.findall(r"\d[\d.,]*", holder.text())) <= 2
        holder = holder.parent
    return False


@lru_cache(maxsize=1024)
def _is_former(classes: str | None, style: str | None) -> bool:
    return bool(_FORMER_CLASS.search(re.sub(r"([a-z])([A-Z])", r"\1-\2", f"{classes} {style}")))


def is_other_price(node: LexborNode, value: str) -> bool:
    """`value` is what was read from the element."""
    while inner := next(
        (c for c in node.iter() if value in c.text() and c.tag not in STRUCK_TAGS), None
    ):
        if is_marked_former(inner):
            return True
        if value == inner.text(strip=True):
            break
        node = inner
    before, _, after = " ".join(node.text().split()).partition(value)
    is_worded = _FORMER_WORD.search(before + re.split(r"[\d$£€]", value)[0])
    return bool(is_worded or _INSTALMENT.search(value + after[:12])) or is_marked_former(node)
