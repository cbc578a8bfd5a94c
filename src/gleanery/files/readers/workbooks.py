"""Reads XLSX, XLS and ODS. A formula gives the value that was saved with it."""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from gleanery.core.limits import MAX_SHEET_CELLS, MAX_UNPACKED_MEGABYTES
from gleanery.core.notices import Notice
from gleanery.core.text import counted, fold_key
from gleanery.files.readers.hyperlink_formulas import column_index
from gleanery.files.readers.layout import find_table
from gleanery.files.readers.sheet import (
    Cell,
    ReadOptions,
    Sheet,
    UnreadableError,
    check_size,
    list_names,
)
from gleanery.files.readers.workbook_formatting import (
    SheetFormatting,
    read_chunks,
    read_ods_formatting,
    read_xls_formatting,
    read_xlsx_formatting,
)

_MAX_EXACT = 2**53
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)
_FILLED_CELL = re.compile(rb"<(?:\w+:)?c [^<>]*?\br=[\"']([A-Z]{1,7})(\d{1,10})[\"'][^<>/]*>")
_SHARED_TEXT = re.compile(rb"t=[\"']s[\"'][^<>]{0,99}>\s*<(?:\w+:)?v>(\d{1,10})<")
_TEXT_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si ?/>")
_NO_RESULT = re.compile(rb'</f>(?:<v ?/>|<v></v>)?</c>| t="e"')
_EMPTY_TEXT_RESULT = re.compile(rb't="str"[^<>]{0,99}><f[^<>]*>[^<]*</f>(?:<v ?/>|<v></v>)</c>')
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(?=[\s/>])([^<>]*)>")
_ODS_REPEAT = re.compile(rb"number-(?:rows|columns)-repeated=[\"'](\d{1,18})")


def read_workbook(raw: bytes, options: ReadOptions) -> Sheet:
    """Cells are read as they are displayed. One with a link is a `FormattedCell`."""
    without_value = 0
    if raw.startswith(b"PK"):
        with _open_package(raw) as package:
            without_value = _PackageMeasure(package).without_value
    warnings: list[str] = []
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(raw)) as workbook:
            chosen = _choose_sheet(workbook, options.sheet, warnings)
            grid = _read_grid(chosen)
            formatting = _read_formatting(raw, chosen.name, grid)
            formatting.apply()
            _fill_merged_cells(chosen, grid)
            sheet = find_table(grid, options)
            sheet.name, sheet.sheet_names = chosen.name, workbook.sheet_names
    except PasswordError as error:
        raise UnreadableError("it has a password. Save a copy without one.") from error
    except CalamineError as error:
        problem = f"it is damaged, has a password, or is not a workbook ({error})."
        raise UnreadableError(problem) from error
    if (empty := without_value - formatting.unsaved) > 0:
        sheet.warnings.append(
            f"The workbook has {counted(empty, 'cell')} with an error such as #N/A, or "
            "with a formula that was never worked out. Such cells are read as empty."
        )
    if formatting.unknown:
        warnings.append(
            f"The address of {counted(formatting.unknown, 'HYPERLINK formula')} could not be "
            "worked out, so only what the cell shows was read. Put the addresses in a column of "
            "their own."
        )
    sheet.warnings += warnings
    return sheet


@contextmanager
def _open_package(raw: bytes) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as package:
            yield package
    except UnreadableError:
        raise
    except (*_ZIP_ERRORS, ExpatError, ParseError, LookupError, ValueError) as error:
        raise UnreadableError(f"the workbook is damaged ({error}).") from error


def _read_formatting(raw: bytes, sheet: str, grid: list[list[Cell]]) -> SheetFormatting:
    found = SheetFormatting(grid)
    if raw.startswith(b"PK"):
        with _open_package(raw) as package:
            is_ods = "content.xml" in package.namelist()
            (read_ods_formatting if is_ods else read_xlsx_formatting)(package, sheet, found)
    else:
        read_xls_formatting(raw, sheet, found)
    return found


