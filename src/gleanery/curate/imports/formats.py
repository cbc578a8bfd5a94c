"""Detects how each column writes its numbers and dates, or reports that it is ambiguous."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, Literal

from gleanery.core.errors import UsageError
from gleanery.core.notices import Notice, join_lines
from gleanery.core.records import utc_now
from gleanery.core.settings import Settings
from gleanery.core.text import ascii_digits, clean
from gleanery.core.values.columns import ColumnEvidence, Format
from gleanery.core.values.context import Context, Culture, DecimalMark
from gleanery.core.values.currencies import is_minor
from gleanery.core.values.dates.calendars import has_buddhist_years, replace_buddhist_years
from gleanery.core.values.dates.cells import scan_date
from gleanery.core.values.numbers import scan_number
from gleanery.files.readers.sheet import Cell, Sheet, quote_cell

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
