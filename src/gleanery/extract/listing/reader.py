"""Reads one listing page from end to end: learn its plan, run it, type the rows."""

from dataclasses import dataclass, replace

from gleanery.core.values.context import Context
from gleanery.extract.listing.analysis import learn_list
from gleanery.extract.listing.extraction import Row, extract
from gleanery.extract.listing.plan import ListPlan
from gleanery.extract.pagination.page_numbers import numberings
from gleanery.extract.pagination.pager import Pager
from gleanery.extract.pagination.totals import Stated, stated_totals
from gleanery.html.document import Document
from gleanery.html.tree import Element


@dataclass(frozen=True)
class Reading:
    """What analysis makes of one page. `plan` is None if the page holds no list."""

    document: Document
    plan: ListPlan | None
    rows: list[Row]
    pager: Pager


def read_page(
    document: Document,
    context: Context,
    item_selector: str | None = None,
    hidden: str | None = None,
) -> Reading:
    """`hidden` selects the text that style sheets outside the page hide."""
    if hidden:
        document.hide(hidden)
    plan = learn_list(document, context, item_selector)
    plan = plan and replace(plan, hidden=hidden)
    rows = extract(document, plan) if plan else []
    return Reading(document, plan, rows, pager_of(document, rows))


def pager_of(document: Document, rows: list[Row], page: int = 1) -> Pager:
    return Pager(document, _elements(document, rows), page)


def remaining_totals(document: Document, rows: list[Row]) -> Stated:
    """How many items and pages the listing says it has, from this page to its end."""
    items = _elements(document, rows)
    stated = stated_totals(document.tree, items, len(rows), document.title)
    page = Pager(document, items).current_number
    if page is None:
        named = (n.number for n in numberings(document.url) if n.is_named_page)
        page = None if max(named, default=0) > 1 else 1  # it may be an offset, and not a page
    pages = stated.pages - page + 1 if stated.pages and page else None
    if stated.items and stated.first:
        return replace(stated, items=stated.items - stated.first + 1, pages=pages)
    return replace(stated, items=stated.items if page == 1 else None, pages=pages)


def _elements(document: Document, rows: list[Row]) -> list[Element]:
    return document.tree.elements_of([part for row in rows for part in row.parts])
