"""The text that an element displays.

Hidden and struck-out parts and footnote marks are left out. Cents that only their styling sets
apart, as in `$19<small>99</small>`, get their decimal mark.
"""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from selectolax.lexbor import LexborNode

from gleanery.core.text import clean
from gleanery.core.values.currencies import ANY_SIGN, SIGN_AFTER, SIGN_BEFORE

Attributes = Mapping[str, str | None]

UNREAD_TAGS = frozenset(
    "script style noscript template svg iframe select textarea object video audio head".split()
)
_BLOCK_TAGS = frozenset(
    """address article aside blockquote body br button caption center dd details dialog div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu
    nav ol option p picture pre section summary table tbody td tfoot th thead tr ul""".split()
)
# Inline tags that say what their text is. The rest, custom ones too, are only emphasis.
_MEANINGFUL_TAGS = frozenset(
    "a span small big abbr cite code time label s del ins strike q data img input meta link".split()
)
STRUCK_TAGS = frozenset(("s", "del", "strike"))
_HIGHLIGHT = re.compile(r"hi(?:gh)?li|match|keyword|query|term|\bhl\b|\bhit\b|bold", re.I)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_SCREEN_READER_ONLY = re.compile(r"\b(?:sr-only|screen-reader-text|visually-?hidden)\b")
_PANEL = re.compile(
    r"collaps|accordion|tab-?(?:pan|content)|panel|expand|toggle|more|full|details?\b|answer", re.I
)
_SUPERSCRIPTS = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")

_WHOLE_AMOUNT = re.compile(r"(?<![\d.,])(?:\d{1,3}(?:[.,'’\s]\d{3})+|\d+)(\s*)\Z")
_TWO_DIGITS = re.compile(r"(\s*)\d\d(?![.,]?\d|\s?%)(.{0,20})", re.S)
_CENTS = re.compile(r"(?:(?<![a-z])c|C)ents?(?![a-z])|(?i:fraction|decimal|penn[yi]|pence)")
_OTHER_NUMBER = re.compile(r"(?<!dis)count|review|rating|qty|quantity|stock|size(?![-_])", re.I)
OWN_VALUE_TAGS = frozenset("a td th li dd dt".split())
"""Elements that hold a value of their own, and so continue no amount before them."""


def is_hidden(attributes: Attributes) -> bool:
    """Whether the element is out of sight, as far as the markup tells."""
    return "hidden" in attributes or _style_hides(attributes.get("style"), attributes.get("class"))


def is_concealed(node: LexborNode) -> bool:
    """Whether no visitor gets the element's text, even with a screen reader or a click.

    A hidden element with several blocks is taken for a panel, like the details of a table's row.
    """
    return is_undisplayed(node) and len(node.css("div, p, li, dd, td")) <= 2


def is_undisplayed(node: LexborNode) -> bool:
    """Whether the element is hidden from screen readers too, and is not marked as a panel."""
    attributes = node.attributes
    is_unseen = "hidden" in attributes or _HIDDEN_STYLE.search(attributes.get("style") or "")
    return bool(is_unseen) and not is_panel(attributes)


def is_panel(attributes: Attributes) -> bool:
    """Whether the markup calls the element a part that a click opens."""
    names = " ".join(filter(None, map(attributes.get, ("class", "id", "role"))))
    is_found = attributes.get("hidden") == "until-found"
    return is_found or "aria-labelledby" in attributes or _PANEL.search(names) is not None


@lru_cache(maxsize=4096)
def _style_hides(style: str | None, classes: str | None) -> bool:
    return bool(_HIDDEN_STYLE.search(style or "") or _SCREEN_READER_ONLY.search(classes or ""))


def with_parents(node: LexborNode | None) -> Iterator[LexborNode]:
    while node is not None:
        yield node
        node = node.parent


def is_inline(tag: str) -> bool:
    return tag not in _BLOCK_TAGS and "-" not in tag


def is_emphasis(tag: str, attributes: Attributes) -> bool:
    """Whether the element only stresses some words of the text around it."""
    classes = attributes.get("class")
    if classes:
        return is_inline(tag) and tag != "a" and bool(_HIGHLIGHT.search(classes))
    return is_inline(tag) and tag not in _MEANINGFUL_TAGS


def is_running_emphasis(emphasis: LexborNode) -> bool:
    """Whether emphasis is part of a run of text, and neither a label nor a wrapper."""
    if emphasis.text().rstrip().endswith((":", "：")):
        return False
    return emphasis.css_first("a, br, div, p") is None


def text_of(node: LexborNode) -> str:
    """The text within the element, less hidden and struck-out parts, on one line."""
    child = node.first_child
    if child is not None and child.next is None and child.is_text_node:
        return clean(child.text_content or "")
    return clean(_flatten(child, whole=True))


