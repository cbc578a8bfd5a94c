"""Reads XLSX, XLS and ODS. A formula gives the value that was saved with it."""

import io
import zipfile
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

from gleanery.core.notices import Notice
from gleanery.core.text import counted, fold_key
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
    read_ods_formatting,
    read_xls_formatting,
    read_xlsx_formatting,
)
from gleanery.files.readers.workbook_limits import inspect_package

_MAX_EXACT = 2**53


def read_workbook(raw: bytes, options: ReadOptions) -> Sheet:
    """Cells are read as they are displayed. One with a link is a `FormattedCell`."""
    without_value = inspect_package(raw) if raw.startswith(b"PK") else 0
    warnings: list[str] = []
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(raw)) as workbook:
            chosen = _choose_sheet(workbook, options.sheet, warnings)
            grid = _read_grid(chosen)
            evaluated, link_warnings = _read_formatting(raw, chosen.name, grid).apply(grid)
            _fill_merged_cells(chosen, grid)
            sheet = find_table(grid, options)
            sheet.name, sheet.sheet_names = chosen.name, workbook.sheet_names
    except PasswordError as error:
        raise UnreadableError("it has a password. Save a copy without one.") from error
    except CalamineError as error:
        raise UnreadableError(
            f"it is damaged, has a password, or is not a workbook ({error})."
        ) from error
    if (empty := without_value - evaluated) > 0:
        sheet.warnings.append(
            f"The workbook has {counted(empty, 'cell')} with an error such as #N/A, or "
            "with a formula that was never worked out. Such cells are read as empty."
        )
    sheet.warnings += warnings + link_warnings
    return sheet


def _read_formatting(raw: bytes, sheet: str, grid: list[list[Cell]]) -> SheetFormatting:
    size = len(grid), max(map(len, grid), default=0)
    if not raw.startswith(b"PK"):
        return read_xls_formatting(raw, sheet, size)
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as package:
            is_ods = "content.xml" in package.namelist()
            return (read_ods_formatting if is_ods else read_xlsx_formatting)(package, sheet, size)
    except (ExpatError, ParseError, LookupError, ValueError) as error:
        raise UnreadableError(f"the workbook is damaged ({error}).") from error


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
        raise UnreadableError(
            Notice("it has several sheets.", "several_sheets", sheets=list_names(filled))
        )
    if not tables:
        raise UnreadableError("it is empty.")
    if others := [name for name in filled if name not in tables]:
        warnings.append(
            Notice(
                f"Read the sheet {list_names(tables)}, not {list_names(others)}.", "sheet_guessed"
            )
        )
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
