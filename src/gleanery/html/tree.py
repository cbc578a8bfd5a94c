"""The page's body as Python objects, measured for analysis."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from gleanery.html.css import is_plain_name
from gleanery.html.text import UNREAD_TAGS, Attributes, is_emphasis, is_hidden, text_of

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_MAX_SMALL_PARTS = 150
_NAMING_ATTRIBUTES = ("itemprop", "data-testid", "data-test", "data-qa", "data-hook", "data-label")
_CELL_ROLES = ("gridcell", "cell", "rowheader", "columnheader")
_ANY_NAMING = frozenset(_NAMING_ATTRIBUTES)
# Classes that tell an element's state or place, and so differ between rows or pages.
_STATE_CLASS = re.compile(
    r"(?:^|[-_]|(?<=row))(?:odd|even|alt|alternate|first|last|active|selected|current|visited"
    r"|hover|lazy\w*|loaded|clearfix|cf|ng-\w+)(?:$|[-_]|row)"
    r"|^(?:is|has|tag|category|status|format)-(?!name|title|link|item|list|label)"
    r"|\d{3}|^(?:row|bg|item|post|result|line)[-_]?\d+$",
    re.IGNORECASE,
)
_STYLING = re.compile(
    r"\.(?:col|row|span|grid|flex|[mp][trblxyse]?|[dwh]|text|font|bg|border|pull|float|align|justify"
    r"|rounded|shadow|hidden|visible|small|large|medium|left|right|bold|block|inline|relative"
    r"|css|sc|jsx|[auo])(?:$|[-_\d])"
)


class Element:
    """An element, with its place in the tree and the size of what it holds."""

    __slots__ = (
        "_text", "attributes", "cell", "children", "depth", "emphasis", "end", "first_leaf",
        "hidden", "index", "last_leaf", "length", "link", "marks", "node", "nth", "nth_of_type",
        "own_text", "parent", "path", "place", "tag", "tail",
    )  # fmt: skip

    def __init__(self, node: LexborNode, parent: "Element | None", index: int) -> None:
        self.node = node
        self.parent = parent
        self.index = self.end = index
        """The positions in `Tree.elements` of this element and of its last descendant."""
        self.tag = node.tag or ""
        self.attributes: Attributes = node.attributes
        self.children: list[Element] = []
        self.marks = _marks(self.attributes)
        """Simple selectors that pick out this element's kind: `.price`, `[itemprop=name]`."""
        self.depth: int = parent.depth + 1 if parent else 0
        self.hidden: bool = is_hidden(self.attributes) or bool(parent and parent.hidden)
        self.emphasis = is_emphasis(self.tag, self.attributes)
        is_link = self.tag == "a" and "href" in self.attributes
        self.link: Element | None = self if is_link else parent and parent.link
        """The link that this element is, or is in."""
        self.nth = self.nth_of_type = 1
        self.path = 0
        """Equal for elements that are reached from the root through the same tags."""
        self.place = ""
        """Equal for elements that have the same role in similar records."""
        self.cell: Element | None = None
        """The table cell that it is in, if only its column tells this element's role."""
        self.first_leaf = self.last_leaf = self.length = 0
        """Its slice of `Tree.leaves`, and the length of its text."""
        self.own_text = self.tail = False
        """Whether text stands directly in the element, and directly after it."""
        self._text: str | None = None

    @property
    def text(self) -> str:
        if self._text is None:
            self._text = text_of(self.node) if self.length else ""
        return self._text

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute) or ""

    @property
    def names(self) -> str:
        """Every word by which the markup describes the element."""
        return " ".join(filter(None, map(self.attributes.get, ("class", "id", "role"))))

    @property
    def leaf_count(self) -> int:
        """How many runs of text and images it holds."""
        return self.last_leaf - self.first_leaf

    @property
    def siblings(self) -> list["Element"]:
        """Its parent's children, itself among them."""
        return self.parent.children if self.parent else []

    @property
    def is_header_row(self) -> bool:
        if self.tag == "tr":
            return all(c.tag == "th" or not c.length for c in self.children)
        return self.get("role") == "row" and is_header_of_grid(self.node)

    @property
    def is_grid_cell(self) -> bool:
        """Whether a role makes it a cell, as in a grid of `div`s."""
        return self.attributes.get("role") in _CELL_ROLES

    def contains(self, other: "Element") -> bool:
        return self.index <= other.index <= self.end

    def ancestors(self) -> Iterator["Element"]:
        element = self.parent
        while element is not None:
            yield element
            element = element.parent

    def with_ancestors(self, count: int | None = None) -> list["Element"]:
        """The element, then its `count` nearest ancestors, or all of them."""
        return [self, *islice(self.ancestors(), count)]

    def common_ancestor(self, other: "Element") -> "Element":
        """The smallest element that contains both, which may be one of them."""
        return next(e for e in chain([self], self.ancestors()) if e.contains(other))

    def widest_without(self, others: list["Element"]) -> "Element":
        """Its highest ancestor that contains none of the others, or else the element itself."""
        element = self
        while element.parent and not any(map(element.parent.contains, others)):
            element = element.parent
        return element


class Leaf(NamedTuple):
    """A run of text, or an image."""

    place: str
    value: str
    length: int
    holder: Element


Item = tuple[Element, ...]
"""One record: an element, and any following siblings that belong with it."""


