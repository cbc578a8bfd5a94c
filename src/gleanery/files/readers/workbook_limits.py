"""Measures a zipped workbook before it is opened, since opening it has no limits.

A sheet is held as a full rectangle, with a copy of its text in each cell, so a small file can ask
for any amount of memory.
"""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from gleanery.core.limits import MAX_SHEET_CELLS, MAX_UNPACKED_MEGABYTES
from gleanery.files.readers.hyperlink_formulas import column_index
from gleanery.files.readers.sheet import UnreadableError

_CHUNK = 4 << 20
_FILLED_CELL = re.compile(rb"<(?:\w+:)?c [^<>]*?\br=[\"']([A-Z]{1,7})(\d{1,10})[\"'][^<>/]*>")
_SHARED_TEXT = re.compile(rb"t=[\"']s[\"'][^<>]{0,99}>\s*<(?:\w+:)?v>(\d{1,10})<")
_TEXT_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si ?/>")
_NO_RESULT = re.compile(rb'</f>(?:<v ?/>|<v></v>)?</c>| t="e"')
_EMPTY_TEXT_RESULT = re.compile(rb't="str"[^<>]{0,99}><f[^<>]*>[^<]*</f>(?:<v ?/>|<v></v>)</c>')
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(?=[\s/>])([^<>]*)>")
_ODS_REPEAT = re.compile(rb"number-(?:rows|columns)-repeated=[\"'](\d{1,18})")


@dataclass
class _Measures:
    unpacked: int
    without_value: int = 0
    text_lengths: list[int] = field(default_factory=list)
    text_uses: Counter[bytes] = field(default_factory=Counter)

    def add(self, size: int) -> None:
        self.unpacked += size
        if self.unpacked > MAX_UNPACKED_MEGABYTES << 20:
            raise UnreadableError(
                f"it unpacks to more than the limit of {MAX_UNPACKED_MEGABYTES:,} MB."
            )


def inspect_package(raw: bytes) -> int:
    """Refuses what is too large or no workbook. Returns how many cells lack their value."""
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as package:
            return _measure_package(package).without_value
    except UnreadableError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise UnreadableError(f"the workbook is damaged ({error}).") from error


def _measure_package(package: zipfile.ZipFile) -> _Measures:
    if not {"xl/workbook.xml", "content.xml"}.intersection(package.namelist()):
        raise UnreadableError("it is an archive or a document, not an XLSX or ODS file.")
    measures = _Measures(0)
    measures.add(sum(part.file_size for part in package.infolist()))
    for part in package.infolist():  # reading to the end also verifies the declared size
        chunks = read_chunks(package, part)
        if part.filename == "content.xml":
            _measure_ods(chunks, measures)
        elif part.filename.lower().endswith("sharedstrings.xml"):
            measures.text_lengths = _text_lengths(chunks)
        else:
            _measure_sheet(chunks, measures)
    lengths = measures.text_lengths
    uses = ((int(index), count) for index, count in measures.text_uses.items())
    measures.add(sum(lengths[i] * (count - 1) for i, count in uses if i < len(lengths)))
    return measures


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


def _text_lengths(chunks: Iterator[bytes]) -> list[int]:
    lengths = [0]
    for chunk in chunks:
        first, *others = map(len, _TEXT_END.split(chunk))
        lengths[-1] += first
        lengths += others
        _check_extent(len(lengths), 1)
    return lengths


def _measure_sheet(chunks: Iterator[bytes], measures: _Measures) -> None:
    rows = columns = 0
    for chunk in chunks:
        if cells := _FILLED_CELL.findall(chunk):
            rows = max(rows, *map(int, {row for _, row in cells}))
            columns = max(
                columns, *(column_index(name.decode()) + 1 for name in {c for c, _ in cells})
            )
            _check_extent(rows, columns)
            measures.without_value += len(_NO_RESULT.findall(chunk))
            measures.without_value -= len(_EMPTY_TEXT_RESULT.findall(chunk))
        measures.text_uses.update(_SHARED_TEXT.findall(chunk))


def _measure_ods(chunks: Iterator[bytes], measures: _Measures) -> None:
    row = column = widest = height = 0
    for chunk in chunks:
        pieces = _ODS_TAG.split(chunk)
        for tag, attributes, inner in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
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
                    measures.add((len(attributes) + len(inner)) * (times * height - 1))
                    if b'value-type="error"' in attributes:
                        measures.without_value += 1


def _check_extent(rows: int, columns: int) -> None:
    if rows * columns > MAX_SHEET_CELLS:
        raise UnreadableError(
            f"a sheet reaches to row {rows:,} and column {columns:,}, which is more than the "
            f"limit of {MAX_SHEET_CELLS:,} cells. Look for a stray cell far from the table."
        )
