"""One choice of items on a listing's first pages: which are known rows, and what selectors read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from gleanery.core.stopping import raise_if_stopped
from gleanery.extract.listing.cells import is_marked_former, is_other_price, read_cell
from gleanery.extract.listing.extraction import Row, extract, find_items, heads_of_rows
from gleanery.extract.listing.plan import Cells, Field, ListPlan, Roles, texts_of
from gleanery.extract.listing.selectors import write_item_selector
from gleanery.extract.repair.memory import (
    LONGEST_VALUE,
    Memory,
    Place,
    clip_cell,
    element_kind,
    find_neighbours,
    find_place,
    summarise_markup,
)
from gleanery.html.document import Document
from gleanery.html.text import STRUCK_TAGS
from gleanery.html.tree import Element

MAX_ITEMS = 400
VALUE_ATTRIBUTES = ("alt", "title", "datetime", "content", "aria-label")
_MAX_ELEMENTS = 400
# How much a field says about which row an item is. A field identifies if its values all differ.
_TITLE_OR_LINK_WEIGHT = 2.0
_IDENTIFYING_WEIGHT = 1.0
_OTHER_WEIGHT = 0.5


@dataclass(frozen=True)
class ItemContents:
    """All that one item shows."""

    values: frozenset[str]
    """Each element's text, each run of text, and each URL."""
    visible: frozenset[str]
    """The texts and URLs that are neither struck out, hidden nor in an attribute."""
    runs: tuple[str, ...]
    text: str

    @classmethod
    def of(cls, document: Document, row: Row) -> "ItemContents":
        tree = document.tree
        parts = tree.elements_of(row.parts)
        if not parts:
            cells = _clip_all(text for cell in row.cells.values() for text in texts_of(cell))
            return cls(cells, cells, (), "")
        visible: set[str] = set()
        others: set[str] = set()
        for element in (e for part in parts for e in tree.within(part)[:_MAX_ELEMENTS]):
            is_struck = any(e.tag in STRUCK_TAGS for e in element.with_ancestors(1))
            is_former = is_struck or (element.length < 30 and is_marked_former(element.node))
            (others if is_former or element.hidden else visible).add(element.text)
            others.update(map(element.get, VALUE_ATTRIBUTES))
            if element.tag in ("a", "img"):
                attribute = "href" if element.tag == "a" else "src"
                visible.add(read_cell(document, element.node, attribute))
        runs = tuple(leaf.value for leaf in tree.leaves_of(tuple(parts)) if leaf.length)
        values = _clip_all((*visible, *others, *runs)) - {""}
        return cls(values, _clip_all(visible), runs, " ".join(runs))

    def shows(self, value: str) -> float:
        """1 for a value on its own, and less for one that stands amid other words."""
        if value in self.values:
            return 1.0
        is_within = value in self.text and re.search(rf"(?<!\w){re.escape(value)}(?!\w)", self.text)
        return 0.8 if is_within else 0.0


def _clip_all(texts: Iterable[str]) -> frozenset[str]:
    return frozenset(text[:LONGEST_VALUE] for text in texts)


