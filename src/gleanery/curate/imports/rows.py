"""Parses an imported table's rows into entities, and lists the cells that do not fit."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import Any, NamedTuple

from gleanery.core.entities.cleaning import UnfitValueError, clean_value
from gleanery.core.entities.events import REVERSED, ZONE, complete_event
from gleanery.core.entities.found import MAX_SOURCE_TEXT, FoundEntity, Values, as_list
from gleanery.core.entities.status import (
    SCHEDULED,
    in_any_language,
    read_notice,
    read_status,
    worst_status,
)
from gleanery.core.entities.types import EntityField, EntityType
from gleanery.core.text import clean, counted
from gleanery.core.values.context import Culture
from gleanery.core.values.dates.time_zones import split_zone, with_offset
from gleanery.curate.imports.cells import (
    ColumnFormats,
    FormatHints,
    FormatKind,
    Texts,
    has_separators,
    is_missing,
    parse_clock,
    parse_end_clock,
    split_cell,
    strip_zone,
)
from gleanery.curate.imports.mapping import ColumnMap, single_dates
from gleanery.files.readers.sheet import Cell, Sheet, as_text, is_blank, quote_cell

_JOINERS = {"address": ", ", "long_text": "\n\n"}
_LAST_YEAR = "9999"  # a day in it may have no next day
_DAY, _LOCAL_TIME = len("2026-03-31"), len("2026-03-31T19:30:00")


_UnfitCells = list[tuple[int, str]]
"""Each is a column's index, and what is wrong there."""


class RowProblem(NamedTuple):
    row: int
    column: str | None
    reason: str

    def __str__(self) -> str:
        column = "" if self.column is None else f", column {quote_cell(self.column)}"
        return f"Row {self.row:,}{column}: {self.reason}"

    def as_flag(self) -> str:
        where = f"Left out of {quote_cell(self.column)}:" if self.column else "In its row,"
        return f"{where} {self.reason}"


class ParsedRows(NamedTuple):
    found: dict[int, FoundEntity]
    """By the row's index. A row that lacks a needed field is not here."""
    problems: list[RowProblem]
    warnings: list[str]


def parse_rows(
    entity_type: EntityType, sheet: Sheet, mapping: ColumnMap, hints: FormatHints
) -> ParsedRows:
    statuses = _StatusColumns(entity_type, sheet, mapping)
    others = {name: own for name, own in mapping.items() if name != entity_type.status_field}
    reader = _RowReader(entity_type, sheet, others, hints)
    parsed, needed = ParsedRows({}, [], reader.warnings), entity_type.needed
    parsed.problems.extend(RowProblem(n, None, why) for n, why in sheet.unreadable.items())
    for index, (number, row) in enumerate(zip(sheet.numbers, sheet.rows, strict=True)):
        problems: list[RowProblem] = []
        if number in sheet.overlong:
            why = "it has more cells than the header, so they may have slipped."
            problems.append(RowProblem(number, None, why))
        values, unfit = reader.read(row)
        problems += [RowProblem(number, sheet.columns[at], why) for at, why in unfit]
        lacking = [sheet.columns[mapping[name][0]] for name in needed if name not in values]
        if not lacking:
            flags = tuple(problem.as_flag() for problem in problems)
            found = FoundEntity(values, "import", 1.0, _source_text(sheet, row), flags)
            found = statuses.add_status(found, row)
            parsed.found[index] = complete_event(entity_type, found, Culture())
        reported = {problem.column for problem in problems}
        why = f"it is empty, and every {entity_type.noun} needs it."
        problems += [RowProblem(number, name, why) for name in lacking if name not in reported]
        parsed.problems.extend(problems)
    parsed.warnings.extend(_warn_of_reversed_spans(sheet, parsed.found))
    return parsed


def _warn_of_reversed_spans(sheet: Sheet, found: Mapping[int, FoundEntity]) -> Iterator[str]:
    rows = [sheet.numbers[n] for n, one in found.items() if any(REVERSED in f for f in one.flags)]
    if rows:
        yield (
            f"The end is before the start in {counted(len(rows), 'row')}, such as row "
            f"{rows[0]:,}. Each has a flag that says what became of its end."
        )


