"""Tells separate values that only a style sheet sets apart from the pieces of one word."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from gleanery.core.word_lists import words_in
from gleanery.extract.content.wording import WORDS
from gleanery.html.tree import HEADINGS, Element, split_words

_VALUE_NAMES = words_in(WORDS["markup"]["values"])
_VALUE_TAGS = frozenset("time data label del ins s strike".split())
_ATTACHED_TAGS = frozenset(("sup", "sub", "code", "kbd", "rt"))
_OPENERS, _CLOSERS = "([{“‘«„¿¡/-‐'’@#_", ".,;:!?)]}”’»%/-‐'_"
_MAX_AFFIX = 2
_MAX_DEPTH = 8


class _Edge(NamedTuple):
    text: str
    """The run of text at one end of a node."""
    holders: list[Element]
    """The elements round that text, from the node inwards."""

    @property
    def link(self) -> str | None:
        return next((e.get("href") for e in self.holders if e.link is e), None)

    @property
    def is_value(self) -> bool:
        return any(
            e.tag in _VALUE_TAGS or not _VALUE_NAMES.isdisjoint(split_words(e.names[:200]))
            for e in self.holders
        )


def are_apart(
    left: LexborNode, right: LexborNode, parent: Element, elements: Mapping[int, Element]
) -> bool:
    """Whether neighbours need a space between them. `elements` is by the ids of their nodes."""
    before, after = _find_edge(left, elements, is_end=True), _find_edge(right, elements)
    last, first = before.text[-1:], after.text[:1]
    if not (last.strip() and first.strip()) or last in _OPENERS or first in _CLOSERS:
        return False
    holders = before.holders + after.holders
    if not holders or any(e.tag in _ATTACHED_TAGS for e in holders):
        return False
    if before.link and after.link:
        return before.link != after.link
    if first.isdigit() and re.search(r"\d[.,:]$", before.text):
        return False
    sizes = [e.holders[0].length if e.holders else len(e.text) for e in (before, after)]
    if min(sizes) <= _MAX_AFFIX:  # an initial, an ending or a unit, unless both are named
        return before.is_value and after.is_value and last.isalnum() and first.isalnum()
    if before.is_value or after.is_value:
        return True
    if first in "(<[" or last in "<>&":  # as in a function's signature
        return False
    if all(e.emphasis for e in holders):
        return last in ".:!?" and first.isupper()
    is_running = parent.own_text and not (before.holders and after.holders)
    is_running = is_running or parent.tag in ("p", *HEADINGS)
    starts_anew = (first.isupper() and not last.isupper()) or first.isalpha() != last.isalpha()
    if is_running:  # "JavaScript" may be split, but two phrases are not one word
        is_phrase = any(" " in edge.text.strip() for edge in (before, after) if edge.holders)
        return starts_anew and (is_phrase or not last.isalpha())
    is_named = all(e.holders and e.holders[0].marks for e in (before, after))
    is_series = is_named and before.holders[0].marks == after.holders[0].marks
    return starts_anew or (is_series and " " not in before.text + after.text)


def _find_edge(node: LexborNode, elements: Mapping[int, Element], *, is_end: bool = False) -> _Edge:
    holders: list[Element] = []
    while not node.is_text_node and len(holders) < _MAX_DEPTH:
        holders.append(elements[node.mem_id])
        inner = node.last_child if is_end else node.first_child
        while inner is not None and not has_text(inner, elements):
            inner = inner.prev if is_end else inner.next
        if inner is None:
            break
        node = inner
    return _Edge((node.text_content or "") if node.is_text_node else "", holders)


def has_text(node: LexborNode, elements: Mapping[int, Element]) -> bool:
    """A comment, an icon or a label for screen readers has none."""
    element = elements.get(node.mem_id)
    return node.is_text_node or bool(element and element.length and not element.hidden)
