"""The URLs of a table's rows."""

from collections.abc import Iterator, Sequence

from gleanery.core.text import clean, fold_key
from gleanery.files.reading.appearance import URL_HEADERS
from gleanery.files.reading.sheet import Cell, Shown, as_text
from gleanery.files.url_lists.entries import Entry, looks_like_url
from gleanery.files.url_lists.text import urls_in

_LABEL_HEADERS = ("source", "label")
_HEADER_ROWS = 10

Row = tuple[int, Sequence[Cell]]
"""Its number, and its cells."""


def entries_of_rows(given: Sequence[Row], name: str) -> Iterator[Entry]:
    """From the column that is headed as one of URLs, or else the one that has the most."""
    rows = [(number, [_text(cell) for cell in cells]) for number, cells in given]
    rows = [row for row in rows if any(row[1]) and not row[1][0].startswith("# ")]
    first = next((i for i, (_, cells) in enumerate(rows) if any(map(urls_in, cells))), len(rows))
    above = [list(map(fold_key, cells)) for _, cells in rows[: min(first, _HEADER_ROWS)]]
    named = next((i for i, cells in enumerate(above) if URL_HEADERS.intersection(cells)), None)
    start = min(first, 1) if named is None else named + 1
    headers = above[start - 1] if start else []
    body = [row for row in rows[start:] if list(map(fold_key, row[1])) != headers]
    column = _url_column(headers, [cells for _, cells in body])
    label = next((i for i, h in enumerate(headers) if h in _LABEL_HEADERS and i != column), None)
    for number, cells in body:
        cell, place = _at(cells, column), f"row {number:,} of {name}"
        if cells[0].startswith("#") and column == 0:
            continue
        urls = [cell] if looks_like_url(cell) and " " not in cell else urls_in(cell)
        for url in urls or [cell or ", ".join(filter(None, cells))]:
            yield Entry(url, place, _at(cells, label) or None)


def _text(cell: Cell) -> str:
    """The address behind a workbook's cell counts before what it shows."""
    link = cell.link if isinstance(cell, Shown) else None
    is_web = link and not link.lower().startswith("mailto:")
    return link.replace(" ", "%20") if link and is_web else clean(as_text(cell))


def _url_column(headers: list[str], rows: list[list[str]]) -> int:
    def merit(column: int) -> tuple[bool, int, int]:
        count = sum(bool(urls_in(_at(cells, column))) for cells in rows[:1000])
        return bool(count) and _at(headers, column) in URL_HEADERS, count, -column

    return max(range(max(map(len, rows), default=1)), key=merit)


def _at(cells: Sequence[str], column: int | None) -> str:
    return cells[column] if column is not None and column < len(cells) else ""
