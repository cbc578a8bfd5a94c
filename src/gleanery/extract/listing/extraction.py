"""Runs a plan on a page's markup and JSON-LD, and gives its rows as they are displayed."""

import html
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from dataclasses import field as member
from typing import Any

from selectolax.lexbor import LexborNode

from gleanery.core.text import clean
from gleanery.extract.listing.cells import append_row_currency, read_cell
from gleanery.extract.listing.plan import (
    JSON_LD_PREFIX,
    LEADING_TEXT,
    OWN_TEXT,
    Cells,
    Field,
    ListPlan,
    Roles,
)
from gleanery.extract.listing.sections import read_headings_above
from gleanery.html.css import split_selectors
from gleanery.html.document import Document
from gleanery.html.structured_data import JSON_LD_SELECTOR, read_json_ld
from gleanery.html.tables import without_banners
from gleanery.html.text import UNREAD_TAGS, is_concealed, is_undisplayed
from gleanery.html.tree import Element, is_header_of_grid

Record = dict[str, str]

_PROPERTIES = {
    "title": ("name", "headline", "title"),
    "link": ("url", "mainEntityOfPage.@id", "offers.url", "@id"),
    "price": ("offers.price", "offers.lowPrice", "offers.priceSpecification.price"),
    "date": ("startDate", "datePublished", "datePosted", "uploadDate", "dateCreated"),
    "author": ("author.name", "author", "creator.name"),
    "image": ("image.url", "image", "thumbnailUrl"),
    "description": ("description",),
    "location": ("location.name", "jobLocation.address.addressLocality", "address.addressLocality"),
    "company": ("hiringOrganization.name",),
    "brand": ("brand.name", "brand"),
    "sku": ("sku",),
    "rating": ("aggregateRating.ratingValue",),
}
URL_PROPERTIES = ("link", "image")
_PAGE_TYPES = {"BreadcrumbList", "SiteNavigationElement", "WebSite", "WebPage", "ImageObject"}
_CONTAINERS = ("@graph", "itemListElement", "mainEntity", "blogPost", "hasPart", "event", "events")


@dataclass(slots=True)
class Row:
    """One item as displayed, and the elements that it was read from."""

    cells: Cells
    parts: list[LexborNode]
    nodes: dict[str, LexborNode] = member(default_factory=dict)
    """By field, the first element that gave a value."""

    @property
    def html(self) -> str:
        return "".join(part.html or "" for part in self.parts)


def extract(document: Document, plan: ListPlan) -> list[Row]:
    """The page's items in order. An element that yields no value is not an item."""
    in_json = [field for field in plan.fields if field.is_json_ld]
    if plan.item_selector == JSON_LD_SELECTOR:
        return [Row(_read_record(record, in_json), []) for record in find_listed_records(document)]
    rows = _PlanRunner(document, plan).read()
    has_several_currencies = len(document.culture.currencies) > 1
    if in_json or has_several_currencies:
        for row, record in zip(rows, match_records(document, rows, plan.fields), strict=True):
            row.cells |= _read_record(record, in_json)
            if has_several_currencies:
                append_row_currency(row.cells, row.parts, record, document.culture)
    return rows


def find_items(document: Document, plan: ListPlan) -> list[Row]:
    """All that the item selector finds, with no field read."""
    if plan.item_selector == JSON_LD_SELECTOR:
        return extract(document, plan)
    return _PlanRunner(document, plan).rows


def elements_of_rows(document: Document, rows: Sequence[Row]) -> list[Element]:
    return document.tree.elements_of([part for row in rows for part in row.parts])


def heads_of_rows(document: Document, rows: Sequence[Row]) -> list[Element]:
    return document.tree.elements_of([row.parts[0] for row in rows if row.parts])


def match_records(
    document: Document, rows: list[Row], fields: Sequence[Field] = ()
) -> list[Record]:
    """For each row, the JSON-LD record that has its link or title; empty where none or two do."""
    index: dict[str, Record] = {}
    for record in find_listed_records(document):
        for key in {record["title"], record.get("link", record["title"])}:
            index[key] = record if index.get(key, record) == record else {}
    title, link = Roles.of(fields) if fields else Roles()
    keys = ((str(row.cells.get(link)), str(row.cells.get(title))) for row in rows)
    return [index.get(url) or index.get(text, {}) for url, text in keys]


def _read_record(record: Record, fields: list[Field]) -> Cells:
    keys = {field.name: (field.attribute or "").removeprefix(JSON_LD_PREFIX) for field in fields}
    return {name: record[key] for name, key in keys.items() if key in record}


