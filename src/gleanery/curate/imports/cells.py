"""Parses the cells of an imported table: nothing, a time of day, or one or more values.

Numbers and dates are read in the format that their column shows. An ambiguous one is reported.
"""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import time
from functools import lru_cache
from itertools import chain
from typing import Any, Literal

from gleanery.core.entities.found import as_list
from gleanery.core.entities.types import EntityField
from gleanery.core.errors import UsageError
from gleanery.core.notices import Notice, join_lines
from gleanery.core.records import utc_now
from gleanery.core.settings import Settings
from gleanery.core.text import ascii_digits, clean
from gleanery.core.values.columns import PLACEHOLDERS, ColumnEvidence, Format
from gleanery.core.values.context import Context, Culture, DecimalMark
from gleanery.core.values.currencies import is_minor
from gleanery.core.values.dates.calendars import has_buddhist_years, replace_buddhist_years
from gleanery.core.values.dates.cells import scan_date
from gleanery.core.values.dates.clocks import Clock
from gleanery.core.values.dates.text import find_dates
from gleanery.core.values.dates.time_zones import split_zone
from gleanery.core.values.numbers import scan_number
from gleanery.files.readers.sheet import Cell, FormattedCell, Sheet, is_blank, quote_cell

_SPREADSHEET_ERRORS = frozenset(
    "#N/A #NV #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL! NULL \\N".split()
)
_TEXT_KINDS = ("text", "long_text", "name", "person", "organisation", "address", "code")
_LOOSE_CLOCK = re.compile(r"(?i)^(\d\d?)(?:\.(\d\d)| ?h(?=$| ?-))")
_CLOCK_RANGE = re.compile(r"[-–] ?\d(?!\d:\d\d$)|^[\d:]{4,5} ?[-–]")  # but not an offset
_ESCAPED_FORMULA = re.compile(r"'(?:\s*[-=+@]|[\t\r])")
_ANSI_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_SEPARATORS = re.compile(r"[;|\r\n]")
_BETWEEN_LINKS = re.compile(r"[,;|]*\s+[,;|]*|[,;|](?=https?://|www\.)|[,;|]$")
_LONGEST_CLOCK = 30
FormatKind = Literal["number", "date"]
Texts = Mapping[str, int]
"""A column's different texts, each with the first row that has it."""
FormatHints = Mapping[FormatKind, str | None]
"""The user's decimal mark and date order. They count only where the cells leave that open."""
_UNAMBIGUOUS = {
    "number": re.compile(r"[-+]?\d+|.*\d[eE][-+]?\d+"),
    "date": re.compile(r"\d{4}(?:-\d\d){0,2}(?:T.*)?"),
}
_SAMPLE_ROWS = 200
_DECIMAL_MARKS = {"point": ".", "dot": ".", ".": ".", "comma": ",", ",": ","}
_READINGS: dict[FormatKind, tuple[str, str]] = {"number": (".", ","), "date": ("dmy", "mdy")}
_AMBIGUITY_CODES = {"number": "decimal_mark_unclear", "date": "date_order_unclear"}


def is_missing(cell: Cell, field: EntityField | None = None) -> bool:
    """Whether the cell is empty. `NA` and the like count only where a word cannot be the value."""
    if not isinstance(cell, str):
        return is_blank(cell)
    text = cell.strip()
    is_typed = field is None or field.kind not in _TEXT_KINDS
    return not text or text in _SPREADSHEET_ERRORS or (is_typed and text.lower() in PLACEHOLDERS)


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


def parse_hints(settings: Settings, date_order: str | None, decimal: str | None) -> FormatHints:
    mark = _DECIMAL_MARKS.get(str(decimal).lower())
    if decimal is not None and mark is None:
        raise UsageError(f"The decimal mark is point or comma, not {decimal!r}.")
    return {"number": mark, "date": settings.overridden(date_order=date_order).date_order}


