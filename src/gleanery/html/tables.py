"""Makes data tables regular: a cell in every column of every row, and no rows of notes."""

from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

_LONGEST_CONTROL = 10
_MAX_COLUMNS = 100
_MAX_ADDED_CELLS = 100_000
_Carried = dict[int, tuple[LexborNode, int]]
"""By column, a cell of a row above, and how many more rows it spans."""


def fill_spanned_cells(parser: LexborHTMLParser) -> None:
    """Repeat each cell that spans rows or columns, so that a cell's position is its column.

    Only tables with a row of headers are touched: in the others, spans are layout.
    """
    sections = {}
    for cell in parser.css("td[rowspan], th[rowspan], td[colspan], th[colspan]"):
        section = cell.parent and cell.parent.parent
        if section is not None and (_span(cell, "rowspan") > 1 or _span(cell, "colspan") > 1):
            sections[section.mem_id] = section
    budget = _MAX_ADDED_CELLS
    for section in sections.values():
        header = section.parent and section.parent.css_first("tr:has(> th + th)")
        table = header and header.parent and header.parent.parent
        if table and section.parent and table.mem_id == section.parent.mem_id:
            budget = _fill(parser, section, budget)


def without_banners(rows: list[LexborNode]) -> list[LexborNode]:
    """The rows, less those of one spanning cell that hold a note, a total or a pager."""
    banners = [row for row in rows if row.tag == "tr" and _is_banner(row)]
    if not banners or len(banners) * 2 > len(rows):
        return rows
    dropped = {inner.mem_id for row in banners for inner in row.css("tr")}
    return [row for row in rows if row.mem_id not in dropped]


def _is_banner(row: LexborNode) -> bool:
    cells = list(islice(row.iter(), 2))
    if len(cells) != 1 or _span(cells[0], "colspan") < 2:
        return False
    # A link with a name of its own, or a picture, makes it an item that is laid out differently.
    named = (link for link in row.css("a[href]") if len(link.text(strip=True)) > _LONGEST_CONTROL)
    return not any(named) and row.css_first("a[href] img, h2, h3, h4") is None


def _span(cell: LexborNode, attribute: str) -> int:
    text = (cell.attributes.get(attribute) or "").strip()
    return int(text) if text.isdecimal() and len(text) < 6 else 1


def _fill(parser: LexborHTMLParser, section: LexborNode, budget: int) -> int:
    """Add at most `budget` cells to a table's head or body. Returns what is left of that."""
    carried: _Carried = {}
    for row in [node for node in section.iter() if node.tag == "tr"]:
        budget = _fill_row(parser, row, carried, budget)
    return budget


def _fill_row(parser: LexborHTMLParser, row: LexborNode, carried: _Carried, budget: int) -> int:
    cells = [node for node in row.iter() if node.tag in ("td", "th")]
    if len(cells) == 1 and not carried:  # a banner across the table
        return budget
    column = 0
    for cell in [*cells, None]:  # None is the end of the row
        while column in carried and budget > 0:
            above, left = carried.pop(column)
            if cell is None:
                row.insert_child(above)
            else:
                cell.insert_before(above)
            if left > 1:
                carried[column] = (above, left - 1)
            column, budget = column + 1, budget - 1
        if cell is None or budget <= 0:
            break
        width = max(1, min(_span(cell, "colspan"), _MAX_COLUMNS))
        filler = cell if cell.tag == "th" or width == 1 else parser.create_node("td")
        for _ in range(width - 1):
            cell.insert_after(filler)
        if left := max(_span(cell, "rowspan") - 1, 0):
            carried |= {column + n: (filler if n else cell, left) for n in range(width)}
        column, budget = column + width, budget - width + 1
    return budget
