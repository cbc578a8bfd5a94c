"""Parses one cell of an imported table: nothing, a time of day, or one or more values."""

import json
import re
import unicodedata
from contextlib import suppress
from datetime import time
from functools import lru_cache

from gleanery.core.entities.found import as_list
from gleanery.core.entities.types import EntityField
from gleanery.core.text import clean
from gleanery.core.values.dates.cells import scan_date
from gleanery.core.values.dates.clocks import Clock
from gleanery.core.values.dates.text import find_dates
from gleanery.core.values.dates.time_zones import split_zone
from gleanery.files.readers.sheet import Cell, FormattedCell, is_blank

_SPREADSHEET_ERRORS = frozenset(
    "#N/A #NV #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL! NULL \\N".split()
)
_PLACEHOLDERS = frozenset("- -- – — ? n/a n.a. na nan nat null none unknown tba tbc tbd".split())
_TEXT_KINDS = ("text", "long_text", "name", "person", "organisation", "address", "code")
_LOOSE_CLOCK = re.compile(r"(?i)^(\d\d?)(?:\.(\d\d)| ?h(?=$| ?-))")
_CLOCK_RANGE = re.compile(r"[-–] ?\d(?!\d:\d\d$)|^[\d:]{4,5} ?[-–]")  # but not an offset
_ESCAPED_FORMULA = re.compile(r"'(?:\s*[-=+@]|[\t\r])")
_ANSI_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_SEPARATORS = re.compile(r"[;|\r\n]")
_BETWEEN_LINKS = re.compile(r"[,;|]*\s+[,;|]*|[,;|](?=https?://|www\.)|[,;|]$")

_LONGEST_CLOCK = 30


def is_missing(cell: Cell, field: EntityField | None = None) -> bool:
    """Whether the cell is empty. `NA` and the like count only where a word cannot be the value."""
    if not isinstance(cell, str):
        return is_blank(cell)
    text = cell.strip()
    is_typed = field is None or field.kind not in _TEXT_KINDS
    return not text or text in _SPREADSHEET_ERRORS or (is_typed and text.lower() in _PLACEHOLDERS)


def parse_clock(cell: Cell) -> str | None:
    """`T19:30:00`, if the cell is a time of day and nothing else."""
    if isinstance(cell, time):
        return f"T{cell.isoformat(timespec='seconds')}"
    if not isinstance(cell, str) or len(cell) > _LONGEST_CLOCK:
        return None
    cell = split_zone(cell, "en")[0]
    text = _LOOSE_CLOCK.sub(lambda found: f"{found[1]}:{found[2] or '00'}", clean(cell))
    found = scan_date(f"2000-01-01 {text}", "en") if text[:1].isdigit() or text.isalpha() else None
    if found and found.clock and not _CLOCK_RANGE.search(text):
        return found.clock
    worded = _parse_worded_clock(cell)
    return f"T{worded.at.isoformat()}" if worded else None


def strip_zone(cell: Cell) -> Cell:
    return split_zone(cell, "en")[0] if isinstance(cell, str) else cell


def parse_end_clock(cell: Cell) -> str | None:
    """The second time of `8-11pm`."""
    worded = _parse_worded_clock(cell) if isinstance(cell, str) else None
    return f"T{worded.until.isoformat()}" if worded and worded.until else None


@lru_cache(maxsize=1024)
def _parse_worded_clock(cell: str) -> Clock | None:
    text = clean(cell)
    clocks = find_dates(f"at {text}", "en", "dmy").clocks if re.search(r"\d", text) else []
    is_whole = len(clocks) == 1 and clocks[0].end - clocks[0].start >= len(text)
    return clocks[0] if is_whole and not clocks[0].is_guess else None


def has_separators(cell: Cell) -> bool:
    return isinstance(cell, str) and _SEPARATORS.search(cell.strip()) is not None


def split_cell(cell: Cell, field: EntityField, *, at_commas: bool) -> list[Cell]:
    """The cell's values for this field, without those that are missing."""
    if isinstance(cell, FormattedCell):
        cell = _value_for_field(cell, field)
    if isinstance(cell, str):
        cell = _split(_clean_text(cell, field), field, at_commas)
    return [part for part in as_list(cell) if not is_missing(part, field)]


def _value_for_field(cell: FormattedCell, field: EntityField) -> Cell:
    """A workbook cell's link, its number or its displayed text, whichever the field needs."""
    is_mail = (cell.link or "").lower().startswith("mailto:")
    if cell.link and field.kind == ("email" if is_mail else "url"):
        return cell.link.replace(" ", "%20")
    return cell.value if field.kind in ("number", "year", "date") else str(cell)


def _clean_text(text: str, field: EntityField) -> str:
    """Also strips the apostrophe or `="..."` that stops a spreadsheet from evaluating a text."""
    if _ESCAPED_FORMULA.match(unicodedata.normalize("NFKC", text[:20])):
        text = text[1:]
    elif text.startswith('="') and text.endswith('"') and text.count('"') == 2:
        text = text[2:-1]
    if not text.isprintable():
        text = _ANSI_COLOURS.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    if field.kind not in _TEXT_KINDS:
        text = text.translate(_FULL_WIDTH)
    return unicodedata.normalize("NFC", text).strip()


def _split(text: str, field: EntityField, at_commas: bool) -> Cell:
    if text.startswith("[" if field.multiple else '["') and text.endswith("]"):
        with suppress(ValueError, RecursionError):  # then it is text in brackets
            return list(json.loads(text))
    if not field.multiple or field.kind == "long_text":
        return text
    if field.kind == "url":
        return _BETWEEN_LINKS.split(text)
    parts = _SEPARATORS.split(text)
    if field.kind == "email" or (at_commas and _commas_separate_values(text, field)):
        comma = r",\s+" if field.kind == "number" else ","
        parts = [piece for part in parts for piece in re.split(comma, part)]
    return [part.strip() for part in parts]


def _commas_separate_values(text: str, field: EntityField) -> bool:
    if field.kind in ("person", "organisation"):  # `Varga, Ines` and `Kiln, Inc.` are one each
        pieces = text.split(",")
        return len(pieces) > 2 or all(len(piece.split()) > 1 for piece in pieces)
    return field.kind not in ("address", "date")
