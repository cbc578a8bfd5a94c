"""A page's visible text as one string of lines, with the element behind each part of it."""

import re
from bisect import bisect_left, bisect_right
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from gleanery.core.entities.status import in_any_language, may_state_a_status
from gleanery.core.text import clean
from gleanery.html.text import STRUCK_TAGS, is_inline
from gleanery.html.tree import Element, Tree

_MAX_TEXT = 400_000
_LONGEST_CARD = 600
_MIN_HIDDEN = 80  # a longer hidden part is another tab or month, and is read
_INVISIBLE_TAGS = frozenset(("option", "title", "datalist"))
_INVISIBLE_CLASSES = re.compile(
    r"w-condition-invisible|material-(?:icons|symbols)|\batc_|addeventatc"
)

Span = tuple[int, int]
"""A start and an end in the page's text."""


class TextRun(NamedTuple):
    """One text node, and the element that holds it."""

    start: int
    end: int
    holder: Element


class TextLine(NamedTuple):
    start: int
    end: int
    block: Element
    text: str

    @property
    def style(self) -> tuple[int, tuple[str, ...]]:
        """Equal for lines that have the same role in similar records."""
        return self.block.path, self.block.marks[:1]


class PageLines:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.runs: list[TextRun] = []
        self._bounds: list[tuple[int, int, Element]] = []
        self._spans: dict[Element, Span] = {}
        self._parts: list[str] = []
        self._length = self._line_start = 0
        self._gap = ""
        self._block = tree.root
        self._walk()
        self.text = "".join(self._parts)
        self.all = [TextLine(a, b, block, self.text[a:b]) for a, b, block in self._bounds]
        self._run_ends = [run.end for run in self.runs]
        self._line_ends = [line.end for line in self.all]

    def span(self, element: Element) -> Span:
        """Where the element's text is. It may begin with the gap before it."""
        return self._spans.get(element, (0, 0))

    def text_of(self, element: Element) -> str:
        return self.between(*self.span(element))

    def between(self, start: int, end: int) -> str:
        return self.text[start:end].strip()

    def holder_at(self, at: int) -> Element:
        return self.runs[min(bisect_right(self._run_ends, at), len(self.runs) - 1)].holder

    def number_at(self, at: int) -> int:
        """The index in `all` of the line at this offset."""
        return min(bisect_left(self._line_ends, at), len(self.all) - 1)

    def line_at(self, at: int) -> TextLine:
        return self.all[self.number_at(at)]

    def runs_in(self, start: int, end: int) -> list[TextRun]:
        runs = self.runs[bisect_right(self._run_ends, start) : bisect_left(self._run_ends, end) + 1]
        return [run for run in runs if run.start < end]

    def within(self, start: int, end: int) -> list[TextLine]:
        lines = self.all[bisect_right(self._line_ends, start) : self.number_at(end) + 1]
        return [line for line in lines if line.start < end]

    def around(self, start: int, end: int) -> Element:
        """The smallest element that holds all of the span."""
        return self.holder_at(start).common_ancestor(self.holder_at(max(start, end - 1)))

    def _walk(self) -> None:
        element = block = self._tree.root
        node = element.node.first_child
        above: list[tuple[LexborNode | None, Element, int]] = []  # pages nest deeper than Python
        while node is not None or above:
            if node is None or self._length > _MAX_TEXT:
                if not above:
                    break
                node, outer, start = above.pop()
                self._spans[element] = (start, self._length)
                self._gap = "\n" if block is element else self._gap
                element, block = element.parent or element, outer
            elif node.is_text_node:
                self._add(node.text_content or "", element, block)
                node = node.next
            elif (inner := self._tree.elements_of([node])) and _is_visible(inner[0]):
                element = inner[0]
                above.append((node.next, block, self._length))
                if _is_block(element):
                    self._gap, block = "\n", element
                node = node.first_child
            else:
                node = node.next
        self._spans[self._tree.root] = (0, self._length)
        if self.runs:
            self._bounds.append((self._line_start, self._length, self._block))

    def _add(self, raw: str, holder: Element, block: Element) -> None:
        text = clean(raw)[:_MAX_TEXT]
        gap = self._gap or (" " if raw[:1].isspace() else "")
        if not text:
            self._gap = gap
            return
        if not self.runs:
            gap = ""
        elif gap == "\n":
            self._bounds.append((self._line_start, self._length, self._block))
            self._line_start = self._length + 1
        elif not gap and _needs_space(self._parts[-1], self.runs[-1].holder, text, holder):
            gap = " "
        self._block = block
        self._parts.append(gap + text)
        start = self._length + len(gap)
        self._length = start + len(text)
        self.runs.append(TextRun(start, self._length, holder))
        self._gap = " " if raw[-1].isspace() else ""


def _is_visible(element: Element) -> bool:
    if element.tag in STRUCK_TAGS and not _is_cancelled(element):
        return False
    if element.tag in _INVISIBLE_TAGS or _INVISIBLE_CLASSES.search(element.get("class")):
        return False
    if element.tag == "td" and element.length == 1 and element.text in "-–—":
        return False  # an empty cell, which would make a range of its neighbours
    is_hidden = element.hidden and not (element.parent and element.parent.hidden)
    return not is_hidden or element.length >= _MIN_HIDDEN or element.tag == "h1"


def _is_cancelled(struck: Element) -> bool:
    """Whether it is the title or the date of an event that a notice beside it cancels."""
    for above in islice(struck.ancestors(), 4):
        if above.length > _LONGEST_CARD:
            break
        if may_state_a_status(above.text):  # a quick test before a slow one
            if in_any_language("cancelled", "postponed").search(above.text):
                return True
        if above.tag in ("li", "tr", "article"):
            break
    return False


def _is_block(element: Element) -> bool:
    """Whether it is a block, or an inline element that is built like one."""
    if not is_inline(element.tag):
        return True
    if element.own_text or element.emphasis or not element.parent or element.parent.own_text:
        return False
    return sum(child.length > 0 for child in element.children[:8]) > 1


def _needs_space(previous: str, before: Element, text: str, holder: Element) -> bool:
    """Whether two text nodes with no space between them are two words all the same."""
    last, first = previous[-1], text[0]
    if before is holder or not (first.isalnum() and (last.isalnum() or last in ".,:!?)")):
        return False
    if last.isdigit() and text in ("st", "nd", "rd", "th", "er", "e"):
        return False
    if last in ".:" and first.isdigit():
        return before.parent is holder.parent and before.marks != holder.marks and len(text) > 2
    if _changes_case(previous, first):
        return True
    is_one_style = before.marks and before.marks == holder.marks and not first.isdigit()
    return not (before.emphasis or holder.emphasis or is_one_style or first.islower())


def _changes_case(previous: str, first: str) -> bool:
    """Whether letters meet digits, lower case meets a capital, or capitals meet lower case."""
    last = previous[-1]
    if last.isalpha() != first.isalpha() or (last.islower() and first.isupper()):
        return True
    return previous[-3:].isupper() and len(previous) > 2 and first.islower()
