"""Reads and applies a sheet's number formats and links, which calamine does not give.

There is a reader for each of XLSX, XLS and ODS. Each fills a `SheetFormatting`.
"""

import io
import posixpath
import re
import struct
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from xml.etree.ElementTree import Element, fromstring, iterparse
from xml.parsers import expat

from gleanery.core.text import fold_key
from gleanery.files.readers.hyperlink_formulas import (
    HYPERLINK_CALL,
    LinkFormula,
    column_index,
    evaluate_link,
)
from gleanery.files.readers.number_formats import apply_format, changes_cells
from gleanery.files.readers.sheet import (
    Cell,
    FormattedCell,
    Sheet,
    UnreadableError,
    as_text,
    check_size,
    is_blank,
)

Position = tuple[int, int]
"""Row and column, from 0."""
URL_HEADERS = frozenset(
    "url urls link links href uri address website homepage feed feedurl sourceurl weblink".split()
)

_LINK_HEADERS = (URL_HEADERS | {"email", "mail", "hyperlink"}) - {"address"}
_ADDRESS = re.compile(r"(?:https?://|mailto:|www\.)\S", re.I)
_SCHEME = re.compile(r"^(?:https?://|mailto:)|/$", re.I)

# The formats of ECMA-376 that change a cell's text. A file names them by number alone.
_XLSX_BUILT_IN_FORMATS = {
    **dict.fromkeys(("2", "4", "7", "8", "39", "40", "43", "44"), "0.00"),
    "9": "0%",
    "10": "0.00%",
    "17": "mmm-yy",
}
_REFERENCE = re.compile(r"\$?([A-Za-z]{1,3})\$?(\d{1,7})")
_WORKBOOK = "xl/workbook.xml"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_HREF = "{http://www.w3.org/1999/xlink}href"
_QUANTITY = re.compile(r"[1-9]\d{0,2}(?:[,.'\s]\d{3})*(?:\s?[^\d\s]+)?")
_CHUNK = 4 << 20


class SheetFormatting:
    def __init__(self, grid: list[list[Cell]]) -> None:
        self._grid = grid
        self.height, self.width = len(grid), max(map(len, grid), default=0)
        """How far the cells with values reach. Formats and links beyond that do not matter."""
        self.formats: dict[Position, str] = {}
        self.links: dict[Position, str] = {}
        self.formulas: dict[Position, LinkFormula] = {}
        """Those that call HYPERLINK."""
        self.unsaved = self.unknown = 0
        """How many of them had no saved value but were evaluated, and how many could not be."""

    def positions(self, first: Position, last: Position) -> list[Position]:
        """The cells of a range, as far as the values reach."""
        rows = range(first[0], min(last[0] + 1, self.height))
        return list(product(rows, range(first[1], min(last[1] + 1, self.width))))

    def apply(self) -> None:
        """Change the cells of the grid."""
        grid = self._grid
        if self.formulas:
            self._evaluate_formulas()
        for (row, column), format in self.formats.items():
            grid[row][column] = apply_format(grid[row][column], format)
        for (row, column), address in self.links.items():
            cell = grid[row][column]
            if not is_blank(cell) and _ADDRESS.match(address.strip()):
                if not isinstance(cell, FormattedCell):
                    cell = grid[row][column] = FormattedCell(as_text(cell), cell)
                cell.link = address.strip()

    def _evaluate_formulas(self) -> None:
        # A formula with no saved value may lie beyond the cells that have one.
        height = max(self.height, *(row + 1 for row, _ in self.formulas))
        width = max(self.width, *(column + 1 for _, column in self.formulas))
        check_size(height, width)
        grid = self._grid
        grid += [[] for _ in range(height - len(grid))]
        for cells in grid:
            cells += [None] * (width - len(cells))
        for (row, column), formula in self.formulas.items():
            link, saved = evaluate_link(formula, grid), grid[row][column]
            if link is None:
                if not is_blank(saved):
                    self.unknown += 1
            elif link.is_whole_formula and saved in (None, 0):  # some libraries save 0
                if saved is None:
                    self.unsaved += 1
                grid[row][column] = link.label or link.address
                self.links[row, column] = link.address
            elif link.is_whole_formula or link.label in (None, as_text(saved)):
                self.links[row, column] = link.address


def expose_links(sheet: Sheet) -> Sheet:
    """The table with the links behind its cells as values.

    In a column with a header such as `URL` they replace the text. Any other column keeps its text,
    and gets a column of links after the last.
    """
    headers = list(sheet.headers)
    for position, name in enumerate(sheet.columns):
        addresses = [_hidden_link(row[position]) for row in sheet.rows]
        if not any(addresses):
            continue
        is_link_column = fold_key(name) in _LINK_HEADERS
        if not is_link_column:
            headers.append(f"{name} link")
        for row, address in zip(sheet.rows, addresses, strict=True):
            if is_link_column:
                row[position] = address or row[position]
            else:
                row.append(address)
    return replace(sheet, headers=headers)