class ItemSample:
    """The items that a plan's item selector finds. No field is read until `read` is called."""

    def __init__(self, documents: Sequence[Document], plan: ListPlan, memory: Memory) -> None:
        self.plan = plan
        self.memory = memory
        self.rows: list[Row] = []
        self.contents: list[ItemContents] = []
        self.pages: list[tuple[Document, range]] = []
        """Each page, with the numbers of its items."""
        for document in documents:
            raise_if_stopped()
            start = len(self.rows)
            for row in find_items(document, plan)[: MAX_ITEMS - start]:
                if (contents := ItemContents.of(document, row)).values:
                    self.rows.append(row)
                    self.contents.append(contents)
            self.pages.append((document, range(start, len(self.rows))))
        self.documents = list(documents)
        self.first_page = documents[0]
        self.first_rows = self.rows[: len(self.pages[0][1])]
        self.is_short = len(self.first_rows) < 0.8 * min(memory.page_one, MAX_ITEMS)
        """Whether page one has far fewer items than it had. Only `MAX_ITEMS` are looked at."""

    def __len__(self) -> int:
        return len(self.rows)

    def with_items(self, selector: str, span: int | None = None) -> "ItemSample":
        """The items that another selector finds on the same pages."""
        plan = replace(self.plan, item_selector=selector, item_span=span or self.plan.item_span)
        return ItemSample(self.documents, plan, self.memory)

    def with_heads(self, heads: list[Element], span: int | None = None) -> "ItemSample":
        """The items of a selector that is written for these elements of page one."""
        return self.with_items(write_item_selector(self.first_page, heads), span)

    @cached_property
    def heads(self) -> list[Element]:
        """The first element of each item of page one."""
        return heads_of_rows(self.first_page, self.first_rows)

    def shorten(self) -> "ItemSample":
        """The same items, in copies of their pages that lack the items beyond them.

        Each selector that a repair tries is run on the whole page, which may be very long.
        """
        documents = [_drop_later_items(document, self.plan) for document in self.documents]
        if documents == self.documents:
            return self
        short = ItemSample(documents, self.plan, self.memory)
        # An item selector such as `:not(:last-child)` finds other items in a shorter page.
        return short if short.contents == self.contents else self

    @cached_property
    def known(self) -> dict[int, Cells]:
        """By an item's number, the remembered row that it is."""
        return recognise_rows(self.contents, self.memory, self.plan.fields)

    @cached_property
    def has_new_markup(self) -> bool:
        """Whether page one's items all lost an element, or all gained one."""
        old, new = self.memory.markup, summarise_markup(self.first_page, self.first_rows)
        return any(abs(old.get(kind, 0) - new.get(kind, 0)) > 0.9 for kind in {*old, *new})

    @cached_property
    def new_neighbours(self) -> list[Element]:
        """Siblings of page one's items, of a kind that was not there before."""
        rows = self.first_rows
        if len(rows) > MAX_ITEMS / 2:  # the items beyond the sample are no neighbours
            rows = find_items(self.first_page, self.plan)
        siblings = find_neighbours(self.first_page, rows)
        return [e for e in siblings if element_kind(e) not in self.memory.neighbours]

    @cached_property
    def coverage(self) -> int:
        """How many remembered values stand in the items that they belong to."""
        return sum(
            self.contents[number].shows(text) > 0
            for number, cells in self.known.items()
            for cell in cells.values()
            for text in texts_of(cell)[:1]
        )

    def read(self, fields: Sequence[Field]) -> list["FieldReading"]:
        """The fields' readings, by the very extraction that a run would do."""
        named: dict[str, Field] = {}
        for number, field in enumerate(fields):  # JSON-LD is joined by the names title and link
            name = field.name if field.name and field.name not in named else f" {number}"
            named[name] = replace(field, name=name)
        rows = list(self._extract(replace(self.plan, fields=tuple(named.values()))))
        pairs = zip(fields, named, strict=True)
        return [FieldReading(self, field, rows, name) for field, name in pairs]

    def _extract(self, plan: ListPlan) -> Iterator[Row]:
        """A row for each item, which is empty where the plan reads nothing."""

        def key(row: Row, position: int) -> int:
            return row.parts[0].mem_id if row.parts else position

        for document, numbers in self.pages:
            raise_if_stopped()
            found = extract(document, plan) if numbers else []
            by_key = {key(row, at): row for at, row in enumerate(found)}
            for at, number in enumerate(numbers):
                yield by_key.get(key(self.rows[number], at)) or Row({}, [])


def _drop_later_items(document: Document, plan: ListPlan) -> Document:
    if len(find_items(document, plan)) <= 2 * MAX_ITEMS:
        return document
    copy = Document(document.html, document.url)
    for row in reversed(find_items(copy, plan)[MAX_ITEMS + 1 :]):  # inner ones before outer ones
        for part in row.parts:
            part.decompose()
    return copy


