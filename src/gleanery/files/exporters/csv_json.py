"""Writes CSV, JSON and JSON Lines."""

import csv
import json
import unicodedata
from typing import Any, TextIO

from gleanery.files.exporters.table import ExportTable
from gleanery.files.readers.sheet import as_text


def write_csv(table: ExportTable, file: TextIO) -> None:
    # Quoting all text keeps it in its cell where a spreadsheet splits at semicolons or tabs.
    writer = csv.writer(file)
    quoting_writer = csv.writer(file, quoting=csv.QUOTE_ALL)

    def write(values: list[Any]) -> None:
        cells = [_to_csv_cell(value) for value in values]
        splittable = any(";" in cell or "\t" in cell for cell in cells if isinstance(cell, str))
        (quoting_writer if splittable else writer).writerow(cells)

    write([column.name for column in table.columns])
    for row in table.rows():
        write(list(row.values()))


def write_json(table: ExportTable, file: TextIO) -> None:
    opening = "["
    for row in table.rows():
        file.write(f"{opening}\n  {json.dumps(row, ensure_ascii=False)}")
        opening = ","
    file.write("[]\n" if opening == "[" else "\n]\n")


def write_json_lines(table: ExportTable, file: TextIO) -> None:
    for row in table.rows():
        file.write(json.dumps(row, ensure_ascii=False) + "\n")


def _to_csv_cell(value: Any) -> Any:
    """The value, with an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(value, list):
        return as_text(value)  # as JSON, so that the values can be told apart again
    if not isinstance(value, str):
        return value
    first = unicodedata.normalize("NFKC", value.lstrip()[:1])
    return f"'{value}" if first in ("=", "+", "-", "@") or value[:1] in ("\t", "\r") else value
