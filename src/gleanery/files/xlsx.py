"""Excel workbooks. Text is written as text, so none of it can be a formula."""

from datetime import datetime
from pathlib import Path
from typing import Any

import xlsxwriter

from gleanery.core.text import counted
from gleanery.files.table import Column, Table, as_date, list_as_text

MAX_ROWS = 1_048_575
MAX_CELL_LENGTH = 32_767
_MAX_EXACT = 10**15
_WIDTHS = {"number": 12, "currency": 10, "date": 18}


def write_xlsx(table: Table, path: Path) -> None:
    try:
        with xlsxwriter.Workbook(path, {"constant_memory": True, "use_zip64": True}) as workbook:
            writer = _Writer(workbook, table)
            for row in table.rows():
                writer.add(row)
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from error
    if writer.cut:
        table.warnings.append(
            f"{counted(writer.cut, 'cell')} had to be cut to Excel's {MAX_CELL_LENGTH:,} "
            "characters. The other formats hold them whole."
        )


class _Writer:
    def __init__(self, workbook: Any, table: Table) -> None:
        self._workbook = workbook
        self._columns = table.columns
        self._bold = workbook.add_format({"bold": True})
        self._day = workbook.add_format({"num_format": "yyyy-mm-dd"})
        self._moment = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm"})
        self.cut = 0
        self._start_sheet()

    def add(self, row: dict[str, Any]) -> None:
        if self._line == MAX_ROWS:
            self._start_sheet()
        self._line += 1
        for place, column in enumerate(self._columns):
            if row[column.name] is not None:
                self._write(place, column, row[column.name])

    def _start_sheet(self) -> None:
        self._sheet, self._line = self._workbook.add_worksheet(), 0
        self._sheet.freeze_panes(1, 0)
        for place, column in enumerate(self._columns):
            self._sheet.set_column(place, place, _WIDTHS.get(column.type, 32))
            self._write_text(place, column.name, self._bold)

    def _write(self, place: int, column: Column, value: Any) -> None:
        day = as_date(value) if column.type == "date" and isinstance(value, str) else None
        # Excel has no time zones and no dates before 1900, so those stay ISO 8601 text.
        if day and day.year > 1900 and not getattr(day, "tzinfo", None):
            look = self._moment if isinstance(day, datetime) else self._day
            self._sheet.write_datetime(self._line, place, day, look)
        elif isinstance(value, int | float) and abs(value) < _MAX_EXACT:
            self._sheet.write_number(self._line, place, value)
        else:
            self._write_text(place, list_as_text(value) if isinstance(value, list) else str(value))

    def _write_text(self, place: int, text: str, look: Any = None) -> None:
        self.cut += len(text) > MAX_CELL_LENGTH
        text = text[:MAX_CELL_LENGTH]
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter takes such a string for its own markup, and would not escape it.
            self._sheet.write_rich_string(self._line, place, text[0], text[1], text[2:])
        else:
            self._sheet.write_string(self._line, place, text, look)
