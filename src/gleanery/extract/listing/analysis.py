"""Learns a listing from one page: its items, and their fields with names, selectors and types."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from gleanery.core.limits import MAX_FIELDS, MAX_TABLE_FIELDS
from gleanery.core.values.columns import Evidence
from gleanery.core.values.context import Context
from gleanery.extract.listing.columns import Column, ColumnFinder
from gleanery.extract.listing.extraction import Row, extract, joined_records
from gleanery.extract.listing.featured import featured_items
from gleanery.extract.listing.field_selectors import FieldSelectors
from gleanery.extract.listing.groups import with_span
from gleanery.extract.listing.json_ld import URL_PROPERTIES, listed_records
from gleanery.extract.listing.naming import name_columns
from gleanery.extract.listing.plan import JSON_LD_PREFIX, Field, ListPlan
from gleanery.extract.listing.ranking import main_group
from gleanery.extract.listing.roles import choose_link, choose_title
from gleanery.extract.listing.section_fields import section_fields
from gleanery.extract.listing.selectors import item_selector
from gleanery.extract.listing.slots import align
from gleanery.extract.listing.templates import describe
from gleanery.extract.listing.tidying import (
    attach_labels,
    is_constant,
    is_noise,
    joined,
    merge_variants,
    with_fallback_price,
    without_echoes,
)
from gleanery.extract.listing.typed import cell_name, settle_fields, tally
from gleanery.html.document import Document
from gleanery.html.json_blocks import JSON_LD_SELECTOR
from gleanery.html.tables import without_banners
from gleanery.html.text import is_inline
from gleanery.html.tree import Element, Item, is_styling

_MAX_CANDIDATES = 400
_MAX_CONSTANTS = 6
_SAMPLE_ITEMS = 120


def learn_list(
    document: Document, context: Context, selector: str | None = None, *, keep_rare: bool = False
) -> ListPlan | None:
    """The plan of the page's main list, or of the items that `selector` names. None if no list.

    With `keep_rare`, one item is enough for a field that has a class or a line of its own.
    """
    records = listed_records(document)
    titles = {record["title"] for record in records}
    plan = _from_markup(document, context, selector, titles, keep_rare)
    if records and selector is None:
        plan = _with_json_ld(document, plan, records)
    if plan is None:
        return None
    return typed_plan(plan, extract(document, plan), context)


def typed_plan(
    plan: ListPlan, rows: list[Row], context: Context, more: Sequence[Row] = ()
) -> ListPlan | None:
    """The plan with the types that a page's rows, and `more`, show. Empty fields are dropped."""
    cells = [row.cells for row in (*rows, *more)]
    links = [str(row.cells["link"]) for row in rows if "link" in row.cells]
    filled = [
        replace(
            field,
            usual=sum(cell_name(field) in row.cells for row in rows) > len(rows) / 2,
            unique=field.name == "link" and len(set(links)) == len(links),
        )
        for field in plan.fields
        if any(cell_name(field) in row for row in cells)
    ]
    evidence: dict[str, Evidence] = {}
    tally(evidence, filled, cells, context)
    fields = settle_fields(filled, evidence, context)
    return replace(plan, fields=tuple(fields)) if fields else None


