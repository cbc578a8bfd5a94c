"""Cuts a page into blocks of text, and measures the elements that hold them."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from gleanery.core.text import label_key
from gleanery.core.word_lists import words_in
from gleanery.extract.content.threads import find_thread
from gleanery.extract.content.wording import SEPARATOR, WORDS
from gleanery.html.document import Document
from gleanery.html.sections import find_main_heading
from gleanery.html.text import is_inline, is_panel, is_undisplayed
from gleanery.html.tree import HEADINGS, Element

SCALES = {"near": 150, "around": 800, "region": 4000}
"""Each block is seen with the smallest element round it that has this much text."""
_TEXT_TAGS = frozenset((*HEADINGS, "p", "pre", "li", "dt", "dd", "td", "th"))
_SHOP_BUTTONS = words_in(WORDS["shop_buttons"])
_PROSE_LENGTH = 80
_MAX_HIDDEN_NOTE = 400
_MAX_CELL = 1000


@dataclass(eq=False, slots=True)
class Block:
    """The text that stands in one block-level element, and in none within it."""

    element: Element
    pieces: list[str] = field(default_factory=list)
    text: str = ""
    length: int = 0
    linked: int = 0
    """The length of its links' text."""
    jumps: int = 0
    """The length of the text of its links to places on this page."""

    @property
    def shown(self) -> str:
        """Its text as it is displayed, where `text` has a space at every tag."""
        is_alone = self.element.length < self.length + 10
        return self.element.text if is_alone else self.text

    @property
    def prose(self) -> int:
        """The length of its running text."""
        unlinked = self.length - self.linked
        return unlinked if unlinked >= _PROSE_LENGTH else 0


class Sums:
    """Adds up a value of the blocks within any element, in constant time."""

    def __init__(self, page: "BlockPage", values: Sequence[float]) -> None:
        by_element = [0.0] * (len(page.elements) + 1)
        for block, value in zip(page.blocks, values, strict=True):
            by_element[block.element.index + 1] = value
        self._running = list(accumulate(by_element))
        self.total = self._running[-1]

    def of(self, element: Element) -> float:
        return self._running[element.end + 1] - self._running[element.index]