def _hidden_link(cell: Cell) -> str | None:
    """The cell's link, unless its text already shows it."""
    if not isinstance(cell, FormattedCell) or not cell.link:
        return None
    link = re.sub(r"(?i)^mailto:([^?]*).*", r"\1", cell.link)
    return None if _SCHEME.sub("", link) == _SCHEME.sub("", cell.strip()) else link


def read_chunks(package: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[bytes]:
    """A part's bytes, cut before a row where there is one, so that no cell is cut in two."""
    rest = b""
    with package.open(part) as file:
        while chunk := file.read(_CHUNK):
            cut = max(chunk.rfind(b"<row"), chunk.rfind(b"<table:table-row"), chunk.rfind(b"<si>"))
            cut = len(chunk) if cut < 0 else cut
            yield rest + chunk[:cut]
            rest = chunk[cut:]
    yield rest


def read_xlsx_formatting(package: zipfile.ZipFile, sheet: str, found: SheetFormatting) -> None:
    parts = {name.lower(): name for name in package.namelist()}

    def elements(path: str, tag: str) -> Iterator[Element]:
        if path.lower() in parts:
            yield from fromstring(package.read(parts[path.lower()])).iterfind(f".//{{*}}{tag}")

    def targets(path: str) -> dict[str | None, str]:
        folder, name = posixpath.split(path)
        relations = elements(f"{folder}/_rels/{name}.rels", "Relationship")
        return {one.get("Id"): one.get("Target", "") for one in relations}

    sheets = elements(_WORKBOOK, "sheet")
    ids = {one.get("name"): _strip_namespaces(one.attrib).get("id") for one in sheets}
    target = targets(_WORKBOOK).get(ids.get(sheet), "")
    path = posixpath.normpath(posixpath.join("xl", target)).lstrip("/")
    path = path if path.lower() in parts else target
    codes = dict(_XLSX_BUILT_IN_FORMATS)
    for custom in elements("xl/styles.xml", "numFmts/{*}numFmt"):
        codes[custom.get("numFmtId", "")] = custom.get("formatCode", "")
    styles = (one.get("numFmtId", "") for one in elements("xl/styles.xml", "cellXfs/{*}xf"))
    formats = {str(n): codes[id] for n, id in enumerate(styles) if changes_cells(codes.get(id, ""))}
    part = package.getinfo(parts[path.lower()])
    if formats or any(b"hyperlink" in chunk.lower() for chunk in read_chunks(package, part)):
        with package.open(part) as file:
            _XlsxSheetReader(formats, targets(path), found).parser.ParseFile(file)


def _strip_namespaces(attributes: dict[str, str]) -> dict[str, str]:
    return {re.split("[:}]", name)[-1]: value for name, value in attributes.items()}


def _parse_reference(reference: str) -> Position | None:
    found = _REFERENCE.fullmatch(reference)
    return (int(found[2]) - 1, column_index(found[1])) if found and int(found[2]) else None


class _XlsxSheetReader:
    def __init__(
        self, formats: dict[str, str], targets: dict[str | None, str], found: SheetFormatting
    ) -> None:
        self._formats, self._targets, self._found = formats, targets, found
        self._row = self._column = -1
        self._shared: dict[str, tuple[str, Position]] = {}
        self._link_budget = (
            2 * found.height * found.width
        )  # links' ranges may overlap without limit
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._start

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        if tag == "c":
            position = _parse_reference(attributes.get("r", ""))
            self._row, self._column = position or (self._row, self._column + 1)
            format = self._formats.get(attributes.get("s", "0"))
            if format and 0 <= self._row < self._found.height and self._column < self._found.width:
                self._found.formats[self._row, self._column] = format
        elif tag == "row":
            number = attributes.get("r", "")
            self._row, self._column = int(number) - 1 if number.isdecimal() else self._row + 1, -1
        elif tag == "f" and min(self._row, self._column) >= 0:
            self._start_formula(attributes.get("si"))
        elif tag == "hyperlink":
            self._add_link(_strip_namespaces(attributes))

    def _start_formula(self, shared_as: str | None) -> None:
        pieces: list[str] = []

        def end(name: str) -> None:
            self.parser.CharacterDataHandler = self.parser.EndElementHandler = None
            text, position = "".join(pieces), (self._row, self._column)
            if HYPERLINK_CALL.search(text):
                self._found.formulas[position] = LinkFormula(text)
                if shared_as:
                    self._shared[shared_as] = text, position
            elif not text and shared_as in self._shared:
                text, (row, column) = self._shared[shared_as]
                formula = LinkFormula(text, self._row - row, self._column - column)
                self._found.formulas[position] = formula

        self.parser.CharacterDataHandler, self.parser.EndElementHandler = pieces.append, end

    def _add_link(self, attributes: dict[str, str]) -> None:
        address = self._targets.get(attributes.get("id"))
        corners = attributes.get("ref", "").split(":")
        first, last = _parse_reference(corners[0]), _parse_reference(corners[-1])
        if not (address and first and last) or self._link_budget < 0:
            return
        if fragment := attributes.get("location"):
            address = f"{address}#{fragment}"
        positions = self._found.positions(first, last)
        self._link_budget -= len(positions)
        self._found.links.update(dict.fromkeys(positions, address))


def read_xls_formatting(raw: bytes, name: str, found: SheetFormatting) -> None:
    import xlrd  # seldom needed

    damage = (xlrd.XLRDError, xlrd.compdoc.CompDocError, struct.error, AssertionError)
    try:
        book = xlrd.open_workbook(
            file_contents=raw,
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,  # as Excel does, and many exporters rely on
            logfile=io.StringIO(),
        )
        sheet = book.sheet_by_name(name)
    except (*damage, LookupError, ValueError) as error:
        raise UnreadableError(f"its formats are damaged ({error}). Save it as XLSX.") from error
    codes = {key: format.format_str or "" for key, format in book.format_map.items()}
    styles = (codes.get(style.format_key, "") for style in book.xf_list)
    formats = {index: code for index, code in enumerate(styles) if changes_cells(code)}
    for row in range(min(sheet.nrows, found.height)):
        for column in range(min(sheet.row_len(row), found.width)):
            if format := formats.get(sheet.cell_xf_index(row, column)):
                found.formats[row, column] = format
    for link in sheet.hyperlink_list:
        if link.type == "url":
            address = link.url_or_path + (f"#{link.textmark}" if link.textmark else "")
            positions = found.positions((link.frowx, link.fcolx), (link.lrowx, link.lcolx))
            found.links.update(dict.fromkeys(positions, address))


def read_ods_formatting(package: zipfile.ZipFile, sheet: str, found: SheetFormatting) -> None:
    row, is_wanted = 0, False
    with package.open("content.xml") as file:
        for event, element in iterparse(file, ("start", "end")):
            if element.tag == f"{_TABLE}table":
                if is_wanted and event == "end":
                    break
                is_wanted = is_wanted or element.get(f"{_TABLE}name") == sheet
            elif element.tag == f"{_TABLE}table-row" and event == "end":
                if is_wanted:
                    first, row = row, row + _count_repeats(element, "rows")
                    _read_ods_row(element, first, row - 1, found)
                element.clear()


def _count_repeats(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}-repeated", 1))


def _read_ods_row(row: Element, top: int, bottom: int, found: SheetFormatting) -> None:
    column = 0
    for cell in row:
        first, column = column, column + _count_repeats(cell, "columns")
        paragraphs = cell.findall("{*}p")  # and not those of a comment
        if not paragraphs:
            continue
        positions = found.positions((top, first), (bottom, column - 1))
        anchors = (anchor for one in paragraphs for anchor in one.iterfind(".//{*}a"))
        if address := next((anchor.get(_HREF) for anchor in anchors), None):
            found.links.update(dict.fromkeys(positions, address))
        if HYPERLINK_CALL.search(formula := cell.get(f"{_TABLE}formula", "")):
            found.formulas.update(dict.fromkeys(positions, LinkFormula(formula)))
        if format := _infer_ods_format(cell, "".join(paragraphs[0].itertext())):
            found.formats.update(dict.fromkeys(positions, format))


def _infer_ods_format(cell: Element, shown: str) -> str | None:
    """ODS saves each cell's displayed text. This is a format that gives it, if it matters."""
    kind, value = cell.get(f"{_OFFICE}value-type"), cell.get(f"{_OFFICE}value", "")
    decimals = re.search(r"\d[.,](\d+)\D*$", shown)
    zeros = f"0.{'0' * len(decimals[1])}" if decimals else "0"
    if kind == "percentage":
        return f"{zeros}%"
    if kind == "date" and re.fullmatch(r"[^\W\d]+\.?[ -]\d{4}|\d\d?[-/.]\d{4}", shown):
        return "mm yyyy"
    if kind not in ("float", "currency"):
        return None
    digits = re.sub(r"\D", "", shown)
    if not (value.isdecimal() and digits.lstrip("0") == value):
        is_fraction = decimals and (len(decimals[1]) != 3 or abs(float(value)) < 1000)
        return zeros if is_fraction and not re.search(r"\dE[-+]", shown) else None
    if kind == "currency" or _QUANTITY.fullmatch(shown):
        return None
    is_code = digits[0] == "0" or re.search(r"\d\D+\d", shown)
    prefix, rest = re.split(r"(?=\d)", shown, maxsplit=1)
    if not is_code:
        return f'"{prefix}"0'
    return "".join("0" if c.isdecimal() else f"\\{c}" for c in prefix + rest)
