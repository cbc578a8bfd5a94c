"""Turns a table's rows into entities, and lists what does not fit. Pure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import Any, NamedTuple

from gleanery.core.entities.cleaning import UnfitValueError, cleaned
from gleanery.core.entities.events import REVERSED, completed
from gleanery.core.entities.found import MAX_SOURCE_TEXT, Found, Values
from gleanery.core.entities.spans import ZONE
from gleanery.core.entities.status import SCHEDULED, gravest, read_notice, read_status
from gleanery.core.entities.status_words import in_any_language
from gleanery.core.entities.types import EntityType, Field
from gleanery.core.text import clean, counted
from gleanery.core.values.context import Culture
from gleanery.core.values.time_zones import split_zone, with_offset
from gleanery.curate.imports.cells import (
    has_separators,
    is_missing,
    parse_clock,
    parse_end_clock,
    split_cell,
    strip_zone,
)
from gleanery.curate.imports.formats import FormatHints, FormatKind, Texts, detect_formats
from gleanery.curate.imports.mapping import ColumnMap
from gleanery.files.reading.sheet import Cell, Sheet, as_text, is_blank, quoted

_JOINERS = {"address": ", ", "long_text": "\n\n"}
_DAY, _LOCAL_TIME = len("2026-03-31"), len("2026-03-31T19:30:00")


class RowProblem(NamedTuple):
    row: int
    column: str | None
    reason: str

    def __str__(self) -> str:
        column = "" if self.column is None else f", column {quoted(self.column)}"
        return f"Row {self.row:,}{column}: {self.reason}"


@dataclass
class ParsedRows:
    found: dict[int, Found] = field(default_factory=dict)
    """By the row's index. A row that lacks a needed field is not here."""
    problems: list[RowProblem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def parse_rows(
    entity_type: EntityType, sheet: Sheet, places: ColumnMap, habits: FormatHints
) -> ParsedRows:
    statuses = _StatusColumns(entity_type, sheet, places)
    others = {name: own for name, own in places.items() if name != entity_type.status_field}
    reader = _RowReader(entity_type, sheet, others, habits)
    harvest, needed = ParsedRows(warnings=reader.warnings), entity_type.needed
    for index, (number, row) in enumerate(zip(sheet.numbers, sheet.rows, strict=True)):
        values, doubts = reader.read(row)
        if number in sheet.overlong:
            doubts.insert(0, (None, "it has more cells than the header, so they may have slipped."))
        flags = tuple(
            f"Left out of {quoted(column)}: {why}" if column else f"In its row, {why}"
            for column, why in doubts
        )
        lacking = [sheet.columns[places[name][0]] for name in needed if name not in values]
        doubts += [
            (column, f"it is empty, and every {entity_type.noun} needs it.")
            for column in lacking
            if all(column != doubted for doubted, _ in doubts)
        ]
        harvest.problems += [RowProblem(number, *doubt) for doubt in doubts]
        if not lacking:
            found = Found(values, "import", 1.0, _source_text(sheet, row), flags)
            harvest.found[index] = completed(entity_type, statuses.added(found, row), Culture())
    flagged = (n for n, one in harvest.found.items() if any(REVERSED in f for f in one.flags))
    if reversed_rows := [sheet.numbers[index] for index in flagged]:
        harvest.warnings.append(
            f"The end is before the start in {counted(len(reversed_rows), 'row')}, such as row "
            f"{reversed_rows[0]:,}. Each has a flag that says what became of its end."
        )
    return harvest


def _source_text(sheet: Sheet, row: Sequence[Cell]) -> str:
    cells = zip(sheet.columns, row, strict=True)
    lines = (f"{column}: {as_text(cell)}" for column, cell in cells if not is_blank(cell))
    return "\n".join(lines)[:MAX_SOURCE_TEXT]


class _RowReader:
    def __init__(
        self, entity_type: EntityType, sheet: Sheet, places: ColumnMap, habits: FormatHints
    ):
        self._sheet, self._names = sheet, list(entity_type.fields)
        dates = {n: f for n, f in entity_type.fields.items() if f.kind == "date" and not f.multiple}
        self._end = next((name for name, one in dates.items() if _is_an_end(name, one)), None)
        self._zone = entity_type.field_for(ZONE)
        self._fields = [(name, entity_type.fields[name], own) for name, own in places.items()]
        # A column that has semicolons between its values has commas within them.
        self._comma_lists = {
            place
            for _, one, own in self._fields
            for place in own
            if one.multiple and not any(has_separators(row[place]) for row in sheet.rows)
        }
        written: dict[int, tuple[FormatKind, Texts]] = {
            place: (one.kind, self._texts(one, place))
            for _, one, own in self._fields
            for place in own
            if one.kind in ("number", "date")
        }
        self._notations = detect_formats(sheet, written, habits)
        self.warnings = self._notations.warnings + self._split_names()

    def read(self, row: Sequence[Cell]) -> tuple[Values, list[tuple[str | None, str]]]:
        values: Values = {}
        doubts: list[tuple[str | None, str]] = []
        clocks: dict[str, tuple[int, str]] = {}
        for name, one, own in self._fields:
            kept: list[Any] = []
            for place in own:
                parts = self._parts(one, place, row)
                if len(parts) == 1 and one.kind == "date" and (clock := parse_clock(parts[0])):
                    clocks[name] = (place, clock)
                    continue
                plain = [self._notations.plain(place, part) for part in parts]
                for given in plain if one.multiple else [plain] * bool(plain):
                    try:
                        value = cleaned(one, given)
                        kept += value if isinstance(value, list) else [value] * (value is not None)
                    except UnfitValueError as error:
                        doubts.append((self._sheet.columns[place], str(error)))
            if kept and (one.multiple or len(kept) == 1):
                values[name] = list(dict.fromkeys(kept)) if one.multiple else kept[0]
            elif kept and one.kind == "date":
                why = "it reads as a second date. A time is written like 19:30."
                doubts.append((self._sheet.columns[own[-1]], why))
                values[name] = kept[0]
            elif kept:
                values[name] = _JOINERS.get(one.kind, " ").join(kept)
        if clocks:
            doubts += self._add_clocks(values, clocks)
            self._add_end(
                values, {name: strip_zone(row[place]) for name, (place, _) in clocks.items()}
            )
        doubts += self._add_zones(values, row)
        return {name: values[name] for name in self._names if name in values}, doubts

    def _add_zones(self, values: Values, row: Sequence[Cell]) -> list[tuple[str, str]]:
        """A zone after a time fills the type's field for it, or else becomes the time's offset."""
        doubts = []
        for name, one, own in self._fields:
            is_local = one.kind == "date" and len(str(values.get(name))) == _LOCAL_TIME
            for place in own if is_local and not one.multiple else ():
                zone = split_zone(cell, "en")[1] if isinstance(cell := row[place], str) else ""
                if not zone or (self._zone and values.setdefault(self._zone, zone) == zone):
                    continue
                if moment := with_offset(values[name][:_LOCAL_TIME], zone):
                    values[name] = moment
                else:
                    why = f"{zone} is several time zones. Write one such as UTC+1."
                    doubts.append((self._sheet.columns[place], why))
                    del values[name]
                    break
        return doubts

    def _add_end(self, values: Values, clocks: Mapping[str, Cell]) -> None:
        """A range of times ends on its own day, or on the next."""
        for name, cell in clocks.items():
            start, until = values.get(name, ""), parse_end_clock(cell)
            if until and self._end and self._end not in values and "T" in start and start < "9999":
                day = date.fromisoformat(start[:_DAY]) + timedelta(days=until < start[_DAY:])
                values[self._end] = f"{day}{until}"

    def _add_clocks(
        self, values: Values, clocks: Mapping[str, tuple[int, str]]
    ) -> list[tuple[str, str]]:
        """A time without a day of its own takes that of the row's first date."""
        dates = {n: one for n, one, _ in self._fields if one.kind == "date" and not one.multiple}
        first = next((name for name in dates if name in values), None)
        doubts = []
        for name, (place, clock) in clocks.items():
            day = values.get(name) or values.get(first or "", "")
            if name not in dates or len(day) < _DAY:
                doubts.append((self._sheet.columns[place], f"{clock[1:6]} is a time with no day."))
                continue
            moment = day[:_DAY] + clock
            if name not in values and _is_an_end(name, dates[name]) and moment < day < "9999":
                moment = f"{date.fromisoformat(day[:_DAY]) + timedelta(days=1)}{clock}"
            values[name] = moment
        return doubts

    def _parts(self, one: Field, place: int, row: Sequence[Cell]) -> list[Cell]:
        return split_cell(_zoneless(one, row[place]), one, at_commas=place in self._comma_lists)

    def _texts(self, one: Field, place: int) -> Texts:
        texts: dict[str, int] = {}
        for number, row in zip(self._sheet.numbers, self._sheet.rows, strict=True):
            for part in self._parts(one, place, row):
                if isinstance(part, str):
                    texts.setdefault(clean(part), number)
        return texts

    def _split_names(self) -> list[str]:
        """Names may hold commas, so splitting at them is a guess that the user should see."""
        warnings = []
        for _, one, own in self._fields:
            for place in self._comma_lists.intersection(own):
                split = (
                    cell
                    for row in self._sheet.rows
                    if isinstance(cell := row[place], str) and not cell.startswith("[")
                    if len(self._parts(one, place, row)) > 1
                )
                if one.kind in ("name", "person", "organisation") and (cell := next(split, None)):
                    warnings.append(
                        f"The column {quoted(self._sheet.columns[place])} was split at commas, as "
                        f"in {quoted(cell)}. If a name holds a comma, put ; between the names."
                    )
        return warnings


def _zoneless(one: Field, cell: Cell) -> Cell:
    return strip_zone(cell) if one.kind == "date" and not one.multiple else cell


def _is_an_end(name: str, one: Field) -> bool:
    return not {"end", "ends", "until"}.isdisjoint([*name.split("_"), *one.aliases])


class _StatusColumns:
    """A status has a column of its own, a column of ticks such as `Cancelled`, or any spare one.

    A scraped badge lands in a column with no telling name, so the spare ones are all looked at.
    """

    def __init__(self, entity_type: EntityType, sheet: Sheet, places: ColumnMap) -> None:
        self._name, self._columns = entity_type.status_field, sheet.columns
        self._start = entity_type.field_for("startDate")
        self._own = places.get(self._name, [])
        used = {place for own in places.values() for place in own}
        free = [place for place in range(len(sheet.columns)) if place not in used]
        headed = {place: _headed_status(sheet.headers[place]) for place in (*self._own, *free)}
        self._ticks = {place: status for place, status in headed.items() if status}
        self._spare = [] if self._own else [place for place in free if place not in self._ticks]

    def added(self, found: Found, row: Sequence[Cell]) -> Found:
        if not self._name:
            return found
        start, flags = found.values.get(self._start), [*found.flags]
        said = [status for place, status in self._ticks.items() if _is_ticked(row[place])]
        for place in (*self._own, *self._spare):
            if place in self._ticks or is_missing(row[place]):
                continue
            text, column = clean(as_text(row[place])), quoted(self._columns[place])
            notice = read_notice(text, is_label=place in self._own)
            status = notice.status_on(start) if notice else None
            if place in self._own:
                if (status := status or read_status(text)) is None:
                    flags.append(f"{quoted(text)} in {column} is no status, and was passed over.")
            elif status not in (None, SCHEDULED):
                flags.append(f"It was taken as {status} from the column {column}.")
            said.append(status or SCHEDULED)
        return replace(found, values=found.values | {self._name: gravest(said)}, flags=tuple(flags))


def _headed_status(header: str) -> str | None:
    notice = read_notice(header.replace("_", " ").strip(" ?"))
    return notice.status if notice and not notice.rest else None


def _is_ticked(cell: Cell) -> bool:
    text = "" if is_missing(cell) else clean(as_text(cell))
    return bool(in_any_language("yes").fullmatch(text) or read_notice(text))
