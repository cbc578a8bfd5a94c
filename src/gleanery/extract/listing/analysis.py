"""Analyses one listing page: learns its items and fields, reads its rows, and finds its pager."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise

from gleanery.core.values.columns import ColumnEvidence
from gleanery.core.values.context import Context
from gleanery.extract.listing.calendar_events import add_whole_dates, select_grid_events
from gleanery.extract.listing.column_selection import select_columns
from gleanery.extract.listing.columns import ColumnFinder, ListColumn
from gleanery.extract.listing.extraction import (
    URL_PROPERTIES,
    Record,
    Row,
    elements_of_rows,
    extract,
    find_listed_records,
    match_records,
)
from gleanery.extract.listing.groups import Group, build_group, span_items
from gleanery.extract.listing.panels import select_across_panels
from gleanery.extract.listing.placement import ListPlacement
from gleanery.extract.listing.plan import JSON_LD_PREFIX, Field, ListPlan
from gleanery.extract.listing.ranking import choose_group
from gleanery.extract.listing.sections import learn_section_fields
from gleanery.extract.listing.selectors import FieldSelectorWriter, write_item_selector
from gleanery.extract.listing.slots import link_prefix
from gleanery.extract.listing.typed_rows import cell_name, decide_formats, gather_evidence
from gleanery.extract.pagination.page_urls import find_url_numbers
from gleanery.extract.pagination.pager import Pager
from gleanery.extract.pagination.totals import StatedTotals, find_stated_totals
from gleanery.html.boilerplate import ContentWeights
from gleanery.html.document import Document
from gleanery.html.structured_data import JSON_LD_SELECTOR
from gleanery.html.tables import without_banners
from gleanery.html.tree import HEADINGS, Element, Item, Tree, is_styling

_SAMPLE_SIZE = 60
"""Fields are learned from this many first items, and from about as many spread over the rest."""
ColumnsByName = dict[str, ListColumn]

_LEVELS = 4
_NEIGHBOURS = 4
_COMPARED_FIELDS = ("title", "link", "price", "date", "author", "image", "description")
_UNNUMBERED = -1
"""A featured item's number until it joins the list."""


@dataclass(frozen=True)
class Rivals:
    """What scored nearly as well as analysis's choices. `extract.examples.runners_up` words it."""

    group: Group | None = None
    title: ListColumn | None = None


@dataclass(frozen=True)
class ListingAnalysis:
    """What analysis makes of one page. `plan` is None if the page holds no list."""

    document: Document
    plan: ListPlan | None
    rows: list[Row]
    pager: Pager
    rivals: Rivals = Rivals()


def analyse_page(
    document: Document,
    context: Context,
    item_selector: str | None = None,
    hidden: str | None = None,
) -> ListingAnalysis:
    """`hidden` selects the text that style sheets outside the page hide."""
    if hidden:
        document.hide(hidden)
    plan, rows, rivals = _learn_and_read(document, context, item_selector, keep_rare=False)
    plan = plan and replace(plan, hidden=hidden)
    return ListingAnalysis(document, plan, rows, find_pager(document, rows), rivals)


def find_pager(document: Document, rows: list[Row], page: int = 1) -> Pager:
    return Pager(document, elements_of_rows(document, rows), page)


def has_only_scripted_pager(document: Document, rows: list[Row]) -> bool:
    """Whether the list has a control for more, and no link that plain HTTP could follow."""
    pager = find_pager(document, rows)
    return pager.scripted is not None and not pager.next_url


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
    return _learn_and_read(document, context, selector, keep_rare=keep_rare)[0]