class BlockPage:
    def __init__(self, document: Document, revealed: Collection[Element] = ()) -> None:
        self._revealed = {e for one in revealed if one.hidden for e in one.with_ancestors()}
        self.document = document
        self.elements = document.tree.elements
        self.heading = _find_title(document)
        self.thread = find_thread(document, self.heading)
        self.owners: list[Element] = []
        """By index, the element whose block each element's text is a part of."""
        self.unseen: list[bool] = []
        """By index, whether an element is hidden for good, for screen readers, or a mere button."""
        self.units: list[Element | None] = []
        """By index, the table of data or else the outermost list that each element is in."""
        self._find_owners()
        self.blocks = self._find_blocks()
        self.lengths = Sums(self, [block.length for block in self.blocks])
        self.links = Sums(self, [block.linked for block in self.blocks])
        self.prose = Sums(self, [block.prose for block in self.blocks])

    @cached_property
    def surroundings(self) -> list[tuple[Element, ...]]:
        """By index, the smallest element of each of the `SCALES` round each element."""
        sizes = list(SCALES.values())
        found = [(self.elements[0],) * len(sizes)]
        for element in self.elements[1:]:
            assert element.parent is not None
            outer = found[element.parent.index]
            if element.length >= sizes[0] and element.tag not in _TEXT_TAGS:
                reached = bisect_right(sizes, element.length)
                outer = (element,) * reached + outer[reached:]
            found.append(outer)
        return found

    def link_share(self, element: Element) -> float:
        return self.links.of(element) / (self.lengths.of(element) or 1)

    def is_in_table(self, element: Element) -> bool:
        """Whether it is, or is in, a table of data."""
        unit = self.units[element.index]
        return unit is not None and unit.tag == "table"

    def _find_owners(self) -> None:
        owners, unseen = self.owners, self.unseen
        for element in self.elements:
            parent, tag = element.parent, element.tag
            if parent is None:
                owners.append(element)
                unseen.append(False)
                self.units.append(None)
                continue
            outer = owners[parent.index]
            is_whole = outer.tag == "pre" or outer.tag in HEADINGS
            # A custom element in a sentence is a part of it.
            is_part = is_inline(tag) or ("-" in tag and parent.own_text)
            is_part = is_part and not (tag == "a" and _is_card(element, parent))
            owners.append(outer if is_whole or is_part else element)
            is_unseen = _is_unseen(element, parent) and element not in self._revealed
            unseen.append(unseen[parent.index] or is_unseen or self._is_control(element, parent))
            unit = self.units[parent.index]
            is_list = unit is None and tag in ("ul", "ol", "dl")
            self.units.append(element if is_list or self._is_data_table(element) else unit)

    def _is_control(self, element: Element, parent: Element) -> bool:
        if self.thread and element in self.thread.controls:
            return True
        if element.tag not in ("a", "button") or not 0 < element.length < 30:
            return False
        is_in_sentence = parent.own_text and parent.tag in ("p", "li")
        return not is_in_sentence and element.text.lower() in _SHOP_BUTTONS

    def _is_data_table(self, element: Element) -> bool:
        """Whether it has rows and columns of values, and does not merely lay out the page."""
        if element.tag != "table" or element.get("role") == "presentation":
            return False
        cells, has_header, has_columns = [], False, False
        for at in range(element.index + 1, element.end + 1):
            inner = self.elements[at]
            if inner.tag in ("table", "h1", "pre") or inner is self.heading:
                return False
            if inner.tag in ("td", "th"):
                cells.append(inner)
                has_header |= inner.tag == "th"
                has_columns |= inner.nth > 1
        longest = max((cell.length for cell in cells), default=0)
        is_grid = len({cell.parent for cell in cells}) > 1 and longest < _MAX_CELL
        is_even = len(cells) > 8 or longest < max(element.length / 2, _PROSE_LENGTH)
        return has_columns and (has_header or (is_grid and is_even))

    def _find_blocks(self) -> list[Block]:
        blocks: dict[Element, Block] = {}
        for leaf in self.document.tree.leaves:
            holder = leaf.holder
            if not leaf.length or self.unseen[holder.index]:
                continue
            owner = self.owners[holder.index]
            block = blocks.get(owner) or blocks.setdefault(owner, Block(owner))
            block.pieces.append(leaf.value)
            block.length += leaf.length
            if holder.link and owner.tag != "pre":
                is_jump = holder.link.get("href").startswith("#")
                if not (is_jump and owner.tag in HEADINGS):  # a heading's link to itself
                    block.linked += leaf.length
                    block.jumps += leaf.length * is_jump
        for block in blocks.values():
            block.text = " ".join(block.pieces)
        return list(blocks.values())


def _find_title(document: Document) -> Element | None:
    """The main heading. A section's does not outrank the `h1` by sharing a word with the title."""
    heading = find_main_heading(document)
    if heading is None or heading.tag == "h1":
        return heading
    stated = SEPARATOR.split(document.title) + SEPARATOR.split(document.meta("og:title"))
    if label_key(heading.text) in map(label_key, stated):
        return heading
    own = document.tree.elements_of(document.parser.css("main h1, article h1"))
    is_sole = len(own) == 1 and own[0].length and own[0].index < heading.index
    return own[0] if is_sole and not own[0].hidden else heading


def _is_card(link: Element, parent: Element) -> bool:
    """Whether a link is a whole item among others, whose text is no part of its parent's."""
    if parent.own_text or link.length == parent.length or len(link.children) < 2:
        return False
    return any(child.length and not is_inline(child.tag) for child in link.children)


def _is_unseen(element: Element, parent: Element) -> bool:
    """A long hidden text, or one that is called a panel, is shown by a click or a script."""
    if "mw-editsection" in element.get("class"):
        return True
    if not element.hidden or parent.hidden or element.length > _MAX_HIDDEN_NOTE:
        return False
    if is_undisplayed(element.node):
        return not is_panel(parent.attributes)
    return not is_panel(element.attributes)
