"""Writes rows that were read from a file, changing their cells as little as a format allows."""

import csv
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, time
from pathlib import Path
from typing import Any, TextIO

from gleanery.files.exporters.formats import (
    FORMATS,
    resolve_format,
    write_atomically,
    write_file,
    write_stream,
)
from gleanery.files.exporters.table import ExportColumn, ExportTable
from gleanery.files.readers.sheet import Cell, Sheet, as_text, stored_value

# Not `-5`, `+44 20 7946` or `@name`: they run nothing, and an apostrophe would spoil them.
_FORMULA = re.compile(r"\s*(?:=|[-+@].*(?:[|!]|[^\W\d][\d.]{0,4}\s{0,9}\())", re.S)
_FORMULA_AFTER_SEPARATOR = re.compile(r"[,;\t]\s*[-=+@]")
_LONGEST_FORMULA = 8_200


def resolve_rewrite_format(path: Path | None, format: str | None) -> str:
    """As `resolve_format`, but `tsv` is known too, and standard output defaults to CSV."""
    name = (format or (path.suffix[1:] if path else "csv")).lower()
    if name == "tsv":
        resolve_format(path, "csv")
        return name
    return resolve_format(path, format or (None if path else name), (*FORMATS, "tsv"))


@dataclass(frozen=True)
class Rewriter:
    sheet: Sheet
    format: str

    def to_file(self, path: Path) -> list[str]:
        """Returns warnings about what would not fit."""
        if self.format not in ("csv", "tsv"):
            write_file(table := self._table(), path, self.format)
            return table.warnings
        # Without a BOM, the spreadsheet that saved another encoding would misread UTF-8.
        encoding = "utf-8" if self.sheet.encoding in (None, "utf-8") else "utf-8-sig"

        def write(draft: Path) -> None:
            with draft.open("w", encoding=encoding, newline="") as file:
                self._write_separated(file)

        write_atomically(path, write)
        return []

    def to_stream(self, stream: TextIO) -> None:
        if self.format in ("csv", "tsv"):
            self._write_separated(stream)
        else:
            write_stream(self._table(), stream, self.format)

    def _write_separated(self, file: TextIO) -> None:
        separator = ";" if self.sheet.separator == ";" else ","
        if self.format == "tsv":
            separator = "\t"
        writer = csv.writer(file, delimiter=separator)
        quoting_writer = csv.writer(file, delimiter=separator, quoting=csv.QUOTE_ALL)
        rows: list[Sequence[Cell]] = [self.sheet.headers, *self.sheet.rows]
        for row in rows:
            texts = [_escape_formula(as_text(cell)) for cell in row]
            needs_quotes = any(map(_FORMULA_AFTER_SEPARATOR.search, texts))
            (quoting_writer if needs_quotes else writer).writerow(texts)

    def _table(self) -> ExportTable:
        names, rows, objects = self.sheet.columns, self.sheet.rows, self.sheet.objects
        if self.sheet.name is not None:  # a workbook
            rows = [[*map(stored_value, row)] for row in rows]
        is_json = self.format in ("json", "jsonl")
        kinds = [_column_type([row[index] for row in rows]) for index in range(len(names))]
        columns = [ExportColumn(name, kind) for name, kind in zip(names, kinds, strict=True)]

        def value(cell: Cell, kind: str) -> Any:
            if isinstance(cell, date | time):
                return cell.isoformat()
            is_kept = is_json or kind == "number" or (self.format == "xlsx" and _is_number(cell))
            return cell if is_kept or cell is None else as_text(cell)

        if is_json and objects is not None:
            return ExportTable(columns, lambda: iter(objects))
        return ExportTable(
            columns, lambda: (dict(zip(names, map(value, r, kinds), strict=True)) for r in rows)
        )


def _escape_formula(text: str) -> str:
    if text[:1].isalnum():
        return text
    start = unicodedata.normalize("NFKC", text.lstrip()[:_LONGEST_FORMULA])
    return f"'{text}" if _FORMULA.match(start) else text


def _is_number(cell: Cell) -> bool:
    return type(cell) is float or (type(cell) is int and abs(cell) < 2**53)


def _column_type(cells: Sequence[Cell]) -> str:
    held = [cell for cell in cells if cell is not None]
    if held and all(map(_is_number, held)):
        return "number"
    return "date" if held and all(isinstance(cell, date) for cell in held) else "string"