def _learn_and_read(
    document: Document, context: Context, selector: str | None, *, keep_rare: bool
) -> tuple[ListPlan | None, list[Row], Rivals]:
    records = find_listed_records(document)
    titles = {record["title"] for record in records}
    plan, rivals = _learn_from_markup(document, context, selector, titles, keep_rare)
    if records and selector is None:
        plan = _add_json_ld_fields(document, plan, records)
    if plan is None:
        return None, [], Rivals()
    if plan.item_selector == JSON_LD_SELECTOR:
        rivals = Rivals()
    rows = extract(document, plan)
    if dated := add_whole_dates(document, plan, rows):
        plan, rows = dated, extract(document, dated)
    typed = assign_types(plan, rows, context)
    if typed is None:
        return None, [], Rivals()
    if len(typed.heading_fields) < len(plan.heading_fields):  # which decide where items end
        rows = extract(document, typed)
    return typed, rows, rivals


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
) -> tuple[ListPlan | None, Rivals]:
    tree, main, other_group = document.tree, None, None
    if selector is None:
        if groups := choose_group(tree, titles):
            main, other_group = groups.best, groups.runner_up
        if events := select_grid_events(document, main.heads if main else []):
            return _learn_from_markup(document, context, events, titles, keep_rare)
        if main is None:
            return None, Rivals()

        def learn(items: str) -> ListPlan | None:
            return learn_list(document, context, items)

        if across := select_across_panels(document, main.heads, context, learn):
            return _learn_from_markup(document, context, across, titles, keep_rare)
        selector = write_item_selector(document, main.heads)
    matches = tree.elements_of(without_banners(document.select(selector)))
    heads = [e for e in matches if e.leaf_count and e.parent and not e.is_header_row]
    if not heads:
        return None, Rivals()
    span = max(map(len, (main or build_group(tree, heads, keep_all=True)).items))
    items = span_items(heads, span)
    sample = items[:_SAMPLE_SIZE] + items[_SAMPLE_SIZE :: max(1, len(items) // _SAMPLE_SIZE)]
    finder = ColumnFinder(document, context)
    numbered = dict(enumerate(sample))
    columns, constants, other_title = select_columns(finder, numbered, titles, keep_rare=keep_rare)
    if main is not None:
        for element, own in _find_featured_items(finder, sample, columns):
            columns = _merge_featured_item(columns, own, len(sample))
            sample.append((element,))
            selector = f"{write_item_selector(document, [element])}, {selector}"
    writer = FieldSelectorWriter(document, sample)
    names = [column.name for column in (*columns, *constants)]
    headings, lone_headings = learn_section_fields(document, items, context, names)
    fields = (*writer.write_fields(columns), *headings)
    plan = ListPlan(selector, fields, span, (*writer.write_fields(constants), *lone_headings))
    return plan, Rivals(other_group, other_title)


def _add_json_ld_fields(
    document: Document, plan: ListPlan | None, records: list[Record]
) -> ListPlan | None:
    """The plan with the fields that only JSON-LD has. If JSON-LD has more items, a plan of it."""
    rows = extract(document, plan) if plan else []
    matches = [record for record in match_records(document, rows) if record]
    if plan is None or (not matches and len(records) > len(rows) and len(plan.fields) < 4):
        plan, matches = ListPlan(JSON_LD_SELECTOR, ()), records
    elif len(matches) * 2 < len(rows):
        return plan
    shown = {str(cell) for row in rows for cell in row.cells.values()}
    known = {field.name for field in plan.fields + plan.constants}
    for name in dict.fromkeys(chain(*matches)):
        if name not in known and not all(r[name] in shown for r in matches if name in r):
            field = Field(name=name, selector=JSON_LD_SELECTOR, attribute=JSON_LD_PREFIX + name)
            plan = plan.with_fields(replace(field, type="url") if name in URL_PROPERTIES else field)
    return plan


# Items that belong to the list but have other markup, such as a featured first story


def _find_featured_items(
    finder: ColumnFinder, items: list[Item], columns: list[ListColumn]
) -> list[tuple[Element, ColumnsByName]]:
    """Elements just before the list that have the fields of its items, each with its columns."""
    compared = (column for column in columns if column.name in _COMPARED_FIELDS)
    usual = {column.name: column for column in compared if len(column.values) >= 0.7 * len(items)}
    if "title" not in usual or len(items[0]) > 1 or items[0][0].tag == "tr":
        return []
    if len(usual) < 3 and not usual["title"].is_within(*HEADINGS):
        return []
    found: list[tuple[Element, ColumnsByName]] = []
    for element in _find_candidates(finder.document.tree, items):
        if not any(taken.contains(element) for taken, _ in found):
            own = {c.name: c for c in select_columns(finder, {_UNNUMBERED: (element,)}).varied}
            if _is_another_item(own, usual):
                found.append((element, own))
    return sorted(found, key=lambda pair: pair[0].index)


def _merge_featured_item(
    columns: list[ListColumn], own: ColumnsByName, number: int
) -> list[ListColumn]:
    """The list's columns, each with the featured item's value as that of item `number`."""
    for slot in {slot for column in own.values() for slot in column.slots}:
        slot.members = {number: slot.members[_UNNUMBERED]}
    merged = []
    for column in columns:
        alike = (c for c in own.values() if _have_same_markup(c, column))
        other = next(alike, None) or own.get(column.name)
        if other is not None and other.attribute == column.attribute:
            column = column.merge(replace(other, values={number: other.texts}))
        merged.append(column)
    return merged


def _find_candidates(tree: Tree, items: list[Item]) -> Iterator[Element]:
    """Those elements before the list that have the size of one item, and stand in no margin."""
    lengths = [item[0].length for item in items]
    shortest, longest = min(lengths) / 3, max(400, 8 * max(lengths))
    regions = ContentWeights(tree)
    least_weight = 0.24 * regions.weight(items[0][0].parent or tree.root)
    # The page's own heading, with its introduction, is no item.
    has_one_h1 = sum(element.tag == "h1" for element in tree.elements) == 1
    page_parts = ("nav", "h1") if has_one_h1 else ("nav",)
    placement = ListPlacement(tree)
    for element in _elements_before(items[0][0], regions):
        if shortest <= element.length <= longest and regions.weight(element) >= least_weight:
            if placement.is_overlaid(element):
                continue
            headings = [e.place for e in tree.within(element) if e.tag in HEADINGS]
            has_page_parts = any(e.tag in page_parts for e in tree.within(element))
            if not (element.hidden or has_page_parts) and len(headings) == len(set(headings)):
                yield element


def _elements_before(first: Element, regions: ContentWeights) -> Iterator[Element]:
    """The near siblings before the list and before its holders, and what they wrap."""
    for element, parent in islice(pairwise(first.with_ancestors()), _LEVELS):
        earlier = [e for e in parent.children if e.index < element.index and e.length]
        for sibling in earlier[-_NEIGHBOURS:]:
            while len(inner := [e for e in sibling.children if e.length]) == 1:
                textless = (child for child in sibling.children if not child.length)
                has_image = any(child.leaf_count for child in textless)
                if sibling.own_text or sibling.tag == "a" or has_image:
                    break
                sibling = inner[0]
            yield sibling
            if regions.weight(sibling) >= 1:
                yield from inner[:_NEIGHBOURS]


def _is_another_item(own: ColumnsByName, usual: ColumnsByName) -> bool:
    """Whether it has fields like those of the list's items, with a title and link of its own."""
    for name in usual.keys() & {"title", "link"}:
        if name not in own or own[name].texts[0] in usual[name].texts:
            return False
    if "link" in usual:
        shapes = set(map(_link_shape, usual["link"].slot.elements))
        if _link_shape(own["link"].slot.elements[0]) not in shapes and len(shapes) <= 3:
            return False
    typed = [name for name, column in usual.items() if column.format.type in ("number", "date")]
    if not all(name in own and own[name].format.type == usual[name].format.type for name in typed):
        return False
    shared = usual.keys() & own.keys()
    is_headed = own["title"].is_within(*HEADINGS) or "title" in " ".join(own["title"].slot.marks)
    return is_headed and len(shared) >= max(2, 0.7 * len(usual)) and bool(typed or "link" in shared)


def _link_shape(link: Element) -> tuple[str, int]:
    return link_prefix(link), link.get("href").partition("?")[0].count("/")


def _have_same_markup(a: ListColumn, b: ListColumn) -> bool:
    looks = [(c.slot.tag, c.slot.marks, c.attribute, c.pattern) for c in (a, b)]
    return looks[0] == looks[1] and not all(map(is_styling, a.slot.marks))
