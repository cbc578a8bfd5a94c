"""Writes Excel workbooks. Text is written as text, so none of it can be a formula."""

from datetime import datetime
from pathlib import Path
from typing import Any

import xlsxwriter

from gleanery.core.text import counted
from gleanery.files.exporters.table import ExportColumn, ExportTable, parse_iso_date
from gleanery.files.readers.sheet import as_text

MAX_ROWS = 1_048_575
MAX_CELL_LENGTH = 32_767
_MAX_EXACT = 10**15
_WIDTHS = {"number": 12, "currency": 10, "date": 18}


def write_xlsx(table: ExportTable, path: Path) -> None:
    try:
        with xlsxwriter.Workbook(path, {"constant_memory": True, "use_zip64": True}) as workbook:
            writer = _SheetWriter(workbook, table)
            for row in table.rows():
                writer.add(row)
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from error
    if writer.truncated:
        table.warnings.append(
            f"{counted(writer.truncated, 'cell')} had to be cut to Excel's {MAX_CELL_LENGTH:,} "
            "characters. The other formats hold them whole."
        )


class _SheetWriter:
    def __init__(self, workbook: Any, table: ExportTable) -> None:
        self._workbook = workbook
        self._columns = table.columns
        self._bold = workbook.add_format({"bold": True})
        self._day = workbook.add_format({"num_format": "yyyy-mm-dd"})
        self._moment = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm"})
        self.truncated = 0
        self._start_sheet()

    def add(self, row: dict[str, Any]) -> None:
        if self._line == MAX_ROWS:
            self._start_sheet()
        self._line += 1
        for index, column in enumerate(self._columns):
            if row[column.name] is not None:
                self._write(index, column, row[column.name])

    def _start_sheet(self) -> None:
        self._sheet, self._line = self._workbook.add_worksheet(), 0
        self._sheet.freeze_panes(1, 0)
        for index, column in enumerate(self._columns):
            self._sheet.set_column(index, index, _WIDTHS.get(column.type, 32))
            self._write_text(index, column.name, self._bold)

    def _write(self, index: int, column: ExportColumn, value: Any) -> None:
        day = parse_iso_date(value) if column.type == "date" and isinstance(value, str) else None
        # Excel has no time zones and no dates before 1900, so those stay ISO 8601 text.
        if day and day.year > 1900 and not getattr(day, "tzinfo", None):
            style = self._moment if isinstance(day, datetime) else self._day
            self._sheet.write_datetime(self._line, index, day, style)
        elif isinstance(value, int | float) and abs(value) < _MAX_EXACT:
            self._sheet.write_number(self._line, index, value)
        else:
            self._write_text(index, as_text(value) if isinstance(value, list) else str(value))

    def _write_text(self, index: int, text: str, style: Any = None) -> None:
        if len(text) > MAX_CELL_LENGTH:
            self.truncated += 1
            text = text[:MAX_CELL_LENGTH]
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter takes such a string for its own markup, and would not escape it.
            self._sheet.write_rich_string(self._line, index, text[0], text[1], text[2:])
        else:
            self._sheet.write_string(self._line, index, text, style)
