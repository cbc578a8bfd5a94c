"""Corrects a plan by the listing's later pages, which show what was peculiar to the first.

`reconcile_plans` takes in page two before a run. `LateFields` watches the rest during one.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, count
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from gleanery.core.limits import MAX_TABLE_FIELDS
from gleanery.core.values.context import Context
from gleanery.extract.listing.analysis import assign_types, learn_list
from gleanery.extract.listing.cells import read_cell
from gleanery.extract.listing.extraction import Row, extract
from gleanery.extract.listing.groups import sample_evenly
from gleanery.extract.listing.plan import Cell, Cells, Field, ListPlan, Roles, texts_of
from gleanery.extract.listing.sections import is_day_heading, order_outer_first
from gleanery.extract.listing.typed_rows import cell_name
from gleanery.html.document import Document
from gleanery.html.text import UNREAD_TAGS, with_parents
from gleanery.html.tree import HEADINGS

_MAX_FRUITLESS_ANALYSES = 25
_MAX_ROWS = 500
_COMMON_FIELDS = ("title", "link", "price", "date", "image")
_DIGITS = re.compile(r"\d+")
_ANY_HEADING = ", ".join((*HEADINGS[1:], "caption", "dt", "th:only-child", "td[colspan]"))
_TRIAL_PREFIX = " "
"""Starts the name of a field that is being tried, which then clashes with no real name."""


# Page two


def reconcile_plans(
    plan: ListPlan, other: ListPlan | None, pages: tuple[Document, Document], context: Context
) -> ListPlan:
    """`plan` is page one's and `other` page two's. The result reads both."""

    def with_fields(more: list[Field]) -> ListPlan:
        fields = order_outer_first(pages[1], (*plan.fields, *more))
        return replace(plan, fields=tuple(order_outer_first(pages[0], fields)), constants=())

    if other is not None:
        plan = _widen_selectors(plan, other, pages)
    known = {field.name for field in plan.fields}
    constant = {field.name for field in plan.constants}
    offered = {f.name: f for f in (*(other.fields if other else ()), *plan.constants)}
    extra = [f for f in offered.values() if f.name not in known and f.type != "currency"]
    widest = with_fields(extra)
    first, second = (extract(page, widest) for page in pages)
    # Page one's analysis left out on purpose whatever else that page shows.
    unseen = [f for f in extra if f.name in constant or all(f.name not in r.cells for r in first)]
    plan = with_fields([field for field in unseen if _adds_values(field, first + second, known)])
    plan = assign_types(plan, first, context, more=second) or plan
    if any(_recur_on_other_days(field, first, second) for field in plan.heading_fields):
        plan = replace(plan, fields=tuple(replace(field, unique=False) for field in plan.fields))
    return plan


def _widen_selectors(plan: ListPlan, other: ListPlan, pages: tuple[Document, Document]) -> ListPlan:
    """The plan, with page two's selectors too where its own find nothing there."""

    def titles_on_page_one(one: ListPlan) -> set[str]:
        return {str(row.cells.get("title")) for row in extract(pages[0], one)}

    theirs = {field.name: field for field in other.fields}
    common = [field for field in plan.fields if field.name in theirs]
    if len(common) < 0.7 * max(len(plan.fields), len(theirs)) or plan.item_span != other.item_span:
        return plan  # another list, such as the sidebar of an empty page
    expected = len(extract(pages[1], other))
    if len(extract(pages[1], plan)) < expected:
        wider = replace(plan, item_selector=f"{plan.item_selector}, {other.item_selector}")
        if titles_on_page_one(wider) == titles_on_page_one(plan):
            plan = wider
    rows = extract(pages[1], plan)
    if rows and len(rows) != expected:
        return plan

    fields = []
    for field in plan.fields:
        twin = theirs.get(field.name)
        is_missing = not any(cell_name(field) in row.cells for row in rows)
        if twin and is_missing and _read_alike(field, twin):
            field = field.with_alternative(twin)
        fields.append(field)
    return replace(plan, fields=tuple(fields))


def _read_alike(a: Field, b: Field) -> bool:
    return (a.attribute, a.pattern) == (b.attribute, b.pattern)


