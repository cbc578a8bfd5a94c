"""One choice of items on a listing's first pages, and what any selector reads in them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from selectolax.lexbor import LexborNode

from gleanery.core.stopping import raise_if_stopped
from gleanery.extract.listing.extraction import Row, extract, item_rows
from gleanery.extract.listing.plan import Cell, Cells, Field, ListPlan
from gleanery.extract.repair.memory import Memory, clipped, texts_of
from gleanery.extract.repair.places import Place, kind_of, markup_of, neighbours_of, place_of
from gleanery.extract.repair.prices import is_other_price
from gleanery.extract.repair.recognition import Contents, recognise
from gleanery.html.document import Document
from gleanery.html.tree import Element

MAX_ITEMS = 400


@dataclass(eq=False)
class Reading:
    """What one selector reads in each of a sheet's items."""

    sheet: "Sheet"
    field: Field
    cells: list[Cell | None]
    nodes: list[LexborNode | None]

    @cached_property
    def texts(self) -> list[str]:
        return [text for cell in self.cells for text in texts_of(cell)]

    @cached_property
    def count(self) -> int:
        return sum(cell is not None for cell in self.cells)

    @cached_property
    def has_other_prices(self) -> bool:
        pairs = zip(self.nodes, self.cells, strict=True)
        return any(
            node and cell and is_other_price(node, texts_of(cell)[0]) for node, cell in pairs
        )

    @cached_property
    def extents(self) -> list[tuple[int, int] | None]:
        """For each row, the indexes of its element and of that element's last descendant."""
        found: list[tuple[int, int] | None] = []
        for document, numbers in self.sheet.pages:
            for node in (self.nodes[number] for number in numbers):
                held = document.tree.elements_of([node] if node else [])
                found.append((held[0].index, held[0].end) if held else None)
        return found

    @cached_property
    def place(self) -> Place:
        for document, numbers in self.sheet.pages:
            if nodes := [node for n in numbers if (node := self.nodes[n]) is not None]:
                rows = [self.sheet.rows[n] for n in numbers]
                return place_of(document, nodes, rows, self.field.attribute)
        return Place()


class Sheet:
    def __init__(self, documents: Sequence[Document], plan: ListPlan, memory: Memory) -> None:
        """The plan gives the items. Its fields only say what the remembered columns are."""
        self.plan = plan
        self.memory = memory
        self.rows: list[Row] = []
        self.pages: list[tuple[Document, range]] = []
        self.contents: list[Contents] = []
        for document in documents:
            raise_if_stopped()
            rows = item_rows(document, plan)[: MAX_ITEMS - len(self.rows)]
            shown = [(row, Contents.of(document, row)) for row in rows]
            shown = [(row, contents) for row, contents in shown if contents.values]
            self.pages.append((document, range(len(self.rows), len(self.rows) + len(shown))))
            self.rows += [row for row, _ in shown]
            self.contents += [contents for _, contents in shown]

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def page_one(self) -> int:
        return len(self.pages[0][1])

    @property
    def is_short(self) -> bool:
        """Whether page one has far fewer items than it had. Only `MAX_ITEMS` are looked at."""
        return self.page_one < 0.8 * min(self.memory.page_one, MAX_ITEMS)

    def shortened(self) -> "Sheet":
        """The same items, in copies of their pages that lack the items beyond them.

        Each selector that a repair tries is run on the whole page, which may be very long.
        """
        documents = [_shortened(document, self.plan) for document, _ in self.pages]
        if documents == [document for document, _ in self.pages]:
            return self
        short = Sheet(documents, self.plan, self.memory)
        # An item selector such as `:not(:last-child)` finds other items in a shorter page.
        return short if short.contents == self.contents else self

    @cached_property
    def known(self) -> dict[int, Cells]:
        """By an item's number, the remembered row that it is."""
        return recognise(self.contents, self.memory, self.plan.fields)

    @cached_property
    def has_new_markup(self) -> bool:
        """Whether page one's items all lost an element, or all gained one."""
        document, numbers = self.pages[0]
        old, new = self.memory.markup, markup_of(document, self.rows[: len(numbers)])
        return any(abs(old.get(kind, 0) - new.get(kind, 0)) > 0.9 for kind in {*old, *new})

    @cached_property
    def newcomers(self) -> list[Element]:
        """Siblings of page one's items, of a kind that was not there before."""
        document, numbers = self.pages[0]
        is_cut = len(numbers) > MAX_ITEMS / 2  # the items beyond the sheet are no neighbours
        rows = item_rows(document, self.plan) if is_cut else self.rows[: len(numbers)]
        siblings = neighbours_of(document, rows)
        return [sibling for sibling in siblings if kind_of(sibling) not in self.memory.neighbours]

    @cached_property
    def coverage(self) -> int:
        """How many remembered values stand in the items that they belong to."""
        return sum(
            self.contents[number].shows(text) > 0
            for number, cells in self.known.items()
            for cell in cells.values()
            for text in texts_of(cell)[:1]
        )

    def read(self, fields: Sequence[Field]) -> list[Reading]:
        """The fields' readings, by the very extraction that a run would do."""
        taken: set[str] = set()
        named = []
        for number, field in enumerate(fields):  # JSON-LD is joined by the names title and link
            is_new = field.name and field.name not in taken
            named.append(field if is_new else replace(field, name=f" {number}"))
            taken.add(field.name)
        plan = replace(self.plan, fields=tuple(named))
        rows: list[Row | None] = []
        for document, numbers in self.pages:
            raise_if_stopped()
            found = extract(document, plan) if numbers else []
            by_head = {_head(row, at): row for at, row in enumerate(found)}
            rows += [by_head.get(_head(self.rows[n], at)) for at, n in enumerate(numbers)]
        return [
            Reading(
                self,
                field,
                [clipped(row.cells[name]) if row and name in row.cells else None for row in rows],
                [row.nodes.get(name) if row else None for row in rows],
            )
            for field, name in zip(fields, (one.name for one in named), strict=True)
        ]


def _shortened(document: Document, plan: ListPlan) -> Document:
    if len(item_rows(document, plan)) <= 2 * MAX_ITEMS:
        return document
    copy = Document(document.html, document.url)
    for row in reversed(item_rows(copy, plan)[MAX_ITEMS + 1 :]):  # inner ones before outer ones
        for part in row.parts:
            part.decompose()
    return copy


def _head(row: Row, position: int) -> int:
    return row.parts[0].mem_id if row.parts else position


def nested_rows(a: Reading, b: Reading) -> list[int]:
    """The rows in which the two read one element, or one reads within the other's."""
    pairs = enumerate(zip(a.extents, b.extents, strict=True))
    return [number for number, (x, y) in pairs if x and y and x[0] <= y[1] and y[0] <= x[1]]


def shared_rows(a: Reading, b: Reading, *, whole: bool = False) -> int:
    """In how many rows the two read the same words in the same place. `whole` asks for all."""
    shared = 0
    for number in nested_rows(a, b):
        x, y = (" ".join(texts_of(reading.cells[number])) for reading in (a, b))
        is_part = (x in y or y in x) and ("://" in x) == ("://" in y)
        shared += x == y or (is_part and not whole)
    return shared
