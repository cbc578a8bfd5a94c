"""Grids and tabs as ARIA roles declare them, whatever tags they are made of."""

import re
from collections.abc import Iterator

from gleanery.html.tree import Element

_GRID_ROLES = ("grid", "treegrid", "table")
_PANEL_CLASS = re.compile(r"(?<![a-z])tabs?[-_]*(?:pane|content|body)", re.IGNORECASE)


def grid_around(element: Element) -> Element | None:
    holders = element.ancestors()
    return next((e for e in holders if e.get("role") in _GRID_ROLES or e.tag == "table"), None)


def rows_in(grid: Element) -> Iterator[Element]:
    pending = grid.children[::-1]
    while pending:
        element = pending.pop()
        if element.get("role") == "row" or element.tag == "tr":
            yield element
        else:
            pending += element.children[::-1]


def cells_in(row: Element) -> dict[int, Element]:
    """By column: the index that a cell states, or else its place among the row's cells."""
    cells: dict[int, Element] = {}
    pending = row.children[::-1]
    while pending:
        element = pending.pop()
        inner = (child.get("role") == "columnheader" for child in element.children)
        if (element.is_grid_cell or element.tag in ("td", "th")) and not any(inner):
            cells[column_index(element) or max(cells, default=0) + 1] = element
        else:
            pending += element.children[::-1]
    return cells


def column_index(cell: Element) -> int | None:
    return _number(cell.get("aria-colindex"))


def read_column_headers(row: Element) -> dict[int, str]:
    """The headers over a grid's row, by column. Of several tiers, the lowest with text counts."""
    grid, headers = grid_around(row), {}
    for other in rows_in(grid) if grid else ():
        if other.index >= row.index:
            break
        for column, cell in cells_in(other).items():
            if cell.get("role") == "columnheader" and (text := _header_text(cell)):
                headers[column] = text
    return headers


def stated_row_count(rows: list[Element]) -> int | None:
    """How many rows like these their grid says it has, less its headers and footers."""
    grid = grid_around(rows[0])
    count = grid and grid.get("role") != "treegrid" and _number(grid.get("aria-rowcount"))
    if not (grid and count):
        return None
    own = set(rows)
    others = [row for row in rows_in(grid) if row not in own]
    return count - len({row.get("aria-rowindex") or row.index for row in others})


def has_unseen_columns(row: Element) -> bool:
    """Whether the row's grid says that it has more columns than it has drawn."""
    grid = grid_around(row)
    count = grid and _number(grid.get("aria-colcount"))
    return bool(count) and 0 < len(cells_in(row)) < (count or 0)


def is_tab_panel(element: Element) -> bool:
    return panel_selector(element) is not None


def panel_selector(element: Element) -> str | None:
    """What makes the element a tab's panel, if it is one: its role, or else a class."""
    if element.get("role") == "tabpanel":
        return "[role=tabpanel]"
    return next((mark for mark in element.marks if _PANEL_CLASS.search(mark)), None)


def tab_panel_around(element: Element) -> Element | None:
    return next(filter(is_tab_panel, element.ancestors()), None)


def _header_text(cell: Element) -> str:
    return cell.text or cell.get("aria-label") or cell.get("title")


def _number(text: str) -> int | None:
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 10 else None
