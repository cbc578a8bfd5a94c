"""Tells whether the rows under two tabs are parts of one list, or different things."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from gleanery.core.values.context import Context
from gleanery.extract.listing.extraction import Row, heads_of_rows
from gleanery.extract.listing.plan import Field, ListPlan, Roles
from gleanery.extract.listing.typed_rows import convert_row
from gleanery.html.aria import cells_in, grid_around, rows_in
from gleanery.html.document import Document

_NEARLY_ALL = 0.9
_FEW = 0.3
_ENOUGH_ROWS = 3
"""Among fewer, one blank field is chance."""

RowsOfPage = tuple[Document, Sequence[Row]]


def are_same_kind(first: RowsOfPage, other: RowsOfPage, plan: ListPlan, context: Context) -> bool:
    """Whether `other` has the headers, the fields, the types and the kind of link of `first`."""
    if not other[1] or _headers(*first) != _headers(*other):
        return False
    fields, link = list(plan.fields), Roles.of(plan.fields).link
    usual, filled = (_fill_rates(rows, fields, context) for _, rows in (first, other))
    expected = [name for name, rate in usual.items() if rate >= _NEARLY_ALL]
    lacking = [f for f in fields if f.name in expected and filled[f.name] < _FEW]
    is_chance = len(other[1]) < _ENOUGH_ROWS or all(f.type == "string" for f in lacking)
    if len(lacking) > (is_chance and len(expected) > 3):
        return False
    folders, theirs = (_link_folders(rows, link) for _, rows in (first, other))
    return len(folders) != 1 or len(theirs) != 1 or folders == theirs


def name_rows(rows: Sequence[Row], plan: ListPlan) -> set[str]:
    """Each row by its title, link and dates, which a new order or rank leaves as they are."""
    roles = Roles.of(plan.fields)
    dates = [field.name for field in plan.fields if field.type == "date"]
    if not roles.title:
        return {str(row.cells) for row in rows}
    return {str([row.cells.get(name) for name in (*roles, *dates)]) for row in rows}


def _fill_rates(rows: Sequence[Row], fields: list[Field], context: Context) -> dict[str, float]:
    typed = [convert_row(row.cells, fields, context) for row in rows]
    own = (field.name for field in fields if not (field.is_heading or field.type == "currency"))
    return {name: sum(row[name] is not None for row in typed) / len(typed) for name in own}


def _headers(document: Document, rows: Sequence[Row]) -> list[str]:
    heads = heads_of_rows(document, rows[:1])
    grid = grid_around(heads[0]) if heads else None
    header = next((row for row in rows_in(grid) if row.is_header_row), None) if grid else None
    return [re.sub(r"\W", "", cell.text) for cell in cells_in(header).values()] if header else []


def _link_folders(rows: Sequence[Row], link: str) -> set[str]:
    """The paths that the links' pages are in, such as `/works`."""
    paths = (urlsplit(str(row.cells[link])).path for row in rows if link in row.cells)
    return {re.sub(r"\d+", "", path.rstrip("/").rpartition("/")[0]) for path in paths}
