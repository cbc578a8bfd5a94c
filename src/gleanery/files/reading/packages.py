"""Looks into a zipped workbook before it is opened, since opening it has no limits."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator

from gleanery.core.limits import MAX_SHEET_CELLS, MAX_UNPACKED_MEGABYTES
from gleanery.core.text import counted
from gleanery.files.reading.sheet import UnreadableError

_CHUNK = 4 << 20
_FILLED_CELL = re.compile(rb"<(?:\w+:)?c [^<>]*?\br=[\"']([A-Z]{1,7})(\d{1,10})[\"'][^<>/]*>")
_NO_RESULT = re.compile(rb'</f>(?:<v ?/>|<v></v>)?</c>| t="e"')
_EMPTY_TEXT_RESULT = re.compile(rb't="str"[^<>]*><f[^<>]*>[^<]*</f>(?:<v ?/>|<v></v>)</c>')


def inspect_package(raw: bytes) -> list[str]:
    """Refuses what is too large or no workbook, and returns warnings."""
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as package:
            if not {"xl/workbook.xml", "content.xml"}.intersection(package.namelist()):
                raise UnreadableError("it is an archive or a document, not an XLSX or ODS file.")
            if sum(part.file_size for part in package.infolist()) > MAX_UNPACKED_MEGABYTES << 20:
                raise UnreadableError(
                    f"it unpacks to more than the limit of {MAX_UNPACKED_MEGABYTES:,} MB."
                )
            # Reading each part to its end also proves the size that it claims.
            lost = sum(_inspect_part(_chunks(package, part)) for part in package.infolist())
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        if isinstance(error, UnreadableError):
            raise
        raise UnreadableError(f"the workbook is damaged ({error}).") from error
    if not lost:
        return []
    return [
        f"The workbook has {counted(lost, 'cell')} with an error such as #N/A, or with a formula "
        "that was never worked out. Such cells are read as empty."
    ]


def _chunks(package: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[bytes]:
    with package.open(part) as file:
        while chunk := file.read(_CHUNK):
            yield chunk + file.readline(1000)


def _inspect_part(chunks: Iterator[bytes]) -> int:
    """The number of cells without a value. A sheet is held as a rectangle, so its corner counts."""
    rows = columns = lost = 0
    for chunk in chunks:
        if cells := _FILLED_CELL.findall(chunk):
            rows = max(rows, *map(int, {row for _, row in cells}))
            columns = max(columns, *map(_column_number, {letters for letters, _ in cells}))
            lost += len(_NO_RESULT.findall(chunk)) - len(_EMPTY_TEXT_RESULT.findall(chunk))
        if rows * columns > MAX_SHEET_CELLS:
            raise UnreadableError(
                f"a sheet reaches to row {rows:,} and column {columns:,}, which is more than the "
                f"limit of {MAX_SHEET_CELLS:,} cells. Look for a stray cell far from the table."
            )
    return lost


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
