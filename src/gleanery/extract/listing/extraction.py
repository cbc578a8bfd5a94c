"""Runs a plan's selectors on a page."""

from collections.abc import Sequence
from dataclasses import dataclass
from dataclasses import field as member

from selectolax.lexbor import LexborNode

from gleanery.extract.listing.cells import read_cell
from gleanery.extract.listing.field_roles import Roles
from gleanery.extract.listing.json_ld import listed_records
from gleanery.extract.listing.plan import JSON_LD_PREFIX, LEADING_TEXT, Cells, Field, ListPlan
from gleanery.extract.listing.row_currencies import add_currency
from gleanery.extract.listing.sections import headings_above
from gleanery.html.css import alternatives
from gleanery.html.document import Document
from gleanery.html.json_blocks import JSON_LD_SELECTOR
from gleanery.html.tables import without_banners
from gleanery.html.text import UNREAD_TAGS, is_concealed, is_undisplayed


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
    in_json = [f for f in plan.fields if (f.attribute or "").startswith(JSON_LD_PREFIX)]
    if plan.item_selector == JSON_LD_SELECTOR:
        return [Row(_from_json(record, in_json), []) for record in listed_records(document)]
    heads = _heads(document, plan)
    rows, owners = _rows(document, heads, plan)
    concealed = _concealed(document, owners)
    for field in plan.fields:
        if field not in in_json and field.type != "currency" and not field.is_heading:
            _fill(document, field, heads, owners, concealed)
    rows = [row for row in rows if row.cells]
    _fill_headings(document, plan, rows, owners)
    if in_json:
        for row, record in zip(rows, joined_records(document, rows, plan.fields), strict=True):
            row.cells |= _from_json(record, in_json)
    if len(document.culture.currencies) > 1:
        for row, record in zip(rows, joined_records(document, rows, plan.fields), strict=True):
            add_currency(row.cells, row.parts, record, document.culture)
    return rows


def item_rows(document: Document, plan: ListPlan) -> list[Row]:
    """All that the item selector finds, with no field read."""
    if plan.item_selector == JSON_LD_SELECTOR:
        return extract(document, plan)
    return _rows(document, _heads(document, plan), plan)[0]


def joined_records(
    document: Document, rows: list[Row], fields: Sequence[Field] = ()
) -> list[dict[str, str]]:
    """For each row, the JSON-LD record that has its link or title; empty where none or two do."""
    index: dict[str, dict[str, str]] = {}
    for record in listed_records(document):
        for key in {record["title"], record.get("link", record["title"])}:
            index[key] = record if index.get(key, record) == record else {}
    title, link = Roles.of(fields) if fields else Roles()
    return [
        index.get(str(row.cells.get(link))) or index.get(str(row.cells.get(title)), {})
        for row in rows
    ]


def _from_json(record: dict[str, str], fields: list[Field]) -> Cells:
    keys = {field.name: (field.attribute or "").removeprefix(JSON_LD_PREFIX) for field in fields}
    return {name: record[key] for name, key in keys.items() if key in record}


def _heads(document: Document, plan: ListPlan) -> list[LexborNode]:
    if plan.hidden:
        document.hide(plan.hidden)
    heads = [head for head in document.select(plan.item_selector) if not _is_header_row(head)]
    if document.mentions(b"colspan"):
        heads = without_banners(heads)
    if headings := _heading_holders(document, plan):
        heads = [head for head in heads if head.mem_id not in headings]
    shown = [head for head in heads if not is_undisplayed(head)]
    if len(shown) in (0, len(heads)):
        return heads
    may_show = document.has_scripts or any(map(document.mentions, (b":checked", b":target")))
    return heads if may_show else shown


def _heading_holders(document: Document, plan: ListPlan) -> set[int]:
    """The section headings, and the elements around them that hold no other text."""
    holders: set[int] = set()
    for field in (field for field in plan.fields if field.is_heading):
        for heading in document.tree.elements_of(document.select(field.selector)):
            around = (e for e in heading.ancestors() if e.length == heading.length)
            holders.update(element.node.mem_id for element in (heading, *around))
    return holders


def _is_header_row(node: LexborNode) -> bool:
    return node.tag == "tr" and not any(c.tag == "td" and c.text().strip() for c in node.iter())


def _rows(
    document: Document, heads: list[LexborNode], plan: ListPlan
) -> tuple[list[Row], dict[int, Row | None]]:
    rows = [Row({}, [head]) for head in heads]
    owners: dict[int, Row | None] = {row.parts[0].mem_id: row for row in rows}
    if plan.item_span == 1:
        return rows, owners
    for field in (field for field in plan.fields if field.is_heading):
        for heading in document.select(field.selector):  # it ends the item before it
            _owner(heading, owners)
    for row in rows:
        node = row.parts[0].next
        while node is not None and len(row.parts) < plan.item_span and node.mem_id not in owners:
            if node.is_element_node and node.tag not in UNREAD_TAGS:
                row.parts.append(node)
                owners[node.mem_id] = row
            node = node.next
    return rows, owners


def _concealed(document: Document, owners: dict[int, Row | None]) -> set[int]:
    """The elements that are hidden within an item."""
    found: set[int] = set()
    for node in document.select("[hidden], [style*=none i], [style*=hidden i]"):
        row = _owner(node.parent, owners)
        if row is not None and node.mem_id not in found and is_concealed(node):
            found.update(inner.mem_id for inner in node.traverse())
    return found


def _fill_headings(
    document: Document, plan: ListPlan, rows: list[Row], owners: dict[int, Row | None]
) -> None:
    if not (fields := [field for field in plan.fields if field.is_heading]):
        return
    tree = document.tree
    placed = [(row, head) for row in rows for head in tree.elements_of(row.parts[:1])]
    outside = (
        [node for node in document.select(field.selector) if _owner(node, owners) is None]
        for field in fields
    )
    found = list(map(tree.elements_of, outside))
    above = headings_above(document, [head for _, head in placed], fields, found)
    for (row, _), headings in zip(placed, above, strict=True):
        for name, (value, element) in headings.items():
            row.cells[name], row.nodes[name] = value, element.node


def _fill(
    document: Document,
    field: Field,
    heads: list[LexborNode],
    owners: dict[int, Row | None],
    concealed: set[int],
) -> None:
    nodes = [n for one in alternatives(field.selector) for n in document.select(one, heads)]
    if concealed and field.attribute in (None, LEADING_TEXT):
        shown = [n for n in nodes if n.mem_id not in concealed and _owner(n, owners)]
        # A selector that finds hidden text in every item, and no other, was written for it.
        if shown or sum(node.mem_id in concealed for node in nodes) < max(len(heads), 2):
            nodes = shown
    for node in nodes:
        row = _owner(node, owners)
        if row is None or (field.name in row.cells and not field.multiple):
            continue
        if value := read_cell(document, node, field.attribute, field.pattern):
            held = row.cells.setdefault(field.name, [] if field.multiple else value)
            row.nodes.setdefault(field.name, node)
            if isinstance(held, list) and value not in held:
                held.append(value)


def _owner(node: LexborNode | None, owners: dict[int, Row | None]) -> Row | None:
    """The row that holds the node. The answer is noted for every element on the way up."""
    passed = []
    while node is not None and (id := node.mem_id) not in owners:
        passed.append(id)
        node = node.parent
    row = None if node is None else owners[id]
    for id in passed:
        owners[id] = row
    return row
