"""Settles how each column writes its numbers and dates, or says that it cannot. Pure."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Literal, get_args

from gleanery.core.errors import UsageError
from gleanery.core.notices import Notice, join_lines
from gleanery.core.records import utc_now
from gleanery.core.text import clean
from gleanery.core.values.calendars import has_buddhist_years, replace_buddhist_years
from gleanery.core.values.columns import Evidence, Format
from gleanery.core.values.context import Context, Culture, DateOrder, DecimalMark
from gleanery.core.values.currencies import is_minor
from gleanery.core.values.dates import scan_date
from gleanery.core.values.numbers import scan_number
from gleanery.core.values.words import ascii_digits
from gleanery.files.reading.sheet import Cell, Sheet, quoted

FormatKind = Literal["number", "date"]
Texts = Mapping[str, int]
"""A column's different texts, each with the first row that has it."""

_NEEDS_NO_READING = {
    "number": re.compile(r"[-+]?\d+|.*\d[eE][-+]?\d+"),
    "date": re.compile(r"\d{4}(?:-\d\d){0,2}(?:T.*)?"),
}
_SAMPLE_ROWS = 200
_CHOICES: dict[FormatKind, tuple[str, str]] = {"number": (".", ","), "date": ("dmy", "mdy")}
_AMBIGUITY_CODES = {"number": "decimal_mark_unclear", "date": "date_order_unclear"}


@dataclass(frozen=True)
class FormatHints:
    """The user's word, which counts where a column's own cells leave it open."""

    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None


def parse_decimal_mark(given: str | None) -> DecimalMark | None:
    mark = {"point": ".", "dot": ".", "comma": ","}.get(str(given).lower(), given)
    if mark is not None and mark not in get_args(DecimalMark):
        raise UsageError(f"The decimal mark is point or comma, not {given!r}.")
    return None if mark is None else "." if mark == "." else ","


@dataclass
class ColumnFormats:
    formats: dict[int, Format] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    context: Context = field(default_factory=lambda: Context(Culture(), utc_now()))

    def plain(self, place: int, part: Cell) -> Cell:
        """The part as a number or in ISO 8601. What is neither is left for cleaning to refuse."""
        format = self.formats.get(place)
        if format is None or not isinstance(part, str):
            return part
        if format.type == "date" and has_buddhist_years("", self.context.culture.language):
            part = replace_buddhist_years(ascii_digits(part))
        if _NEEDS_NO_READING[format.type].fullmatch(text := clean(part)):
            return part
        if format.type == "date":
            day = scan_date(text, "en")
            if day is None or not day.ambiguous:
                return part
        value = format.convert(text, self.context)
        return part if value is None else value


def detect_formats(
    sheet: Sheet, columns: Mapping[int, tuple[FormatKind, Texts]], habits: FormatHints
) -> ColumnFormats:
    notations = ColumnFormats(context=Context(_culture(sheet), utc_now()))
    telling = {
        place: [text for text in texts if not _NEEDS_NO_READING[kind].fullmatch(text)]
        for place, (kind, texts) in columns.items()
    }
    tallies = {place: Evidence.of(texts, notations.context) for place, texts in telling.items()}
    problems, culture = [], notations.context.culture
    for place, (kind, texts) in columns.items():
        evidence = tallies[place]
        format = evidence.as_type(kind, notations.context, Format())
        usual = _usual_price_mark(evidence) if format.money else None
        format = replace(
            format, decimal=usual or format.decimal, unit=format.unit if format.money else None
        )
        own = _proven(kind, [evidence])
        doubtful = next(
            (text for text in telling[place] if _is_doubtful(kind, text, culture)), None
        )
        is_usual = not own and (usual or evidence["dotted"] == evidence["date"] > 0)
        told = habits.decimal if kind == "number" else habits.date_order
        if doubtful and len(own) != 1 and (told or not is_usual):
            others = _proven(kind, (tallies[p] for p in columns if columns[p][0] == kind))
            choice: str | None = told or (others[0] if len(others) == 1 else None)
            where = f"Row {texts[doubtful]:,}, column {quoted(sheet.columns[place])}: "
            if not choice and not own and sheet.separator == "," and _has_point(kind, doubtful):
                choice = "."  # as it is in the files that Gleanery writes
                message = f"{where}{quoted(doubtful)} was read with a decimal point."
                notations.warnings.append(Notice(message, "decimal_mark_guessed"))
            if not choice:
                why = ", and the column has both" if own else ""
                message = f"{where}{quoted(doubtful)} can be read two ways{why}."
                problems.append(Notice(message, _AMBIGUITY_CODES[kind]))
            format = replace(format, **{"decimal" if kind == "number" else "date_order": choice})  # type: ignore[arg-type]
        notations.formats[place] = format
        column = quoted(sheet.columns[place])
        if kind == "number" and (pair := _unlike_units(telling[place], of_prices=False)):
            message = f"The column {column} mixes units, as in {pair}."
            problems.append(Notice(message, "mixed_units"))
        elif kind == "number" and (pair := _unlike_units(telling[place], of_prices=True)):
            notations.warnings.append(
                f"The column {column} mixes currencies or rates, as in {pair}. Only the numbers "
                "are kept."
            )
    if problems:
        raise UsageError(join_lines(problems))
    return notations


def _culture(sheet: Sheet) -> Culture:
    """A file declares no language, but one in Thai counts its years as Thai pages do."""
    cells = chain(sheet.headers, *sheet.rows[:_SAMPLE_ROWS])
    text = " ".join(cell for cell in cells if isinstance(cell, str))
    return Culture("th") if has_buddhist_years(text, "en") else Culture()


def _usual_price_mark(evidence: Evidence) -> DecimalMark | None:
    """Prices seldom have three decimals, so `$1,234` and `1.234 €` are in the thousands."""
    language = "de" if evidence["sign follows"] * 2 > evidence["money"] else "en"
    mark = evidence.price_mark(Context(Culture(language), utc_now()))
    return None if evidence[f"three after {mark}"] and evidence["."] == evidence[","] else mark


def _proven(kind: FormatKind, tallies: Iterable[Evidence]) -> Sequence[str]:
    """The readings that some cell cannot do without."""
    seen = list(tallies)
    return [choice for choice in _CHOICES[kind] if any(tally[choice] for tally in seen)]


def _is_doubtful(kind: FormatKind, text: str, culture: Culture) -> bool:
    if kind == "date":
        day = scan_date(text, culture.language)
        return day is not None and day.ambiguous
    number = scan_number(text)
    return number is not None and number.value(".") != number.value(",")


def _unlike_units(texts: Iterable[str], *, of_prices: bool) -> str | None:
    numbers = ((text, n) for text in texts if (n := scan_number(text)))
    units = {
        (n.sign, n.unit[:3]): text  # `1 Tag` and `2 Tage` have one unit
        for text, n in numbers
        if (n.sign and not is_minor(n.sign) if of_prices else n.unit and not n.may_be_price)
    }
    return " and ".join(map(quoted, list(units.values())[:2])) if len(units) > 1 else None


def _has_point(kind: FormatKind, text: str) -> bool:
    return kind == "number" and "," not in text