def leading_text(node: LexborNode) -> str:
    """The text that opens the element, up to its first child that is more than emphasis."""
    return clean(_flatten(node.first_child, whole=False))


def following_text(node: LexborNode) -> str:
    """The text that follows the element, up to its next sibling that is more than emphasis."""
    return clean(_flatten(node.next, whole=False))


def _flatten(first: LexborNode | None, *, whole: bool) -> str:
    """The text from a node to its last sibling, or unless `whole`, to the first non-emphasis."""
    pieces: list[str] = []
    resume: list[tuple[LexborNode | None, str]] = []  # pages nest too deep for recursion
    node = first
    after_digit = False
    while node is not None or resume:
        if node is None:
            node, gap = resume.pop()
            pieces.append(gap)
            continue
        if after_digit and _holds_cents(node, "".join(pieces[-12:])):
            pieces = _join_cents("".join(pieces).rstrip(), node)
            after_digit = False
        elif node.is_text_node:
            pieces.append(text := node.text_content or "")
            if last := text.rstrip()[-1:]:
                after_digit = last.isdigit()
        elif node.is_element_node and (tag := node.tag or "") not in UNREAD_TAGS:
            attributes = node.attributes
            may_stop = not (whole or resume)
            if may_stop and not (is_emphasis(tag, attributes) and is_running_emphasis(node)):
                break
            if tag == "sup" and (raised := _superscript(node, "".join(pieces[-8:]))) is not None:
                pieces.append(raised)
            elif not is_hidden(attributes) and tag not in STRUCK_TAGS:
                gap = _gap(node)
                pieces.append(gap)
                resume.append((node.next, gap))
                node = node.first_child
                continue
        node = node.next
    return "".join(pieces)


def _join_cents(before: str, node: LexborNode) -> list[str]:
    cents = node.text() if node.is_text_node else _flatten(node.first_child, whole=True)
    return [before, _cents_mark(before), cents.lstrip(), _gap(node)]


def _gap(node: LexborNode) -> str:
    return "" if node.is_text_node or is_inline(node.tag or "") else " "


def _holds_cents(node: LexborNode, before: str) -> bool:
    """Digits that are out of sight, struck out or a search's highlight are no cents."""
    if not node.is_element_node:
        return node.is_text_node and _completes_price(node, before)
    tag, attributes = node.tag, node.attributes
    is_marked = tag == "mark" or _HIGHLIGHT.search(attributes.get("class") or "")
    is_skipped = tag in UNREAD_TAGS or tag in STRUCK_TAGS or is_hidden(attributes)
    return not (is_marked or is_skipped) and _completes_price(node, before + _gap(node))


def _superscript(node: LexborNode, before: str) -> str | None:
    """What stands for raised digits, which would otherwise run into the number before them."""
    raised = node.text().strip()
    if re.fullmatch(r"\[\w{1,3}\]", raised):
        return ""
    if not (before[-1:].isdigit() and re.fullmatch(r"[-−]?\d{1,3}|[a-z*†‡]", raised)):
        return None
    around = node.parent.text() if node.parent else ""
    has_cents = re.search(r"[.,]\d\d$", before)
    if len(raised) == 2 and ANY_SIGN.search(before + around) and not has_cents:
        return _cents_mark(before) + raised
    if raised == "9" and re.search(r"(?<![\d.,])\d\d?[.,]\d\d$", before) and not node.css("a"):
        return "⁹"  # tenths of a cent, as in the price of fuel
    is_power = re.search(r"(?<![\d.,])10$", before) and not raised.isalpha()
    return raised.translate(_SUPERSCRIPTS) if is_power else ""  # else the mark of a footnote


def _cents_mark(whole: str) -> str:
    """The decimal mark that cannot be mistaken for the number's thousands separator."""
    return "," if re.search(r"\.\d{3}$", whole) else "."


def _completes_price(node: LexborNode, before: str) -> bool:
    """Whether the element or text holds the cents of a price that the text before it ends in."""
    whole = _WHOLE_AMOUNT.search(before[-60:])
    if whole is None or node.tag in OWN_VALUE_TAGS:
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
    return bool(has_sign or is_named or (not lead and "price" in _classes(node.parent).lower()))


def _classes(node: LexborNode | None) -> str:
    return (node.attributes.get("class") or "") if node and node.is_element_node else ""


def _next_text(node: LexborNode) -> str:
    """The text that follows the node, or else the element that it closes."""
    for start in (node, node.parent):
        following = start.next if start else None
        while following is not None:
            if not following.is_comment_node and (text := following.text().strip()):
                return text
            following = following.next
    return ""