def _adds_values(field: Field, rows: list[Row], known: set[str]) -> bool:
    filled = [row.cells for row in rows if field.name in row.cells]
    repeats = sum(any(cells[field.name] == cells.get(name) for name in known) for cells in filled)
    varies = len({str(cells[field.name]) for cells in filled}) > 1 or len(filled) < len(rows) / 4
    return bool(filled) and varies and repeats < len(filled) / 2


def _recur_on_other_days(heading: Field, first: list[Row], second: list[Row]) -> bool:
    """Whether page two has a link of page one under the heading of another day."""

    def days_by_link(rows: list[Row]) -> dict[str, Cell]:
        dated = (row.cells for row in rows if is_day_heading(str(row.cells.get(heading.name, ""))))
        return {str(cells["link"]): cells[heading.name] for cells in dated if "link" in cells}

    before = days_by_link(first)
    return any(before.get(link, day) != day for link, day in days_by_link(second).items())


# The pages after it


class FoundFields(NamedTuple):
    fields: list[Field]
    """All the listing's fields. A known one may have gained a selector for this page's markup."""
    earlier: Cells
    """What every row so far had in the new fields."""


class LateFields:
    """Finds fields that the plan lacks. A page is analysed only if it has text in a new place."""

    def __init__(self, *, adds_from_first_page: bool) -> None:
        """Unless `adds_from_first_page`, what the first page shows was left out on purpose."""
        self._adds_from_first_page = adds_from_first_page
        self._is_first = True
        self._places: set[object] = set()
        """Where the pages so far had text that no field reads."""
        self._constants: dict[Field, str] = {}
        """The fields that have had one value in every row so far."""
        self._ignored: set[object] = set()
        self._fruitless = 0

    def find(
        self, document: Document, rows: list[Row], plan: ListPlan, context: Context
    ) -> FoundFields | None:
        """`rows` are the page's items, as `plan` reads them."""
        fields = list(plan.fields)
        earlier: Cells = {}
        for field, value in list(self._constants.items()):
            if _has_other_value(document, plan, field, value):
                del self._constants[field]
                fields.append(_as_late_field(field, fields))
                earlier[fields[-1].name] = value
        places = set(_heading_places(document, rows))
        places.update(*map(_unread_places, sample_evenly(rows, _MAX_ROWS)))
        if places - self._places and self._fruitless < _MAX_FRUITLESS_ANALYSES:
            known = replace(plan, fields=tuple(fields))
            fields = _add_new_fields(document, known, self._learn_fields(document, known, context))
            if tuple(fields) == known.fields:
                self._fruitless += 1
        self._places |= places
        self._is_first = False
        is_same = tuple(fields) == plan.fields
        return None if is_same else FoundFields(order_outer_first(document, fields), earlier)

    def _learn_fields(self, document: Document, plan: ListPlan, context: Context) -> list[Field]:
        learned = learn_list(document, context, plan.item_selector, keep_rare=True)
        if learned is None:
            return []
        known = {*map(_source, plan.fields), *self._ignored}
        varied = [f for f in learned.fields if f.type != "currency" and _source(f) not in known]
        constants = [field for field in learned.constants if _source(field) not in known]
        if not self._is_first:
            return varied + [field for field in constants if not field.is_heading]
        for field in constants:
            values = _read_values(document, plan, field)
            if len(values) == 1 and "" not in values:
                self._constants[field] = values.pop()
        self._ignored.update(map(_source, constants))
        if self._adds_from_first_page:
            return varied
        self._ignored.update(map(_source, varied))
        return []


def complete_rows(document: Document, rows: list[Row], plan: ListPlan) -> None:
    """Give the rows the values that they lack and that `plan` reads."""
    fuller = {row.parts[0].mem_id: row for row in extract(document, plan) if row.parts}
    for row in rows:
        if row.parts and (full := fuller.get(row.parts[0].mem_id)):
            row.cells, row.nodes = full.cells | row.cells, full.nodes | row.nodes


def _source(field: Field) -> object:
    return field.selector, field.attribute, field.pattern


def _read_values(document: Document, plan: ListPlan, field: Field) -> set[str]:
    """The field's values in the page's items, with an empty one for an item that has none."""
    rows = extract(document, plan.with_fields(replace(field, name=_TRIAL_PREFIX)))
    return {str(row.cells.get(_TRIAL_PREFIX, "")) for row in rows}