class _PlanRunner:
    """Runs each selector once on the whole page, and gives each match to the row that holds it."""

    def __init__(self, document: Document, plan: ListPlan) -> None:
        self._document = document
        self._plan = plan
        self._heads = _find_heads(document, plan)
        self.rows = [Row({}, [head]) for head in self._heads]
        self._owners: dict[int, Row | None] = {row.parts[0].mem_id: row for row in self.rows}
        if plan.item_span != 1:
            self._add_spanned_siblings(plan.item_span)

    def read(self) -> list[Row]:
        concealed = self._find_concealed()
        for field in self._plan.fields:
            if not (field.is_json_ld or field.is_heading or field.type == "currency"):
                self._read_field(field, concealed)
        rows = [row for row in self.rows if row.cells]
        if self._plan.heading_fields:
            self._read_headings(rows)
        return rows

    def _add_spanned_siblings(self, span: int) -> None:
        for field in self._plan.heading_fields:
            for heading in self._document.select(field.selector):
                self._find_owner(heading)  # noted as no row's, so it ends the item before it
        for row in self.rows:
            node = row.parts[0].next
            while node is not None and len(row.parts) < span and node.mem_id not in self._owners:
                if node.is_element_node and node.tag not in UNREAD_TAGS:
                    row.parts.append(node)
                    self._owners[node.mem_id] = row
                node = node.next

    def _find_concealed(self) -> set[int]:
        """The elements that are hidden within an item."""
        found: set[int] = set()
        for node in self._document.select("[hidden], [style*=none i], [style*=hidden i]"):
            if self._find_owner(node.parent) and node.mem_id not in found and is_concealed(node):
                found.update(inner.mem_id for inner in node.traverse())
        return found

    def _read_field(self, field: Field, concealed: set[int]) -> None:
        selectors = split_selectors(field.selector)
        nodes = [node for one in selectors for node in self._document.select(one, self._heads)]
        if concealed and field.attribute in (None, LEADING_TEXT, OWN_TEXT):
            shown = [n for n in nodes if n.mem_id not in concealed and self._find_owner(n)]
            # A selector that finds hidden text in every item, and no other, was written for it.
            if shown or sum(node.mem_id in concealed for node in nodes) < max(len(self._heads), 2):
                nodes = shown
        for node in nodes:
            row = self._find_owner(node)
            if row is None or (field.name in row.cells and not field.multiple):
                continue
            if value := read_cell(self._document, node, field.attribute, field.pattern):
                held = row.cells.setdefault(field.name, [] if field.multiple else value)
                row.nodes.setdefault(field.name, node)
                if isinstance(held, list) and value not in held:
                    held.append(value)

    def _read_headings(self, rows: list[Row]) -> None:
        document, matches = self._document, []
        for field in self._plan.heading_fields:
            outside = [n for n in document.select(field.selector) if not self._find_owner(n)]
            matches.append((field, document.tree.elements_of(outside)))
        by_head = {head: row for row in rows for head in heads_of_rows(document, [row])}
        for head, name, value, heading in read_headings_above(document, list(by_head), matches):
            by_head[head].cells[name], by_head[head].nodes[name] = value, heading.node

    def _find_owner(self, node: LexborNode | None) -> Row | None:
        """The row that holds the node. The answer is noted for every element on the way up."""
        passed = []
        while node is not None and (node_id := node.mem_id) not in self._owners:
            passed.append(node_id)
            node = node.parent
        row = None if node is None else self._owners[node_id]
        for node_id in passed:
            self._owners[node_id] = row
        return row


def _find_heads(document: Document, plan: ListPlan) -> list[LexborNode]:
    if plan.hidden:
        document.hide(plan.hidden)
    heads = [head for head in document.select(plan.item_selector) if not _is_header_row(head)]
    if document.mentions(b"colspan"):
        heads = without_banners(heads)
    headings: set[int] = set()  # with the elements around them that hold no other text
    for field in plan.heading_fields:
        for heading in document.select_elements(field.selector):
            around = (e for e in heading.with_ancestors() if e.length == heading.length)
            headings.update(element.node.mem_id for element in around)
    if headings:
        heads = [head for head in heads if head.mem_id not in headings]
    shown = [head for head in heads if not is_undisplayed(head)]
    if len(shown) in (0, len(heads)):
        return heads
    may_show = document.has_scripts or any(map(document.mentions, (b":checked", b":target")))
    return heads if may_show else shown


def _is_header_row(node: LexborNode) -> bool:
    if node.tag == "tr":
        return not any(c.tag == "td" and c.text().strip() for c in node.iter())
    return node.attrs.get("role") == "row" and is_header_of_grid(node)


# The records that a page lists in JSON-LD


def find_listed_records(document: Document) -> list[Record]:
    """The largest set of like things in the page's JSON-LD, if there are at least two."""
    by_type: defaultdict[str, list[Record]] = defaultdict(list)
    pending = read_json_ld(document)[::-1]
    while pending:
        thing = pending.pop()
        if isinstance(thing, list):
            pending += thing[::-1]
        elif isinstance(thing, dict) and (kind := _read_text(thing, "@type")) not in _PAGE_TYPES:
            held = [thing[name] for name in _CONTAINERS if name in thing]
            if kind == "ListItem" and isinstance(thing.get("item"), dict):
                held = [{"name": thing.get("name"), "url": thing.get("url"), **thing["item"]}]
            if held:
                pending += held[::-1]
            elif "title" in (record := _to_record(document, thing)):
                by_type["Event" if kind.endswith("Event") else kind].append(record)
    largest = max(by_type.values(), key=len, default=[])
    return largest if len({tuple(record.values()) for record in largest}) > 1 else []


def _to_record(document: Document, thing: dict[str, Any]) -> Record:
    record = {}
    for name, paths in _PROPERTIES.items():
        value = next(filter(None, (_read_text(thing, path) for path in paths)), None)
        if name in URL_PROPERTIES:
            value = document.link(value)
        if value:
            record[name] = value
    if "price" in record:
        record["price"] = f"{record['price']} {_read_text(thing, 'offers.priceCurrency')}".strip()
    return record


def _read_text(thing: Any, path: str) -> str:
    for key in path.split("."):
        thing = thing.get(key) if isinstance(thing, dict) else None
        thing = thing[0] if isinstance(thing, list) and thing else thing
    return clean(html.unescape(str(thing))) if isinstance(thing, str | int | float) else ""
