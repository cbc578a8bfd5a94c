"""Finds the fields that a listing's later pages have, and that its plan lacks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from gleanery.core.limits import MAX_TABLE_FIELDS
from gleanery.core.values.context import Context
from gleanery.extract.listing.analysis import learn_list
from gleanery.extract.listing.cells import read_cell
from gleanery.extract.listing.extraction import Row, extract
from gleanery.extract.listing.field_roles import Roles
from gleanery.extract.listing.plan import JSON_LD_PREFIX, Cells, Field, ListPlan
from gleanery.extract.listing.sections import outer_first
from gleanery.extract.listing.templates import spread
from gleanery.html.document import Document
from gleanery.html.text import UNREAD_TAGS
from gleanery.html.tree import HEADINGS

_MAX_FRUITLESS_LOOKS = 25
_MAX_ROWS = 500
_COMMON_FIELDS = ("title", "link", "price", "date", "image")
_DIGITS = re.compile(r"\d+")
_ANY_HEADING = ", ".join((*HEADINGS[1:], "caption", "dt", "th:only-child", "td[colspan]"))


class Discovery(NamedTuple):
    fields: list[Field]
    """All the listing's fields. A known one may have gained a selector for this page's markup."""
    earlier: Cells
    """What every row so far had in the new fields."""


class LateFields:
    """Analyses a page again only if its items have text in a place that no page had before."""

    def __init__(self, *, adds_from_first_page: bool) -> None:
        """Unless `adds_from_first_page`, what the first page shows was left out on purpose."""
        self._adds_from_first_page = adds_from_first_page
        self._is_first = True
        self._places: set[object] = set()
        self._constants: dict[Field, str] = {}
        """The fields that have had one value in every row so far."""
        self._passed_over: set[object] = set()
        self._fruitless = 0

    def find(
        self, document: Document, rows: list[Row], plan: ListPlan, context: Context
    ) -> Discovery | None:
        """`rows` are the page's items, as `plan` reads them."""
        fields = list(plan.fields)
        earlier: Cells = {}
        for field, value in list(self._constants.items()):
            if _values(document, plan, field, unless_all=value) - {value}:
                del self._constants[field]
                fields.append(_named_apart(field, fields))
                earlier[fields[-1].name] = value
        if self._has_new_places(document, rows) and self._fruitless < _MAX_FRUITLESS_LOOKS:
            known = replace(plan, fields=tuple(fields))
            fields = _with_new(document, known, self._offered(document, known, context))
            self._fruitless += tuple(fields) == known.fields
        self._is_first = False
        is_same = tuple(fields) == plan.fields
        return None if is_same else Discovery(outer_first(document, fields), earlier)

    def _has_new_places(self, document: Document, rows: list[Row]) -> bool:
        before = len(self._places)
        for row in spread(rows, _MAX_ROWS):
            self._places.update(_unread_places(row))
        self._places.update(_heading_places(document, rows))
        return len(self._places) > before

    def _offered(self, document: Document, plan: ListPlan, context: Context) -> list[Field]:
        learned = learn_list(document, context, plan.item_selector, keep_rare=True)
        if learned is None:
            return []
        known = {*map(_source, plan.fields), *self._passed_over}
        varied = [f for f in learned.fields if f.type != "currency" and _source(f) not in known]
        constants = [field for field in learned.constants if _source(field) not in known]
        if not self._is_first:
            return varied + [field for field in constants if not field.is_heading]
        for field in constants:
            if len(values := _values(document, plan, field)) == 1 and "" not in values:
                self._constants[field] = values.pop()
        self._passed_over.update(map(_source, constants))
        if not self._adds_from_first_page:
            self._passed_over.update(map(_source, varied))
        return varied if self._adds_from_first_page else []


def _source(field: Field) -> object:
    return field.selector, field.attribute, field.pattern


def _with_new(document: Document, plan: ListPlan, offered: list[Field]) -> list[Field]:
    """The plan's fields, and those of the offered that read something else."""
    fields, known = list(plan.fields), {field.name for field in plan.fields}
    trials = [
        replace(field, name=f" {field.name}")
        for field in offered
        if not (field.attribute or "").startswith(JSON_LD_PREFIX)
    ]
    rows = extract(document, replace(plan, fields=(*fields, *trials))) if trials else []
    for field in trials:
        holders = [row for row in rows if field.name in row.cells]
        if _is_read_already(field, holders, known) or len(fields) >= MAX_TABLE_FIELDS:
            continue
        if twin := _variant_of(field, fields, holders):
            wider = replace(twin, selector=f"{twin.selector}, {field.selector}")
            fields[fields.index(twin)] = wider
        else:
            fields.append(_named_apart(field, fields))
    return fields