class ColumnFormats:
    """The formats of a table's number and date columns, by index."""

    def __init__(
        self, sheet: Sheet, columns: Mapping[int, tuple[FormatKind, Texts]], hints: FormatHints
    ) -> None:
        self._sheet, self._columns, self._hints = sheet, columns, hints
        self._context = Context(_detect_culture(sheet), utc_now())
        self._texts = {
            index: [text for text in texts if not _UNAMBIGUOUS[kind].fullmatch(text)]
            for index, (kind, texts) in columns.items()
        }
        self._evidence = {
            n: ColumnEvidence.of(texts, self._context) for n, texts in self._texts.items()
        }
        self.warnings: list[str] = []
        self._problems: list[str] = []
        self._formats: dict[int, Format] = {}
        for index, (kind, _) in columns.items():
            self._formats[index] = self._detect(index, kind)
            if kind == "number":
                self._check_units(index)
        if self._problems:
            raise UsageError(join_lines(self._problems))

    def normalise(self, index: int, part: Cell) -> Cell:
        """The part as a number or in ISO 8601. What is neither is left for cleaning to refuse."""
        format = self._formats.get(index)
        if format is None or not isinstance(part, str):
            return part
        if format.type == "date" and has_buddhist_years("", self._context.culture.language):
            part = replace_buddhist_years(ascii_digits(part))
        if _UNAMBIGUOUS[format.type].fullmatch(text := clean(part)):
            return part
        if format.type == "date" and not _is_ambiguous("date", text, "en"):
            return part
        value = format.convert(text, self._context)
        return part if value is None else value

    def _detect(self, index: int, kind: FormatKind) -> Format:
        evidence, language = self._evidence[index], self._context.culture.language
        format = evidence.as_type(kind, self._context, Format())
        usual_mark = _usual_price_mark(evidence) if format.money else None
        unit = format.unit if format.money else None
        format = replace(format, decimal=usual_mark or format.decimal, unit=unit)
        proven = _proven_readings(kind, [evidence])
        ambiguous = next((t for t in self._texts[index] if _is_ambiguous(kind, t, language)), None)
        if not ambiguous or len(proven) == 1:
            return format
        hint = self._hints[kind]
        is_conventional = not proven and (usual_mark or evidence["dotted"] == evidence["date"] > 0)
        if is_conventional and not hint:
            return format
        reading: Any = hint or self._guess_reading(index, kind, ambiguous, has_both=bool(proven))
        if kind == "number":
            return replace(format, decimal=reading)
        return replace(format, date_order=reading)

    def _guess_reading(self, index: int, kind: FormatKind, text: str, has_both: bool) -> str | None:
        """The reading of an ambiguous text that the rest of the file suggests, or a problem."""
        alike = [self._evidence[n] for n, (other, _) in self._columns.items() if other == kind]
        if len(readings := _proven_readings(kind, alike)) == 1:
            return readings[0]
        row = self._columns[index][1][text]
        cell = f"Row {row:,}, column {quote_cell(self._sheet.columns[index])}: {quote_cell(text)}"
        if kind == "number" and not has_both and self._sheet.separator == "," and "," not in text:
            message = f"{cell} was read with a decimal point."
            self.warnings.append(Notice(message, "decimal_mark_guessed"))
            return "."  # as in the files that Gleanery writes
        why = ", and the column has both" if has_both else ""
        self._problems.append(Notice(f"{cell} can be read two ways{why}.", _AMBIGUITY_CODES[kind]))
        return None

    def _check_units(self, index: int) -> None:
        column = quote_cell(self._sheet.columns[index])
        if pair := _find_mixed_units(self._texts[index], of_prices=False):
            message = f"The column {column} mixes units, as in {pair}."
            self._problems.append(Notice(message, "mixed_units"))
        elif pair := _find_mixed_units(self._texts[index], of_prices=True):
            self.warnings.append(
                f"The column {column} mixes currencies or rates, as in {pair}. Only the numbers "
                "are kept."
            )


def _detect_culture(sheet: Sheet) -> Culture:
    """A file declares no language, but one in Thai counts its years as Thai pages do."""
    cells = chain(sheet.headers, *sheet.rows[:_SAMPLE_ROWS])
    text = " ".join(cell for cell in cells if isinstance(cell, str))
    return Culture("th") if has_buddhist_years(text, "en") else Culture()


def _usual_price_mark(evidence: ColumnEvidence) -> DecimalMark | None:
    """Prices seldom have three decimals, so `$1,234` and `1.234 €` are in the thousands."""
    language = "de" if evidence["sign follows"] * 2 > evidence["money"] else "en"
    mark = evidence.price_mark(Context(Culture(language), utc_now()))
    return None if evidence[f"three after {mark}"] and evidence["."] == evidence[","] else mark


def _proven_readings(kind: FormatKind, evidence: Sequence[ColumnEvidence]) -> list[str]:
    """The readings that some cell requires, as 31/01 requires the day to come first."""
    return [reading for reading in _READINGS[kind] if any(one[reading] for one in evidence)]


def _is_ambiguous(kind: FormatKind, text: str, language: str) -> bool:
    if kind == "date":
        day = scan_date(text, language)
        return day is not None and day.ambiguous
    number = scan_number(text)
    return number is not None and number.value(".") != number.value(",")


def _find_mixed_units(texts: Iterable[str], *, of_prices: bool) -> str | None:
    """Two of the texts, quoted, if they have different units or currencies."""
    numbers = ((text, n) for text in texts if (n := scan_number(text)))
    units = {
        (n.sign, n.unit[:3]): text  # `1 Tag` and `2 Tage` have one unit
        for text, n in numbers
        if (n.sign and not is_minor(n.sign) if of_prices else n.unit and not n.may_be_price)
    }
    return " and ".join(map(quote_cell, list(units.values())[:2])) if len(units) > 1 else None
