"""Analyses one listing page: learns its items and fields, reads its rows, and finds its pager."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from gleanery.core.values.columns import ColumnEvidence
from gleanery.core.values.context import Context
from gleanery.extract.listing.column_selection import select_columns
from gleanery.extract.listing.columns import ColumnFinder, ListColumn
from gleanery.extract.listing.extraction import Row, elements_of_rows, extract, match_records
from gleanery.extract.listing.featured import find_featured_items, merge_featured_item
from gleanery.extract.listing.groups import build_group, span_items
from gleanery.extract.listing.json_ld import URL_PROPERTIES, Record, find_listed_records
from gleanery.extract.listing.plan import JSON_LD_PREFIX, Field, ListPlan
from gleanery.extract.listing.ranking import find_main_group
from gleanery.extract.listing.sections import learn_section_fields
from gleanery.extract.listing.selectors import FieldSelectorWriter, write_item_selector
from gleanery.extract.listing.typed_rows import cell_name, decide_formats, gather_evidence
from gleanery.extract.pagination.page_urls import find_url_numbers
from gleanery.extract.pagination.pager import Pager
from gleanery.extract.pagination.totals import StatedTotals, find_stated_totals
from gleanery.html.document import Document
from gleanery.html.structured_data import JSON_LD_SELECTOR
from gleanery.html.tables import without_banners

_SAMPLE_SIZE = 60
"""Fields are learned from so many first items, and about as many again from the rest."""


@dataclass(frozen=True)
class ListingAnalysis:
    """What analysis makes of one page. `plan` is None if the page holds no list."""

    document: Document
    plan: ListPlan | None
    rows: list[Row]
    pager: Pager


def analyse_page(
    document: Document,
    context: Context,
    item_selector: str | None = None,
    hidden: str | None = None,
) -> ListingAnalysis:
    """`hidden` selects the text that style sheets outside the page hide."""
    if hidden:
        document.hide(hidden)
    plan = learn_list(document, context, item_selector)
    plan = plan and replace(plan, hidden=hidden)
    rows = extract(document, plan) if plan else []
    return ListingAnalysis(document, plan, rows, find_pager(document, rows))


def find_pager(document: Document, rows: list[Row], page: int = 1) -> Pager:
    return Pager(document, elements_of_rows(document, rows), page)


def find_remaining_totals(document: Document, rows: list[Row]) -> StatedTotals:
    """How many items and pages the listing says it has, from this page to its end."""
    items = elements_of_rows(document, rows)
    stated = find_stated_totals(document.tree, items, len(rows), document.title)
    page = Pager(document, items).current_number
    if page is None:
        in_url = (n.number for n in find_url_numbers(document.url) if n.is_named_page)
        page = None if max(in_url, default=0) > 1 else 1  # it may be an offset, and not a page
    pages = stated.pages - page + 1 if stated.pages and page else None
    if stated.items and stated.first:
        return replace(stated, items=stated.items - stated.first + 1, pages=pages)
    return replace(stated, items=stated.items if page == 1 else None, pages=pages)


def learn_list(
    document: Document, context: Context, selector: str | None = None, *, keep_rare: bool = False
) -> ListPlan | None:
    """The plan of the page's main list, or of the items that `selector` names. None if no list.

    With `keep_rare`, one item is enough for a field that has a class or a line of its own.
    """
    records = find_listed_records(document)
    titles = {record["title"] for record in records}
    plan = _learn_from_markup(document, context, selector, titles, keep_rare)
    if records and selector is None:
        plan = _add_json_ld_fields(document, plan, records)
    return plan and assign_types(plan, extract(document, plan), context)


def assign_types(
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
    evidence: dict[str, ColumnEvidence] = {}
    gather_evidence(evidence, filled, cells, context)
    fields = decide_formats(filled, evidence, context)
    return replace(plan, fields=tuple(fields)) if fields else None


def _learn_from_markup(
    document: Document, context: Context, selector: str | None, titles: set[str], keep_rare: bool
) -> ListPlan | None:
    tree, main = document.tree, None
    if selector is None:
        if (main := find_main_group(tree, titles)) is None:
            return None
        selector = write_item_selector(document, main.heads)
    matches = tree.elements_of(without_banners(document.select(selector)))
    heads = [e for e in matches if e.last_leaf > e.first_leaf and e.parent and not e.is_header_row]
    if not heads:
        return None
    span = max(map(len, (main or build_group(tree, heads, keep_all=True)).items))
    items = span_items(heads, span)
    sample = items[:_SAMPLE_SIZE] + items[_SAMPLE_SIZE :: max(1, len(items) // _SAMPLE_SIZE)]
    finder = ColumnFinder(document, context)
    columns, constants = select_columns(finder, dict(enumerate(sample)), keep_rare=keep_rare)
    if main is not None:
        for element, own in find_featured_items(tree, finder, sample, columns):
            columns = merge_featured_item(columns, own, len(sample))
            sample.append((element,))
            selector = f"{write_item_selector(document, [element])}, {selector}"
    writer = FieldSelectorWriter(document, sample)
    names = [column.name for column in (*columns, *constants)]
    headings, lone_headings = learn_section_fields(document, items, context, names)
    fields = (*_write_fields(columns, writer), *headings)
    return ListPlan(selector, fields, span, (*_write_fields(constants, writer), *lone_headings))


def _write_fields(columns: list[ListColumn], writer: FieldSelectorWriter) -> list[Field]:
    return [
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
    ]


def _add_json_ld_fields(
    document: Document, plan: ListPlan | None, records: list[Record]
) -> ListPlan | None:
    """The plan with the fields that only JSON-LD has; or one of JSON-LD alone, if that has more."""
    rows = extract(document, plan) if plan else []
    matches = [record for record in match_records(document, rows) if record]
    if plan is None or (not matches and len(records) > len(rows) and len(plan.fields) < 4):
        plan, matches = ListPlan(JSON_LD_SELECTOR, ()), records
    elif len(matches) * 2 < len(rows):
        return plan
    shown = {str(cell) for row in rows for cell in row.cells.values()}
    known = {field.name for field in plan.fields + plan.constants}
    added = (
        Field(
            name=name,
            type="url" if name in URL_PROPERTIES else "string",
            selector=JSON_LD_SELECTOR,
            attribute=JSON_LD_PREFIX + name,
        )
        for name in dict.fromkeys(chain(*matches))
        if name not in known and not all(r[name] in shown for r in matches if name in r)
    )
    return plan.with_fields(*added)
