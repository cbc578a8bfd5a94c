"""Data tables: a cell in every column of every row."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

_MAX_COLUMNS = 100
_MAX_ADDED_CELLS = 100_000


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


def _span(cell: LexborNode, attribute: str) -> int:
    text = (cell.attributes.get(attribute) or "").strip()
    return int(text) if text.isdecimal() and len(text) < 6 else 1


def _fill(parser: LexborHTMLParser, section: LexborNode, budget: int) -> int:
    carried: dict[int, tuple[LexborNode, int]] = {}  # column: the cell, and the rows it has left
    for row in [node for node in section.iter() if node.tag == "tr"]:
        cells = [node for node in row.iter() if node.tag in ("td", "th")]
        is_banner = len(cells) == 1 and not carried
        column = 0
        for cell in [] if is_banner else [*cells, None]:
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
