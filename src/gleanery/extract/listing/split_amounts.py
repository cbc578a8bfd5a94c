"""Amounts whose word of scale stands in an element of its own: `<b>850</b> <small>mil</small>`."""

from selectolax.lexbor import LexborNode

from gleanery.core.text import clean
from gleanery.core.values.amount_shapes import ends_amount
from gleanery.core.values.context import Culture
from gleanery.html.text import is_hidden, is_inline, text_of

_LONGEST_AMOUNT = 30
_OWN_VALUE_TAGS = frozenset("a td th tr li dd dt h1 h2 h3 h4 h5 h6".split())


def whole_amount(node: LexborNode, text: str, culture: Culture) -> str:
    """The element's text, with the word of scale or the minor unit that follows its number."""
    if len(text) > _LONGEST_AMOUNT or not text[-1:].isdigit() or node.tag in _OWN_VALUE_TAGS:
        return text
    gap, following = _following_text(node)
    return f"{text}{gap}{following}" if following and ends_amount(following, culture) else text


def _following_text(node: LexborNode) -> tuple[str, str]:
    """Any space after the element, and the next piece of text."""
    gap = ""
    while True:
        if node.next is None:
            if (
                node.parent is None
                or not is_inline(node.parent.tag or "")
                or node.parent.tag == "a"
            ):
                return "", ""
            node = node.parent
            continue
        node = node.next
        if node.is_text_node:
            raw = node.text_content or ""
            gap = " " if raw[:1].isspace() else gap
            if raw.strip():
                return gap, clean(raw)
        elif node.is_element_node and not is_hidden(node.attributes):
            if node.tag in _OWN_VALUE_TAGS or node.tag in ("script", "style"):
                return "", ""
            return gap if is_inline(node.tag or "") else " ", text_of(node)