def _has_other_value(document: Document, plan: ListPlan, field: Field, value: str) -> bool:
    nodes = document.select(field.selector, document.select(plan.item_selector))
    if all(read_cell(document, node, None) == value for node in nodes):
        return False  # which spares an extraction
    return bool(_read_values(document, plan, field) - {value, ""})


def _unread_places(row: Row) -> Iterator[object]:
    """The kinds of element, with their labels, whose text or picture is in none of the cells."""
    read = " ".join(chain(*map(texts_of, row.cells.values())))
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
    """The element's kind, its position if it has no class, and what holds it."""
    position, sibling = 0, None if node.attributes.get("class") else node.prev
    while sibling is not None and position < MAX_TABLE_FIELDS:
        position += sibling.tag == node.tag
        sibling = sibling.prev
    parent = node.parent
    holder = parent and (_place(parent) if parent.tag == "td" else _kind(parent))
    return _kind(node), position, holder


def _kind(node: LexborNode) -> str:
    return f"{node.tag}.{_DIGITS.sub('', node.attributes.get('class') or '')[:80]}"


def _heading_places(document: Document, rows: list[Row]) -> Iterator[object]:
    """The kinds of element that might head a section: headings, and what precedes an item."""
    yield from map(_kind, document.select(_ANY_HEADING))
    parts = {part.mem_id for row in rows for part in row.parts}
    for row in rows:
        node = row.parts[0].prev if row.parts else None
        while node is not None and not node.is_element_node:
            node = node.prev
        if node is not None and node.mem_id not in parts:
            yield _kind(node)


def _add_new_fields(document: Document, plan: ListPlan, offered: list[Field]) -> list[Field]:
    """The plan's fields, and those of the offered that read something else."""
    fields, known = list(plan.fields), {field.name for field in plan.fields}
    trials = [replace(f, name=_TRIAL_PREFIX + f.name) for f in offered if not f.is_json_ld]
    rows = extract(document, plan.with_fields(*trials)) if trials else []
    for field in trials:
        filled = [row for row in rows if field.name in row.cells]
        repeats = sum(any(_repeats(row, field.name, name) for name in known) for row in filled)
        if repeats * 2 >= len(filled) or len(fields) >= MAX_TABLE_FIELDS:
            continue
        if twin := _find_missing_twin(field, fields, filled):
            fields[fields.index(twin)] = twin.with_alternative(field)
        else:
            fields.append(_as_late_field(field, fields))
    return fields


def _repeats(row: Row, new: str, known: str) -> bool:
    """Whether a new field's cell is a known one's, or more or less of the same element."""
    cell, other = row.cells[new], row.cells.get(known)
    if cell == other or (isinstance(other, list) and cell in other):
        return True
    node, other_node = row.nodes[new], row.nodes.get(known)
    if other_node is None or not (_is_within(node, other_node) or _is_within(other_node, node)):
        return False
    a, b = " ".join(texts_of(cell)), " ".join(texts_of(other))
    is_same_element = node.mem_id == other_node.mem_id
    return a in b or b in a or (is_same_element and ("://" in a) == ("://" in b))


def _is_within(node: LexborNode, holder: LexborNode) -> bool:
    return any(parent.mem_id == holder.mem_id for parent in with_parents(node))


def _find_missing_twin(field: Field, known: Sequence[Field], rows: list[Row]) -> Field | None:
    """The common field that these rows lack, and that this is in other markup."""
    name = field.name.strip()
    if name not in _COMMON_FIELDS:
        return None
    name = Roles.of(known)._asdict().get(name, name)
    twin = next((one for one in known if one.name == name), None)
    if twin is None or not _read_alike(field, twin):
        return None
    return None if any(name in row.cells for row in rows) else twin


def _as_late_field(field: Field, others: Sequence[Field]) -> Field:
    """The field under a free name, and marked so that it keys no row."""
    taken = {other.name for other in others}
    stem = field.name.strip()
    stem = {"title": "text", "link": "other_link"}.get(stem, stem)
    numbered = (f"{re.sub(r'_[0-9]$', '', stem)}_{number}" for number in count(2))
    name = next(name for name in chain([stem], numbered) if name not in taken)
    return replace(field, name=name, late=True, usual=False, unique=False)
