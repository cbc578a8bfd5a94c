"""What a sheet shows besides its values: number formats, and the addresses behind its cells."""

import re
from dataclasses import dataclass, field, replace

from gleanery.core.text import counted, fold_key
from gleanery.files.reading.link_formulas import LinkFormula, evaluate_link
from gleanery.files.reading.number_formats import apply_format
from gleanery.files.reading.sheet import Cell, Sheet, Shown, as_text, check_size, is_blank

Place = tuple[int, int]
"""Row and column, from 0."""

URL_HEADERS = frozenset(
    "url urls link links href uri address website homepage feed feedurl sourceurl weblink".split()
)
_LINK_HEADERS = (URL_HEADERS | {"email", "mail", "hyperlink"}) - {"address"}
_ADDRESS = re.compile(r"(?:https?://|mailto:|www\.)\S", re.I)
_SCHEME = re.compile(r"^(?:https?://|mailto:)|/$", re.I)


@dataclass
class Appearance:
    formats: dict[Place, str] = field(default_factory=dict)
    links: dict[Place, str] = field(default_factory=dict)
    formulas: dict[Place, LinkFormula] = field(default_factory=dict)
    """Those that call HYPERLINK."""

    def apply(self, grid: list[list[Cell]]) -> tuple[int, list[str]]:
        """Changes the grid. Returns how many formulas with no value it worked out, and warnings."""
        unsaved, unread = self._link_formulas(grid)
        for (row, column), format in self.formats.items():
            if row < len(grid) and column < len(grid[row]):
                grid[row][column] = apply_format(grid[row][column], format)
        for (row, column), address in self.links.items():
            cell = grid[row][column] if row < len(grid) and column < len(grid[row]) else None
            if not is_blank(cell) and _ADDRESS.match(address := address.strip()):
                shown = cell if isinstance(cell, Shown) else Shown(as_text(cell), cell)
                shown.link, grid[row][column] = address, shown
        warning = (
            f"The address of {counted(unread, 'HYPERLINK formula')} could not be worked out, so "
            "only what the cell shows was read. Put the addresses in a column of their own."
        )
        return unsaved, [warning] * bool(unread)

    def _link_formulas(self, grid: list[list[Cell]]) -> tuple[int, int]:
        if not self.formulas:
            return 0, 0
        # A formula with no saved value may lie beyond the cells that have one.
        height = max(len(grid), *(row + 1 for row, _ in self.formulas))
        width = max(len(grid[0]) if grid else 0, *(column + 1 for _, column in self.formulas))
        check_size(height, width)
        grid += [[] for _ in range(height - len(grid))]
        for cells in grid:
            cells += [None] * (width - len(cells))
        unsaved = unread = 0
        for (row, column), formula in self.formulas.items():
            link, saved = evaluate_link(formula, grid), grid[row][column]
            if link is None:
                unread += not is_blank(saved)
            elif link.is_whole_formula and saved in (None, 0):  # as programs write it
                unsaved += saved is None
                grid[row][column], self.links[row, column] = (
                    link.label or link.address,
                    link.address,
                )
            elif link.is_whole_formula or link.label in (None, as_text(saved)):
                self.links[row, column] = link.address
        return unsaved, unread


def with_addresses(sheet: Sheet) -> Sheet:
    """The table with the addresses behind its cells as values.

    In a column that is headed as one of links they replace the text. Any other column keeps its
    text, and gets a column of addresses after the last.
    """
    headers = list(sheet.headers)
    for place, name in enumerate(sheet.columns):
        addresses = [_hidden_address(row[place]) for row in sheet.rows]
        if not any(addresses):
            continue
        is_of_links = fold_key(name) in _LINK_HEADERS
        headers += [f"{name} link"] * (not is_of_links)
        for row, address in zip(sheet.rows, addresses, strict=True):
            if is_of_links:
                row[place] = address or row[place]
            else:
                row.append(address)
    return replace(sheet, headers=headers)


def _hidden_address(cell: Cell) -> str | None:
    """None where the cell shows its own address, as one does that was typed as an address."""
    if not isinstance(cell, Shown) or not cell.link:
        return None
    link = re.sub(r"(?i)^mailto:([^?]*).*", r"\1", cell.link)
    return None if _SCHEME.sub("", link) == _SCHEME.sub("", cell.strip()) else link