def _from_markup(
    document: Document, context: Context, selector: str | None, titles: set[str], keep_rare: bool
) -> ListPlan | None:
    tree = document.tree
    chosen = selector is not None
    if selector is None:
        group = main_group(tree, titles)
        if group is None:
            return None
        selector = item_selector(document, [item[0] for item in group.items])
    nodes = without_banners(document.select(selector))
    heads = [e for e in tree.elements_of(nodes) if e.last_leaf > e.first_leaf]
    heads = [head for head in heads if head.parent and not head.is_header_row]
    if not heads:
        return None
    if chosen or group is None:
        group = describe(tree, heads, keep_all=True)
    span = max(len(item) for item in group.items)
    items = every = with_span(heads, span)
    items = items[: _SAMPLE_ITEMS // 2] + items[_SAMPLE_ITEMS // 2 :][:: len(items) // 60 or 1]
    finder = ColumnFinder(document, context)
    columns, constants = _columns(document, finder, dict(enumerate(items)), keep_rare)
    if not chosen:

        def read(element: Element) -> dict[str, Column]:
            return _by_name(_columns(document, finder, {-1: (element,)})[0])

        for element, own in featured_items(tree, items, _by_name(columns), read):
            columns = _with_featured(columns, own, len(items))
            items.append((element,))
            selector = f"{item_selector(document, [element])}, {selector}"
    writer = FieldSelectors(document, items)
    taken = [column.name for column in (*columns, *constants)]
    headings, lone = section_fields(document, every, context, taken)
    fields = (*_fields(columns, writer), *headings)
    return ListPlan(selector, fields, span, (*_fields(constants, writer), *lone))


def _by_name(columns: Iterable[Column]) -> dict[str, Column]:
    return {column.name: column for column in columns}


def _fullest(columns: list[Column], limit: int) -> list[Column]:
    """At most so many of the columns, in their order."""
    kept = set(sorted(columns, key=lambda column: -len(column.values))[:limit])
    return [column for column in columns if column in kept]


def _columns(
    document: Document, finder: ColumnFinder, items: dict[int, Item], keep_rare: bool = False
) -> tuple[list[Column], list[Column]]:
    """The items' named columns, title and link first; and apart, those with one value."""
    count = len(items)
    found = finder.find(align(document.tree, items))
    found = _fullest(found, _MAX_CANDIDATES)
    attach_labels(found, list(items.values()))
    found = with_fallback_price(merge_variants(found))
    title = choose_title(found, count)
    link = choose_link(found, title, count)
    main = [column for column in (title, link) if column is not None]
    named = [c for c in found if keep_rare and not c.is_url and _is_set_apart(c)]
    others = [column for column in found if column not in main]
    useful = [c for c in others if not is_noise(c, 1 if c in named else count, title)]
    varied = [column for column in useful if not is_constant(column, count)]
    columns = without_echoes(main + varied, main)
    is_table = any(column.header for column in columns)
    columns = main + _fullest(
        columns[len(main) :], (MAX_TABLE_FIELDS if is_table else MAX_FIELDS) - 2
    )
    constants = [c for c in useful if c not in varied and c.slot.marks and c.attribute is None]
    constants = [c for c in constants if not c.within("a")][:_MAX_CONSTANTS]
    name_columns(columns + constants, title, link)
    return columns, constants


def _is_set_apart(column: Column) -> bool:
    return column.attribute is None and (bool(column.slot.marks) or not is_inline(column.slot.tag))


def _with_featured(columns: list[Column], own: dict[str, Column], number: int) -> list[Column]:
    """The list's columns, each joined by the featured item's column of that name."""
    for slot in {slot for column in own.values() for slot in column.slots}:
        slot.members = {number: slot.members[-1]}
    merged = []
    for column in columns:
        alike = (c for c in own.values() if _same_markup(c, column))
        other = next(alike, None) or own.get(column.name)
        if other is not None and other.attribute == column.attribute:
            column = joined(column, replace(other, values={number: other.texts}))
        merged.append(column)
    return merged


def _same_markup(a: Column, b: Column) -> bool:
    looks = [(c.slot.tag, c.slot.marks, c.attribute, c.pattern) for c in (a, b)]
    return looks[0] == looks[1] and not all(map(is_styling, a.slot.marks))


def _fields(columns: list[Column], writer: FieldSelectors) -> tuple[Field, ...]:
    return tuple(
        Field(
            name=column.name,
            type="url" if column.is_url else "string",
            selector=selector,
            attribute=column.attribute,
            pattern=column.pattern,
            multiple=column.multiple,
        )
        for column in columns
        if (selector := writer.write(column))
    )


def _with_json_ld(
    document: Document, plan: ListPlan | None, records: list[dict[str, str]]
) -> ListPlan | None:
    """The plan with the fields that only JSON-LD has; or one of JSON-LD alone, if that has more."""
    rows = extract(document, plan) if plan else []
    matches = [record for record in joined_records(document, rows) if record]
    if plan is None or (not matches and len(records) > len(rows) and len(plan.fields) < 4):
        plan, matches = ListPlan(JSON_LD_SELECTOR, ()), records
    elif len(matches) * 2 < len(rows):
        return plan
    shown = {str(cell) for row in rows for cell in row.cells.values()}
    known = {field.name for field in plan.fields + plan.constants}
    added = [
        Field(
            name=name,
            type="url" if name in URL_PROPERTIES else "string",
            selector=JSON_LD_SELECTOR,
            attribute=JSON_LD_PREFIX + name,
        )
        for name in dict.fromkeys(name for record in matches for name in record)
        if name not in known and not all(r[name] in shown for r in matches if name in r)
    ]
    return replace(plan, fields=(*plan.fields, *added))
