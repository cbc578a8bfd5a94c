"""What a recipe remembers of its last good run, to know its rows and fields again.

`Memory` and `Place` are stored with the run, so the names of their attributes must stay.
"""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile
from statistics import mode
from typing import TypeVar

from selectolax.lexbor import LexborNode

from gleanery.extract.listing.cells import is_other_price
from gleanery.extract.listing.extraction import Row, elements_of_rows
from gleanery.extract.listing.plan import FOLLOWING_TEXT, Cell, Cells, Field, texts_of
from gleanery.html.document import Document
from gleanery.html.text import STRUCK_TAGS
from gleanery.html.tree import Element, Tree, is_styling, split_words

T = TypeVar("T")

LONGEST_VALUE = 200
MAX_ROWS = 200
_MAX_CELLS = 3000
_MAX_EXAMPLES = 12
_PLACE_SAMPLE = 16
_MARKUP_SAMPLE = 50
_LONGEST_CAPTION = 40
_OPENING_LABEL = re.compile(r"([^\W\d][^:：\d]{0,28})[:：](?!//)")
_AROUND_NUMBER = re.compile(r"(\D{0,24})\d[\d.,]*[kKM]?\b(\D{0,24})")
# The parts of a table, by tag or by ARIA role.
_TABLE = ("table", "grid")
_CELL = ("td", "th", "cell", "gridcell", "rowheader", "columnheader")
_HEADER = ("th", "columnheader")


@dataclass(frozen=True)
class Place:
    """Where a field stands: what the page calls it, in words that show and in its markup."""

    caption: tuple[str, ...] = ()
    """The stems of its table header or its label."""
    unit: tuple[str, ...] = ()
    """The stems of the words around its number."""
    marks: tuple[str, ...] = ()
    """The stems of its classes."""
    struck: bool = False
    spot: tuple[int, ...] = ()
    """Its position among its siblings, and that of its parent."""