class Tree:
    """The elements and the leaves of a page, both in document order."""

    def __init__(self, parser: LexborHTMLParser) -> None:
        self.elements: list[Element] = []
        self.leaves: list[Leaf] = []
        self.records: dict[Item, object] = {}
        """The listing reader's cache of what it has parsed from each item."""
        self._paths: dict[tuple[int, str], int] = {}
        root = parser.body or parser.root
        assert root is not None  # the parser supplies a root even for empty input
        self.root = self._build(root)
        self._by_node = {element.node.mem_id: element for element in self.elements}

    def elements_of(self, nodes: list[LexborNode]) -> list[Element]:
        return [element for node in nodes if (element := self._by_node.get(node.mem_id))]

    def within(self, element: Element) -> list[Element]:
        """The element and its descendants."""
        return self.elements[element.index : element.end + 1]

    def leaves_of(self, item: Item) -> list[Leaf]:
        last = item[-1].last_leaf + (len(item) > 1 and item[-1].tail)
        return self.leaves[item[0].first_leaf : last]

    def _build(self, body: LexborNode) -> Element:
        root = element = self._open(body, None, {})
        # Pages nest too deep for recursion. `counts` has the children by tag, and all under "".
        above: list[tuple[LexborNode | None, dict[str, int]]] = []
        node: LexborNode | None = body.first_child
        counts: dict[str, int] = {}
        while True:
            if node is None:
                element.end, element.last_leaf = len(self.elements) - 1, len(self.leaves)
                if element.parent is None:
                    return root
                element.parent.length += element.length
                element, (node, counts) = element.parent, above.pop()
            elif node.is_element_node:
                tag = node.tag or ""
                counts[tag], counts[""] = counts.get(tag, 0) + 1, counts.get("", 0) + 1
                if tag in UNREAD_TAGS:
                    node = node.next
                    continue
                element = self._open(node, element, counts)
                above.append((node.next, counts))
                node, counts = node.first_child, {}
            else:
                if node.is_text_node and (text := (node.text_content or "").strip()):
                    self._add_text(element, " ".join(text.split()))
                node = node.next

    def _open(self, node: LexborNode, parent: Element | None, counts: dict[str, int]) -> Element:
        element = Element(node, parent, len(self.elements))
        self.elements.append(element)
        element.first_leaf = len(self.leaves)
        if parent is None:
            return element
        parent.children.append(element)
        tag = element.tag
        element.nth, element.nth_of_type = counts[""], counts[tag]
        element.path = self._paths.setdefault((parent.path, tag), len(self._paths) + 1)
        if element.emphasis:
            element.place = parent.place
        elif element.marks and tag not in ("tr", "td"):
            element.place = tag + element.marks[0]
        elif tag in ("tr", "li"):
            element.place = tag
        else:
            element.place = f"{parent.place[-40:]}>{tag}"
        if tag == "td" or element.is_grid_cell:
            element.cell = element
        elif not element.marks or (parent.cell and parent.cell.is_grid_cell):
            element.cell = parent.cell
        if tag == "img":
            source = element.get("data-src") or element.get("src")
            self.leaves.append(Leaf(f"{element.place}@", source + element.get("alt"), 0, element))
        return element

    def _add_text(self, element: Element, text: str) -> None:
        length = display_length(text)
        element.length += length
        if any(map(str.isalnum, text)):
            element.own_text = True
            if element.children:
                element.children[-1].tail = True
            self.leaves.append(Leaf(element.place, text, length, element))


def is_header_of_grid(row: LexborNode) -> bool:
    has_header = row.css_first("[role=columnheader]") is not None
    return has_header and not any(
        c.text(strip=True) for c in row.css("[role=gridcell], [role=cell]")
    )


def display_length(text: str) -> int:
    """A length in which a Chinese or Japanese character counts as the letters it stands for."""
    return len(text) if text.isascii() else len(text) + sum(c >= "\u2e80" for c in text) * 3 // 2


def is_small(element: Element, length: int) -> bool:
    """Whether the element has some text but not much, which also makes it cheap to read."""
    return 0 < element.length <= length and element.end - element.index <= _MAX_SMALL_PARTS


@lru_cache(maxsize=8192)
def split_words(names: str) -> tuple[str, ...]:
    """The words in class names and ids, however they are joined."""
    return tuple(word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", names))


def is_styling(mark: str) -> bool:
    """Whether a class only says how an element looks, as `.col-6` does."""
    return _STYLING.match(mark) is not None


def _marks(attributes: Attributes) -> tuple[str, ...]:
    classes = _class_marks(attributes.get("class") or "")
    if _ANY_NAMING.isdisjoint(attributes):
        return classes
    return classes + tuple(
        f"[{name}={value}]"
        for name in _NAMING_ATTRIBUTES
        if (value := attributes.get(name)) and is_plain_name(value) and not value[-1].isdigit()
    )


@lru_cache(maxsize=4096)
def _class_marks(classes: str) -> tuple[str, ...]:
    """The classes that say what an element is, before those that say how it looks."""
    names = dict.fromkeys(classes.split())
    marks = (f".{n}" for n in names if is_plain_name(n) and not _STATE_CLASS.search(n))
    return tuple(sorted(marks, key=lambda mark: (is_styling(mark), bool(re.search(r"\d", mark)))))
