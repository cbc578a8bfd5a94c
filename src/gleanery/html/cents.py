"""Cents that only their styling sets off from a price: `$19<small>99</small>`."""

import re

from selectolax.lexbor import LexborNode

from gleanery.core.values.currencies import SIGN_AFTER, SIGN_BEFORE

_WHOLE = re.compile(r"(?<![\d.,])(?:\d{1,3}(?:[.,'’\s]\d{3})+|\d+)(\s*)\Z")
_TWO_DIGITS = re.compile(r"(\s*)\d\d(?![.,]?\d|\s?%)(.{0,20})", re.S)
_CENTS = re.compile(r"(?:(?<![a-z])c|C)ents?(?![a-z])|(?i:fraction|decimal|penn[yi]|pence)")
_PRICE = re.compile(r"price", re.I)
_OTHER_NUMBER = re.compile(r"(?<!dis)count|review|rating|qty|quantity|stock|size(?![-_])", re.I)
_OWN_VALUE_TAGS = frozenset("a td th li dd dt".split())


def cents_mark(whole: str) -> str:
    """The decimal mark that cannot be taken for the mark of the number's thousands."""
    return "," if re.search(r"\.\d{3}$", whole) else "."


def is_cents(node: LexborNode, before: str) -> bool:
    """Whether the element or text holds the cents of a price that the text before it ends in."""
    whole = _WHOLE.search(before[-60:])
    if whole is None or node.tag in _OWN_VALUE_TAGS:
        return False
    if node.is_text_node and not (node.prev and node.prev.is_element_node and node.prev.text()):
        return False
    cents = _TWO_DIGITS.fullmatch(node.text().rstrip())
    if cents is None or _OTHER_NUMBER.search(_classes(node)):
        return False
    lead = whole.string[: whole.start()].rstrip()
    has_sign = SIGN_BEFORE.search(lead) or SIGN_AFTER.match(cents[2].strip() or _next_text(node))
    is_named = _CENTS.search(_classes(node))
    if whole[1] or cents[1]:
        return bool(has_sign and is_named)
    return bool(has_sign or is_named or (not lead and _is_in_price(node)))


def _classes(node: LexborNode | None) -> str:
    return (node.attributes.get("class") or "") if node and node.is_element_node else ""


def _is_in_price(node: LexborNode) -> bool:
    return _PRICE.search(_classes(node.parent)) is not None


def _next_text(node: LexborNode) -> str:
    """The text that follows the node, or else the element that it closes."""
    for start in (node, node.parent):
        following = start.next if start else None
        while following is not None:
            if not following.is_comment_node and (text := following.text().strip()):
                return text
            following = following.next
    return ""