def _source_text(sheet: Sheet, row: Sequence[Cell]) -> str:
    cells = zip(sheet.columns, row, strict=True)
    lines = (f"{column}: {as_text(cell)}" for column, cell in cells if not is_blank(cell))
    return "\n".join(lines)[:MAX_SOURCE_TEXT]


class _RowReader:
    def __init__(
        self, entity_type: EntityType, sheet: Sheet, mapping: ColumnMap, hints: FormatHints
    ) -> None:
        self._sheet, self._fields, self._mapping = sheet, entity_type.fields, mapping
        dates = single_dates(entity_type)
        self._dates = [name for name in mapping if name in dates]
        self._ends = [name for name, spec in dates.items() if _is_end_field(name, spec)]
        self._zone = entity_type.field_for(ZONE)
        columns = [(self._fields[name], index) for name in mapping for index in mapping[name]]
        # A column that has semicolons between its values has commas within them.
        self._comma_lists = {
            index
            for spec, index in columns
            if spec.multiple and not any(has_separators(row[index]) for row in sheet.rows)
        }
        typed_columns: dict[int, tuple[FormatKind, Texts]] = {
            index: (spec.kind, self._distinct_texts(spec, index))
            for spec, index in columns
            if spec.kind in ("number", "date")
        }
        self._formats = ColumnFormats(sheet, typed_columns, hints)
        self.warnings = self._formats.warnings
        for spec, index in columns:
            if spec.kind in ("name", "person", "organisation") and index in self._comma_lists:
                self._warn_of_split_names(spec, index)

    def read(self, row: Sequence[Cell]) -> tuple[Values, _UnfitCells]:
        values: Values = {}
        unfit: _UnfitCells = []
        clocks: dict[str, tuple[int, str]] = {}
        for name, indexes in self._mapping.items():
            spec, kept = self._fields[name], []
            for index in indexes:
                parts = self._split(spec, index, row)
                if len(parts) == 1 and spec.kind == "date" and (clock := parse_clock(parts[0])):
                    clocks[name] = (index, clock)
                elif parts:
                    kept += self._clean(spec, index, parts, unfit)
            if len(kept) > 1 and name in self._dates:
                why = "it reads as a second date. A time is written like 19:30."
                unfit.append((indexes[-1], why))
            if kept:
                values[name] = _join_values(spec, kept)
        self._add_clocks(values, clocks, unfit)
        for name, (index, _) in clocks.items():
            self._add_end(values, name, strip_zone(row[index]))
        for name in self._dates:
            if len(str(values.get(name))) == _LOCAL_TIME:
                self._add_zone(values, name, row, unfit)
        return {name: values[name] for name in self._fields if name in values}, unfit

    def _clean(
        self, spec: EntityField, index: int, parts: list[Cell], unfit: _UnfitCells
    ) -> list[Any]:
        """The values of a cell's parts. Those that do not fit are added to `unfit`."""
        parts = [self._formats.normalise(index, part) for part in parts]
        values = []
        for given in parts if spec.multiple else [parts]:
            try:
                values += as_list(clean_value(spec, given))
            except UnfitValueError as error:
                unfit.append((index, str(error)))
        return values

    def _add_clocks(
        self, values: Values, clocks: Mapping[str, tuple[int, str]], unfit: _UnfitCells
    ) -> None:
        """A time without a day of its own takes that of the row's first date."""
        first = next((name for name in self._dates if name in values), "")
        for name, (index, clock) in clocks.items():
            day = values.get(name) or values.get(first, "")
            if name not in self._dates or len(day) < _DAY:
                unfit.append((index, f"{clock[1:6]} is a time with no day."))
                continue
            moment = day[:_DAY] + clock
            if name not in values and name in self._ends and moment < day < _LAST_YEAR:
                moment = _next_day(day) + clock
            values[name] = moment

    def _add_end(self, values: Values, name: str, cell: Cell) -> None:
        """Take the end from a range such as `8-11pm`. It may fall on the next day."""
        start, until = values.get(name, ""), parse_end_clock(cell)
        if until and self._ends and "T" in start and start < _LAST_YEAR:
            day = _next_day(start) if until < start[_DAY:] else start[:_DAY]
            values.setdefault(self._ends[0], f"{day}{until}")

    def _add_zone(self, values: Values, name: str, row: Sequence[Cell], unfit: _UnfitCells) -> None:
        """A zone after a time fills the type's field for it, or else becomes the time's offset."""
        for index in self._mapping[name]:
            cell = row[index]
            zone = split_zone(cell, "en")[1] if isinstance(cell, str) else ""
            if not zone or (self._zone and values.setdefault(self._zone, zone) == zone):
                continue
            if moment := with_offset(values[name][:_LOCAL_TIME], zone):
                values[name] = moment
            else:
                unfit.append((index, f"{zone} is several time zones. Write one such as UTC+1."))
                del values[name]
                return

    def _split(self, spec: EntityField, index: int, row: Sequence[Cell]) -> list[Cell]:
        cell = strip_zone(row[index]) if spec.kind == "date" and not spec.multiple else row[index]
        return split_cell(cell, spec, at_commas=index in self._comma_lists)

    def _distinct_texts(self, spec: EntityField, index: int) -> Texts:
        texts: dict[str, int] = {}
        for number, row in zip(self._sheet.numbers, self._sheet.rows, strict=True):
            for part in self._split(spec, index, row):
                if isinstance(part, str):
                    texts.setdefault(clean(part), number)
        return texts

    def _warn_of_split_names(self, spec: EntityField, index: int) -> None:
        """Names may hold commas, so splitting at them is a guess that the user should see."""
        for row in self._sheet.rows:
            cell = row[index]
            is_json = str(cell).startswith("[")
            if isinstance(cell, str) and not is_json and len(self._split(spec, index, row)) > 1:
                self.warnings.append(
                    f"The column {quote_cell(self._sheet.columns[index])} was split at commas, "
                    f"as in {quote_cell(cell)}. If a name holds a comma, put ; between the names."
                )
                return