def complete_rows(document: Document, rows: list[Row], plan: ListPlan) -> None:
    """Give the rows the values that they lack and that `plan` reads."""
    fuller = {row.parts[0].mem_id: row for row in extract(document, plan) if row.parts}
    for row in rows:
        if row.parts and (full := fuller.get(row.parts[0].mem_id)):
            row.cells, row.nodes = full.cells | row.cells, full.nodes | row.nodes


def _unread_places(row: Row) -> Iterator[object]:
    """The kinds of element, with their labels, whose text or picture is in none of the cells."""
    read = " ".join(
        cell if isinstance(cell, str) else " ".join(cell) for cell in row.cells.values()
    )
    for part in row.parts:
        for node in part.traverse(include_text=True):
            if node.is_text_node:
                text = " ".join((node.text_content or "").split())
                holder = node.parent
                if holder and text not in read and holder.tag not in UNREAD_TAGS:
                    is_label = len(text) <= 30 and (text.endswith(":") or holder.tag == "dt")
                    yield _place(holder), text if is_label else ""
            elif node.tag == "img" and node.mem_id not in {n.mem_id for n in row.nodes.values()}:
                yield _place(node), ""


def _place(node: LexborNode) -> object:
    earlier, sibling = 0, node.prev
    while sibling is not None and earlier < MAX_TABLE_FIELDS and not node.attributes.get("class"):
        earlier, sibling = earlier + (sibling.tag == node.tag), sibling.prev
    cell = node.parent if node.parent and node.parent.tag == "td" else None
    return _kind(node), earlier, _place(cell) if cell else node.parent and _kind(node.parent)


def _kind(node: LexborNode) -> str:
    return f"{node.tag}.{_DIGITS.sub('', node.attributes.get('class') or '')[:80]}"


def _heading_places(document: Document, rows: list[Row]) -> Iterator[object]:
    """The kinds of element that might head a section: headings, and what precedes an item."""
    yield from {_kind(node) for node in document.select(_ANY_HEADING)}
    parts = {part.mem_id for row in rows for part in row.parts}
    for row in rows:
        node = row.parts[0].prev if row.parts else None
        while node is not None and not node.is_element_node:
            node = node.prev
        if node is not None and node.mem_id not in parts:
            yield _kind(node)


def _values(
    document: Document, plan: ListPlan, field: Field, unless_all: str | None = None
) -> set[str]:
    """The field's values in the page's items, with an empty one for an item that has none.

    `unless_all` spares the reading where nothing that the selector finds has another text.
    """
    if unless_all is not None:
        nodes = document.select(field.selector, document.select(plan.item_selector))
        if all(read_cell(document, node, None) == unless_all for node in nodes):
            return set()
    trial = replace(field, name=" ")
    rows = extract(document, replace(plan, fields=(*plan.fields, trial)))
    values = {str(row.cells.get(" ", "")) for row in rows}
    return values if unless_all is None else values - {""}


def _is_read_already(field: Field, holders: list[Row], known: set[str]) -> bool:
    """Whether most of its values are, or are within, those of the known fields."""

    def is_known(row: Row) -> bool:
        cell, node = row.cells[field.name], row.nodes[field.name]
        for name in known.intersection(row.cells):
            other, at = row.cells[name], row.nodes.get(name)
            if cell == other or (isinstance(other, list) and cell in other):
                return True
            is_nested = at is not None and (_is_within(node, at) or _is_within(at, node))
            texts = [" ".join(one) if isinstance(one, list) else one for one in (cell, other)]
            is_part = texts[0] in texts[1] or texts[1] in texts[0]
            if is_nested and (
                is_part
                or (
                    at is not None
                    and at.mem_id == node.mem_id
                    and ("://" in texts[0]) == ("://" in texts[1])
                )
            ):
                return True
        return False

    return sum(map(is_known, holders)) * 2 >= len(holders)


def _is_within(node: LexborNode | None, holder: LexborNode) -> bool:
    while node is not None and node.mem_id != holder.mem_id:
        node = node.parent
    return node is not None


def _variant_of(field: Field, known: Sequence[Field], holders: list[Row]) -> Field | None:
    """The common field that these rows lack, and that this is in other markup."""
    name = field.name.strip()
    if name not in _COMMON_FIELDS:
        return None
    name = Roles.of(known)._asdict().get(name, name)
    twin = next((one for one in known if one.name == name), None)
    if twin is None or (twin.attribute, twin.pattern) != (field.attribute, field.pattern):
        return None
    return None if any(name in row.cells for row in holders) else twin


def _named_apart(field: Field, others: Sequence[Field]) -> Field:
    taken = {other.name for other in others}
    stem = field.name.strip()
    stem = {"title": "text", "link": "other_link"}.get(stem, stem)
    numbered = (f"{re.sub(r'_[0-9]$', '', stem)}_{number}" for number in count(2))
    name = stem if stem not in taken else next(name for name in numbered if name not in taken)
    return replace(field, name=name, late=True, usual=False, unique=False)