def _choose_sheet(
    workbook: CalamineWorkbook, wanted: str | None, warnings: list[str]
) -> CalamineSheet:
    sheets = [s for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted is None:
        shown = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        return _find_only_table(workbook, shown, warnings)
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    by_name = by_number | {fold_key(name): name for name in names}
    name = wanted if wanted in names else by_name.get(fold_key(wanted))
    if name is None:
        raise UnreadableError(f"it has no sheet {wanted!r}. There are: {list_names(names)}.")
    return workbook.get_sheet_by_name(name)


def _find_only_table(
    workbook: CalamineWorkbook, names: list[str], warnings: list[str]
) -> CalamineSheet:
    """Beside a table, a sheet of one column or one row is taken for notes."""
    if len(names) == 1:
        return workbook.get_sheet_by_name(names[0])
    sizes = {s.name: min(s.height, s.width) for s in map(workbook.get_sheet_by_name, names)}
    filled = [name for name in names if sizes[name]]
    tables = [name for name in filled if sizes[name] > 1] or filled
    if len(tables) > 1:
        listed = list_names(filled)
        raise UnreadableError(Notice("it has several sheets.", "several_sheets", sheets=listed))
    if not tables:
        raise UnreadableError("it is empty.")
    if others := [name for name in filled if name not in tables]:
        message = f"Read the sheet {list_names(tables)}, not {list_names(others)}."
        warnings.append(Notice(message, "sheet_guessed"))
    return workbook.get_sheet_by_name(tables[0])


def _read_grid(sheet: CalamineSheet) -> list[list[Cell]]:
    last_row, last_column = sheet.end or (0, 0)
    check_size(last_row + 1, last_column + 1)
    return [[_to_cell(value) for value in row] for row in sheet.to_python(skip_empty_area=False)]


def _fill_merged_cells(sheet: CalamineSheet, grid: list[list[Cell]]) -> None:
    """Copy the value of a cell that is merged over several rows into each of them."""
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = grid[top][left]


def _to_cell(value: Any) -> Cell:
    if isinstance(value, float):
        if value.is_integer() and abs(value) < _MAX_EXACT:
            return int(value)
        return float(f"{value:.15g}")  # as the spreadsheet shows 0.1 + 0.2
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        sign = "-" if value.days < 0 else ""
        return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return None if value == "" else value


class _PackageMeasure:
    """Refuses a zipped workbook that is too large, before it is opened, since that has no limits.

    A sheet is held as a full rectangle, with a copy of its text in each cell, so a small file can
    ask for any amount of memory.
    """

    def __init__(self, package: zipfile.ZipFile) -> None:
        if not {"xl/workbook.xml", "content.xml"}.intersection(package.namelist()):
            raise UnreadableError("it is an archive or a document, not an XLSX or ODS file.")
        self.without_value = 0
        """How many cells have an error, or a formula with no saved value."""
        self._unpacked = 0
        self._text_uses: Counter[bytes] = Counter()
        self._add(sum(part.file_size for part in package.infolist()))
        lengths: list[int] = []
        for part in package.infolist():  # reading to the end also verifies the declared size
            chunks = read_chunks(package, part)
            if part.filename == "content.xml":
                self._measure_ods(chunks)
            elif part.filename.lower().endswith("sharedstrings.xml"):
                lengths = _text_lengths(chunks)
            else:
                self._measure_sheet(chunks)
        uses = ((int(index), count) for index, count in self._text_uses.items())
        self._add(sum(lengths[i] * (count - 1) for i, count in uses if i < len(lengths)))

    def _add(self, size: int) -> None:
        self._unpacked += size
        if self._unpacked > MAX_UNPACKED_MEGABYTES << 20:
            problem = f"it unpacks to more than the limit of {MAX_UNPACKED_MEGABYTES:,} MB."
            raise UnreadableError(problem)

    def _measure_sheet(self, chunks: Iterator[bytes]) -> None:
        rows = columns = 0
        for chunk in chunks:
            if cells := _FILLED_CELL.findall(chunk):
                letters = {name for name, _ in cells}
                rows = max(rows, *map(int, {row for _, row in cells}))
                columns = max(columns, *(column_index(name.decode()) + 1 for name in letters))
                _check_extent(rows, columns)
                self.without_value += len(_NO_RESULT.findall(chunk))
                self.without_value -= len(_EMPTY_TEXT_RESULT.findall(chunk))
            self._text_uses.update(_SHARED_TEXT.findall(chunk))

    def _measure_ods(self, chunks: Iterator[bytes]) -> None:
        row = column = widest = height = 0
        for chunk in chunks:
            parts = _ODS_TAG.split(chunk)
            for tag, attributes, inner in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
                repeat = _ODS_REPEAT.search(attributes)
                times = int(repeat[1]) if repeat else 1
                if tag == b"table":
                    row = widest = 0
                elif tag == b"table-row":
                    row, column, height = row + times, 0, times
                else:
                    column += times
                    if b"value-type" in attributes:
                        widest = max(widest, column)
                        _check_extent(row, widest)
                        self._add((len(attributes) + len(inner)) * (times * height - 1))
                        if b'value-type="error"' in attributes:
                            self.without_value += 1


def _text_lengths(chunks: Iterator[bytes]) -> list[int]:
    lengths = [0]
    for chunk in chunks:
        first, *others = map(len, _TEXT_END.split(chunk))
        lengths[-1] += first
        lengths += others
        _check_extent(len(lengths), 1)
    return lengths


def _check_extent(rows: int, columns: int) -> None:
    if rows * columns > MAX_SHEET_CELLS:
        raise UnreadableError(
            f"a sheet reaches to row {rows:,} and column {columns:,}, which is more than the "
            f"limit of {MAX_SHEET_CELLS:,} cells. Look for a stray cell far from the table."
        )
