"""Tells a table's rows apart: those that name its columns, and those that label one value."""

from gleanery.html.css import quote
from gleanery.html.tree import Element

_LONGEST_LABEL = 30


def find_row_label(row: Element) -> str:
    """The first cell's text, if the row could be a label and its value."""
    if row.tag != "tr" or len(row.children) != 2:
        return ""
    cell = row.children[0]
    is_short = 0 < cell.length <= _LONGEST_LABEL and cell.leaf_count == 1
    return cell.text if is_short and not any(map(str.isdigit, cell.text)) else ""


def has_label(label: str) -> str:
    """The pseudo-class of a row with that label."""
    return f":has(> :first-child:contains({quote(label)}))"


def find_header_texts(row: Element) -> tuple[str, ...]:
    """The column headers of the row's table, if it marks them and they fit the row."""
    section = row.parent
    table = section and section.parent
    if row.tag != "tr" or table is None or len(row.children) < 2:
        return ()
    for first in (part.children[0] for part in table.children[:3] if part.children):
        if len(first.children) == len(row.children) and first.length:
            if first.is_header_row or is_bold_row(first):
                return tuple(cell.text for cell in first.children)
    return ()


def is_bold_row(row: Element) -> bool:
    """Whether all its texts are bold, which is how a header is made of plain cells."""
    filled = [cell for cell in row.children if cell.length]
    return len(filled) > 1 and all(map(_is_bold, filled))


def _is_bold(element: Element) -> bool:
    while not element.own_text and len(inner := [e for e in element.children if e.length]) == 1:
        element = inner[0]
        if element.tag in ("b", "strong"):
            return True
    return False