def _join_values(spec: EntityField, values: list[Any]) -> Any:
    """A field's value, from those of its columns."""
    if spec.multiple:
        return list(dict.fromkeys(values))
    if len(values) == 1 or spec.kind == "date":
        return values[0]
    return _JOINERS.get(spec.kind, " ").join(values)


def _next_day(moment: str) -> str:
    return str(date.fromisoformat(moment[:_DAY]) + timedelta(days=1))


def _is_end_field(name: str, spec: EntityField) -> bool:
    return not {"end", "ends", "until"}.isdisjoint([*name.split("_"), *spec.aliases])


class _StatusColumns:
    """Reads an event's status from a row.

    The status may have its own column, or a column of ticks with a header such as `Cancelled`. A
    scraped badge lands in a column with any name, so without the first, all spare ones are read.
    """

    def __init__(self, entity_type: EntityType, sheet: Sheet, mapping: ColumnMap) -> None:
        self._name, self._columns = entity_type.status_field, sheet.columns
        self._start = entity_type.field_for("startDate")
        self._mapped = mapping.get(self._name, [])
        used = {index for indexes in mapping.values() for index in indexes}
        free = [index for index in range(len(sheet.columns)) if index not in used]
        self._ticks: dict[int, str] = {}
        for index in (*self._mapped, *free):
            notice = read_notice(sheet.headers[index].replace("_", " ").strip(" ?"))
            if notice and notice.status and not notice.rest:
                self._ticks[index] = notice.status
        self._spare = [] if self._mapped else [index for index in free if index not in self._ticks]

    def add_status(self, found: FoundEntity, row: Sequence[Cell]) -> FoundEntity:
        if not self._name:
            return found
        start, flags = found.values.get(self._start), [*found.flags]
        statuses = [status for index, status in self._ticks.items() if _is_ticked(row[index])]
        for index in (*self._mapped, *self._spare):
            if index in self._ticks or is_missing(row[index]):
                continue
            text, column = clean(as_text(row[index])), quote_cell(self._columns[index])
            notice = read_notice(text, is_label=index in self._mapped)
            status = notice.status_on(start) if notice else None
            if index in self._spare:
                if status not in (None, SCHEDULED):
                    flags.append(f"It was taken as {status} from the column {column}.")
            elif (status := status or read_status(text)) is None:
                flags.append(f"{quote_cell(text)} in {column} is no status, and was passed over.")
            statuses.append(status or SCHEDULED)
        values = found.values | {self._name: worst_status(statuses)}
        return replace(found, values=values, flags=tuple(flags))


def _is_ticked(cell: Cell) -> bool:
    text = "" if is_missing(cell) else clean(as_text(cell))
    return bool(in_any_language("yes").fullmatch(text) or read_notice(text))