class FieldReading:
    """What one selector reads in each of a sample's items."""

    def __init__(self, sample: ItemSample, field: Field, rows: list[Row], name: str) -> None:
        """`name` is that of the field's cells in the rows."""
        self.sample = sample
        self.field = field
        self.cells = [clip_cell(row.cells[name]) if name in row.cells else None for row in rows]
        self.nodes = [row.nodes.get(name) for row in rows]
        self.texts = [text for cell in self.cells for text in texts_of(cell)]
        self.count = sum(cell is not None for cell in self.cells)

    @cached_property
    def has_other_prices(self) -> bool:
        pairs = zip(self.nodes, map(texts_of, self.cells), strict=True)
        return any(node and texts and is_other_price(node, texts[0]) for node, texts in pairs)

    @cached_property
    def elements(self) -> list[Element | None]:
        return [
            next(iter(document.tree.elements_of([node])), None) if node else None
            for document, numbers in self.sample.pages
            for node in self.nodes[numbers.start : numbers.stop]
        ]

    @cached_property
    def place(self) -> Place:
        for document, numbers in self.sample.pages:
            if nodes := [node for n in numbers if (node := self.nodes[n]) is not None]:
                rows = [self.sample.rows[n] for n in numbers]
                return find_place(document, nodes, rows, self.field.attribute)
        return Place()

    def nested_rows(self, other: "FieldReading") -> list[int]:
        """The rows in which the two read one element, or one reads within the other's."""
        pairs = enumerate(zip(self.elements, other.elements, strict=True))
        return [n for n, (a, b) in pairs if a and b and a.index <= b.end and b.index <= a.end]

    def count_shared(self, other: "FieldReading", *, exactly: bool = False) -> int:
        """In how many rows the two read the same words in one place, or one reads a part."""
        shared = 0
        for number in self.nested_rows(other):
            a, b = (" ".join(texts_of(one.cells[number])) for one in (self, other))
            is_part = (a in b or b in a) and ("://" in a) == ("://" in b)
            shared += a == b or (is_part and not exactly)
        return shared


# Recognising rows, whatever their markup


def recognise_rows(
    items: Sequence[ItemContents], memory: Memory, fields: Sequence[Field]
) -> dict[int, Cells]:
    """By the item's number, the remembered row that it is. The best matches are paired first."""
    matches = _score_matches(items, memory.rows, _weigh_fields(memory, fields))
    pairs: dict[int, tuple[float, int]] = {}
    taken = set()
    for score, number, row in sorted(matches, key=lambda match: -match[0]):
        if number not in pairs and row not in taken:
            pairs[number] = (score, row)
            taken.add(row)
    # A new row may share a name with an old one, but matches less well than the old rows do.
    scores = sorted((score for score, _ in pairs.values()), reverse=True)
    least = 0.75 * scores[len(scores) // 4] if len(scores) > 2 else 0.75
    return {n: memory.rows[row] for n, (score, row) in sorted(pairs.items()) if score >= least}


def _score_matches(
    items: Sequence[ItemContents], rows: list[Cells], weights: dict[str, float]
) -> Iterator[tuple[float, int, int]]:
    """The weighted share of a row's values that an item shows, with the numbers of item and row."""
    has_identifiers = any(weight >= _IDENTIFYING_WEIGHT for weight in weights.values())
    least = 0.45 if has_identifiers else 0.79
    for row, cells in enumerate(rows):
        own = [(w, texts[0]) for name, w in weights.items() if (texts := texts_of(cells.get(name)))]
        identifiers = [value for weight, value in own if weight >= _IDENTIFYING_WEIGHT]
        total = sum(weight for weight, _ in own)
        for number, item in enumerate(items):
            if total and (not has_identifiers or any(map(item.shows, identifiers))):
                score = sum(weight * item.shows(value) for weight, value in own) / total
                if score >= least:
                    yield score, number, row


def _weigh_fields(memory: Memory, fields: Sequence[Field]) -> dict[str, float]:
    """Each field's weight. Numbers change too often to count, unless a row has little else."""
    weights, of_numbers, roles = {}, {}, Roles.of(fields)
    for field in fields:
        name = field.name
        values = [texts[0] for cells in memory.rows if (texts := texts_of(cells.get(name)))]
        if values and not field.relative:
            variety = len(set(values)) / len(values)
            if field.type == "number":
                of_numbers[name] = _OTHER_WEIGHT * variety
            elif field.type != "date" and variety >= 0.9 and len(values) >= 0.8 * len(memory.rows):
                weights[name] = _TITLE_OR_LINK_WEIGHT if name in roles else _IDENTIFYING_WEIGHT
            else:
                weights[name] = _OTHER_WEIGHT * variety
    return weights if sum(weights.values()) >= _OTHER_WEIGHT else weights | of_numbers
