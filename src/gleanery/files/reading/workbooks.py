"""XLSX, XLS and ODS. A formula gives the value that was saved with it."""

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
from gleanery.files.reading.appearance import Appearance
from gleanery.files.reading.layout import laid_out
from gleanery.files.reading.ods_appearance import read_ods_appearance
from gleanery.files.reading.packages import inspect_package
from gleanery.files.reading.sheet import (
    Cell,
    ReadOptions,
    Sheet,
    UnreadableError,
    check_size,
    listed,
)
from gleanery.files.reading.xls_appearance import read_xls_appearance
from gleanery.files.reading.xlsx_appearance import read_xlsx_appearance

_MAX_EXACT = 2**53


def read_workbook(raw: bytes, options: ReadOptions) -> Sheet:
    """Cells come as they show. One with an address behind it is `Shown`, and has a `link`."""
    lost = inspect_package(raw) if raw.startswith(b"PK") else 0
    warnings: list[str] = []
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(raw)) as workbook:
            chosen = _chosen(workbook, options.sheet, warnings)
            grid = _grid(chosen)
            worked_out, unread = _appearance(raw, chosen.name, grid).apply(grid)
            _fill_merged_cells(chosen, grid)
            sheet = laid_out(grid, options)
            sheet.name, sheet.sheet_names = chosen.name, workbook.sheet_names
    except PasswordError as error:
        raise UnreadableError("it has a password. Save a copy without one.") from error
    except CalamineError as error:
        raise UnreadableError(
            f"it is damaged, has a password, or is not a workbook ({error})."
        ) from error
    if lost > worked_out:
        sheet.warnings.append(
            f"The workbook has {counted(lost - worked_out, 'cell')} with an error such as #N/A, or "
            "with a formula that was never worked out. Such cells are read as empty."
        )
    sheet.warnings += warnings + unread
    return sheet


def _appearance(raw: bytes, sheet: str, grid: list[list[Cell]]) -> Appearance:
    size = len(grid), max(map(len, grid), default=0)
    if not raw.startswith(b"PK"):
        return read_xls_appearance(raw, sheet, size)
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as package:
            is_ods = "content.xml" in package.namelist()
            return (read_ods_appearance if is_ods else read_xlsx_appearance)(package, sheet, size)
    except (ExpatError, ParseError, LookupError, ValueError) as error:
        raise UnreadableError(f"the workbook is damaged ({error}).") from error


def _chosen(workbook: CalamineWorkbook, wanted: str | None, warnings: list[str]) -> CalamineSheet:
    sheets = [s for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted is None:
        shown = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        return _only_table(workbook, shown, warnings)
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    by_name = by_number | {fold_key(name): name for name in names}
    name = wanted if wanted in names else by_name.get(fold_key(wanted))
    if name is None:
        raise UnreadableError(f"it has no sheet {wanted!r}. There are: {listed(names)}.")
    return workbook.get_sheet_by_name(name)


def _only_table(workbook: CalamineWorkbook, names: list[str], warnings: list[str]) -> CalamineSheet:
    """Beside a table, a sheet of one column or one row is taken for notes."""
    if len(names) == 1:
        return workbook.get_sheet_by_name(names[0])
    sizes = {s.name: min(s.height, s.width) for s in map(workbook.get_sheet_by_name, names)}
    filled = [name for name in names if sizes[name]]
    tables = [name for name in filled if sizes[name] > 1] or filled
    if len(tables) > 1:
        raise UnreadableError(
            Notice("it has several sheets.", "several_sheets", sheets=listed(filled))
        )
    if not tables:
        raise UnreadableError("it is empty.")
    if others := [name for name in filled if name not in tables]:
        warnings.append(
            Notice(f"Read the sheet {listed(tables)}, not {listed(others)}.", "sheet_guessed")
        )
    return workbook.get_sheet_by_name(tables[0])


def _grid(sheet: CalamineSheet) -> list[list[Cell]]:
    last_row, last_column = sheet.end or (0, 0)
    check_size(last_row + 1, last_column + 1)
    return [[_cell(value) for value in row] for row in sheet.to_python(skip_empty_area=False)]


def _fill_merged_cells(sheet: CalamineSheet, grid: list[list[Cell]]) -> None:
    """A cell that is merged down several rows speaks for each of them."""
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = grid[top][left]


def _cell(value: Any) -> Cell:
    if isinstance(value, float):
        if value.is_integer() and abs(value) < _MAX_EXACT:
            return int(value)
        return float(f"{value:.15g}")  # as the spreadsheet shows 0.1 + 0.2
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return None if value == "" else value