@dataclass
class Memory:
    rows: list[Cells] = field(default_factory=list)
    """The first rows as displayed, with long values clipped."""
    examples: dict[str, list[str]] = field(default_factory=dict)
    """A few values of each field, which outlast the runs in which it is empty."""
    places: dict[str, Place] = field(default_factory=dict)
    markup: dict[str, float] = field(default_factory=dict)
    neighbours: list[str] = field(default_factory=list)
    """The kinds of element that stood among page one's items without being any."""
    other_prices: list[str] = field(default_factory=list)
    """The fields that held former prices or instalments."""
    page_one: int = 0
    """How many rows the first page had."""
    pages: int = 0
    total: int = 0
    filled: dict[str, int] = field(default_factory=dict)
    fingerprint: str = ""
    """Of the first page's rows, with their markup."""

    def observe(self, document: Document, rows: list[Row], fields: Sequence[Field]) -> None:
        """Take in one more page of a run."""
        if not self.pages:
            self.page_one, self.markup = len(rows), summarise_markup(document, rows)
            self.fingerprint = fingerprint_rows(rows)
            self.neighbours = sorted(set(map(element_kind, find_neighbours(document, rows))))[:50]
        self.pages += 1
        self.total += len(rows)
        for row in rows:
            self._observe_row(row)
        for one in fields:
            self._observe_field(document, rows, one)

    def _observe_row(self, row: Row) -> None:
        if len(self.rows) < min(MAX_ROWS, _MAX_CELLS // max(len(self.filled), 1)):
            self.rows.append({name: clip_cell(cell) for name, cell in row.cells.items()})
        for name, cell in row.cells.items():
            self.filled[name] = self.filled.get(name, 0) + 1
            if self.filled[name] <= _MAX_EXAMPLES:
                self.examples.setdefault(name, []).extend(texts_of(clip_cell(cell))[:3])

    def _observe_field(self, document: Document, rows: list[Row], one: Field) -> None:
        name = one.name
        read = [row for row in rows if name in row.nodes]
        if one.money and name not in self.other_prices:
            if any(is_other_price(row.nodes[name], texts_of(row.cells[name])[0]) for row in read):
                self.other_prices.append(name)
        if name in self.filled and name not in self.places:
            nodes = [row.nodes[name] for row in read]
            self.places[name] = find_place(document, nodes, rows, one.attribute)

    def inherit(self, earlier: "Memory", names: Sequence[str]) -> None:
        """Keep what an earlier run knew of these fields, where this one found them empty."""
        for name in names:
            if name not in self.examples and name in earlier.examples:
                self.examples[name] = earlier.examples[name]
                self.places[name] = earlier.places[name]

    def renamed(self, names: dict[str, str]) -> "Memory":
        """The memory of only these fields, under their new names."""

        def rename(by_name: dict[str, T]) -> dict[str, T]:
            return {names[name]: held for name, held in by_name.items() if name in names}

        return replace(
            self,
            rows=[rename(cells) for cells in self.rows],
            examples=rename(self.examples),
            places=rename(self.places),
            other_prices=[names[name] for name in self.other_prices if name in names],
            filled=rename(self.filled),
            fingerprint="",
        )

    def fill(self, name: str) -> float:
        """The share of the rows that had a value in the field."""
        return self.filled.get(name, 0) / self.total if self.total else 0.0

    def values(self, name: str) -> list[str]:
        kept = [text for cells in self.rows for text in texts_of(cells.get(name))]
        return kept if len(kept) >= len(self.examples.get(name, ())) else self.examples[name]


def clip_cell(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return cell[:LONGEST_VALUE]
    return [text[:LONGEST_VALUE] for text in cell[:20]]


def fingerprint_rows(rows: Sequence[Row]) -> str:
    """The markup counts too: a selector may read the same price after it was struck out."""
    contents = [(sorted(row.cells.items()), row.html) for row in rows]
    return hashlib.blake2b(json.dumps(contents).encode(), digest_size=12).hexdigest()


def summarise_markup(document: Document, rows: Sequence[Row]) -> dict[str, float]:
    """For each kind of element, such as a second `span.tag`, the share of items that have one."""
    tree, sample = document.tree, rows[:_MARKUP_SAMPLE]
    found: Counter[str] = Counter()
    for row in sample:
        inside = (e for part in tree.elements_of(row.parts) for e in tree.within(part)[:300])
        counts = Counter(map(element_kind, inside))
        found.update(f"{kind} {n}" for kind, count in counts.items() for n in range(count))
    return {kind: round(count / len(sample), 2) for kind, count in found.most_common(400)}


def element_kind(element: Element) -> str:
    return element.tag + "".join(element.marks[:1])


def find_neighbours(document: Document, rows: Sequence[Row]) -> list[Element]:
    """The items' siblings that have text, and are no items."""
    parts = dict.fromkeys(elements_of_rows(document, rows))
    parents = dict.fromkeys(part.parent for part in parts if part.parent)
    return [e for parent in parents for e in parent.children if e.length and e not in parts]


# A field's place


def find_place(
    document: Document, nodes: list[LexborNode], rows: Sequence[Row], attribute: str | None
) -> Place:
    """The place of the field whose values were read from these nodes."""
    tree = document.tree
    elements = tree.elements_of(nodes[:_PLACE_SAMPLE])
    if not elements:
        return Place()
    if attribute == FOLLOWING_TEXT:  # the element is what comes before the value
        return Place(_shared_stems(element.text for element in elements))
    items = set(elements_of_rows(document, rows))
    caption = (
        _shared_stems(map(_read_header, elements), at_least=1)
        or _shared_stems(map(_read_label_attribute, elements))
        or _shared_stems(map(_read_opening_label, elements))
        or _shared_stems(_read_adjacent_text(tree, element, items) for element in elements)
    )
    near = (takewhile(lambda e: e not in items, one.with_ancestors(1)) for one in elements)
    return Place(
        caption,
        unit=_shared_stems(map(_read_unit, elements)),
        marks=_shared_stems((_read_classes(element, items) for element in elements), at_least=1),
        struck=all(any(e.tag in STRUCK_TAGS for e in one.with_ancestors()) for one in elements),
        spot=mode(tuple(e.nth for e in holders) for holders in near),
    )


def stem_words(text: str) -> tuple[str, ...]:
    """A text's words, cut so that `Beds` and `1 bed` meet. Signs count, as in `+/-` and `%`."""
    words = re.findall(r"[^\W\d_]+|\d+|[%#+°]", text.casefold())
    return tuple(sorted({(word.rstrip("s") or word)[:6] for word in words}))


def _shared_stems(texts: Iterable[str], at_least: int = 2) -> tuple[str, ...]:
    """The stems that nearly all the texts consist of."""
    counts = Counter(map(stem_words, texts))
    stems, count = counts.most_common(1)[0]
    return stems if count >= max(at_least, 0.7 * counts.total()) else ()


def _read_classes(element: Element, items: set[Element]) -> str:
    """The words in the classes of the two nearest elements that have any, within the item."""
    holders = takewhile(lambda holder: holder not in items, element.with_ancestors())
    named = ([mark for mark in holder.marks if not is_styling(mark)] for holder in holders)
    marks = [mark for own in islice(filter(None, named), 2) for mark in own]
    return " ".join(split_words(" ".join(re.split("__|=", mark)[-1] for mark in marks)))


def _read_header(element: Element) -> str:
    """The text above the element's cell, if it is in a table."""
    cell = next((e for e in element.with_ancestors() if _is_a(e, _CELL)), None)
    if cell is None or cell.parent is None:
        return ""
    above = (e for row in _header_rows(cell.parent) for e in row.children if e.nth == cell.nth)
    return " ".join(header.text or header.get("title") for header in above if _is_a(header, _CELL))


def _header_rows(row: Element) -> Iterator[Element]:
    table = next((e for e in row.ancestors() if _is_a(e, _TABLE)), None)
    for section in table.children[:4] if table else ():
        for other in (section, *section.children[:3]):
            if other.index < row.index and len(other.children) == len(row.children):
                filled = (cell for cell in other.children if cell.length)
                if section.tag == "thead" or all(_is_a(cell, _HEADER) for cell in filled):
                    yield other


def _is_a(element: Element, part: tuple[str, ...]) -> bool:
    return element.tag in part or element.get("role") in part


def _read_label_attribute(element: Element) -> str:
    near = element.with_ancestors(1)
    return next(filter(None, (e.get(n) for e in near for n in ("data-label", "aria-label"))), "")


def _read_opening_label(element: Element) -> str:
    found = element.length <= 120 and _OPENING_LABEL.match(element.text)
    return found[1] if found else ""


def _read_unit(element: Element) -> str:
    found = element.length <= 120 and _AROUND_NUMBER.fullmatch(element.text)
    return f"{found[1]} {found[2]}" if found else ""


def _read_adjacent_text(tree: Tree, element: Element, items: set[Element]) -> str:
    """The short text that shares the smallest holder with the element, before it if any is."""
    for holder in element.ancestors():
        before = tree.leaves[holder.first_leaf : element.first_leaf]
        after = tree.leaves[element.last_leaf : holder.last_leaf]
        if before or after:
            leaf = before[-1] if before else after[0]
            is_pair = holder.leaf_count <= 3 and holder not in items
            is_words = 0 < leaf.length <= _LONGEST_CAPTION and leaf.holder.tag != "button"
            return leaf.value if is_words and (is_pair or before) else ""
        if holder in items:
            break
    return ""
