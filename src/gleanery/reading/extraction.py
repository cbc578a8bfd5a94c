"""Runs a plan's selectors on a page."""

from dataclasses import dataclass
from dataclasses import field as member

from selectolax.lexbor import LexborNode

from gleanery.reading.cells import read_cell
from gleanery.reading.css import alternatives
from gleanery.reading.document import Document
from gleanery.reading.json_ld import listed_records
from gleanery.reading.plan import JSON_LD_PREFIX, JSON_LD_SELECTOR, Cells, Field, ListPlan
from gleanery.reading.text import UNREAD_TAGS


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
    rows, owners = _rows(heads, plan.item_span)
    for field in plan.fields:
        if field not in in_json and field.type != "currency":
            _fill(document, field, heads, owners)
    rows = [row for row in rows if row.cells]
    if in_json:
        for row, record in zip(rows, joined_records(document, rows), strict=True):
            row.cells |= _from_json(record, in_json)
    return rows


def item_rows(document: Document, plan: ListPlan) -> list[Row]:
    """All that the item selector finds, with no field read."""
    if plan.item_selector == JSON_LD_SELECTOR:
        return extract(document, plan)
    return _rows(_heads(document, plan), plan.item_span)[0]


def joined_records(document: Document, rows: list[Row]) -> list[dict[str, str]]:
    """For each row, the JSON-LD record that has its link or title; empty where none or two do."""
    index: dict[str, dict[str, str]] = {}
    for record in listed_records(document):
        for key in {record["title"], record.get("link", record["title"])}:
            index[key] = record if index.get(key, record) == record else {}
    return [
        index.get(str(row.cells.get("link"))) or index.get(str(row.cells.get("title")), {})
        for row in rows
    ]


def _from_json(record: dict[str, str], fields: list[Field]) -> Cells:
    keys = {field.name: (field.attribute or "").removeprefix(JSON_LD_PREFIX) for field in fields}
    return {name: record[key] for name, key in keys.items() if key in record}


def _heads(document: Document, plan: ListPlan) -> list[LexborNode]:
    return [head for head in document.select(plan.item_selector) if not _is_header_row(head)]


def _is_header_row(node: LexborNode) -> bool:
    return node.tag == "tr" and not any(c.tag == "td" and c.text().strip() for c in node.iter())


def _rows(heads: list[LexborNode], span: int) -> tuple[list[Row], dict[int, Row | None]]:
    rows = [Row({}, [head]) for head in heads]
    owners: dict[int, Row | None] = {row.parts[0].mem_id: row for row in rows}
    for row in rows if span > 1 else ():
        node = row.parts[0].next
        while node is not None and len(row.parts) < span and node.mem_id not in owners:
            if node.is_element_node and node.tag not in UNREAD_TAGS:
                row.parts.append(node)
                owners[node.mem_id] = row
            node = node.next
    return rows, owners


def _fill(
    document: Document, field: Field, heads: list[LexborNode], owners: dict[int, Row | None]
) -> None:
    for node in (n for one in alternatives(field.selector) for n in document.select(one, heads)):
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
