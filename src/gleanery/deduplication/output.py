"""The table to write: every row with its cluster, or one row for each cluster."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from gleanery.deduplication import earlier_run
from gleanery.deduplication.earlier_run import (
    CLUSTER,
    CONFLICTS,
    PROBABILITY,
    REASONS,
    SIZE,
    conflicts_part,
    without_columns,
)
from gleanery.deduplication.outcome import Outcome
from gleanery.deduplication.source import FILE_COLUMN
from gleanery.files.exporters.xlsx import MAX_CELL_LENGTH
from gleanery.files.readers.sheet import Cell, Sheet, as_text, is_blank, make_distinct, stored_value
from gleanery.matching.values.cells import parts_of

_PART = MAX_CELL_LENGTH // 2  # Excel counts some characters as two


class Conflicts:
    """The values that a merged row does not show, by column."""

    def __init__(self, earlier: Iterable[str]) -> None:
        """`earlier` are the cells of conflicts that the rows bring from an earlier merge."""
        self._values: dict[str, dict[str, Any]] = {}
        for text in earlier:
            for column, values in _parse(text).items():
                self.add(column, values if isinstance(values, list) else [values])

    def add(self, column: str, values: Iterable[Any]) -> None:
        for value in values:
            stored = stored_value(value)
            self._values.setdefault(column, {}).setdefault(_text_of(stored), stored)

    def remove(self, column: str, value: Any) -> None:
        if column in self._values:
            self._values[column].pop(_text_of(value), None)

    def as_cell(self) -> str | None:
        found = {column: [*values.values()] for column, values in self._values.items() if values}
        return json.dumps(found, ensure_ascii=False, default=as_text) if found else None


def merge_records(
    records: Sequence[Mapping[str, Any]], conflicts: Conflicts, prefix: str = ""
) -> dict[str, Any]:
    """Each field from the first record that has it. Nested objects are merged key by key."""
    keys = dict.fromkeys(key for record in records for key in record)
    columns = {key: [record[key] for record in records if key in record] for key in keys}
    return {key: _merge_values(values, conflicts, prefix + key) for key, values in columns.items()}


def _merge_values(values: list[Any], conflicts: Conflicts, column: str) -> Any:
    filled = [value for value in values if not is_blank(value) and value != {}]
    if not filled:
        return values[0]
    kept = filled[0]
    if any(value != kept for value in filled):
        kept = next(filter(parts_of, filled), kept)  # "n/a" gives way to a real value
    if isinstance(kept, dict):
        conflicts.add(column, (value for value in filled if not isinstance(value, dict)))
        objects = [value for value in filled if isinstance(value, dict)]
        return merge_records(objects, conflicts, f"{column}.")
    if len(filled) > 1:
        conflicts.add(column, filled)
    conflicts.remove(column, kept)
    return kept


def _text_of(value: Any) -> str:
    return as_text(stored_value(value)).strip()


def _parse(text: str) -> dict[str, Any]:
    """Reads a cell of conflicts. One that is no longer a JSON object is kept as one value."""
    try:
        found = json.loads(text) if text.strip() else {}
    except (ValueError, RecursionError):
        found = None
    return found if isinstance(found, dict) else {"cluster_conflicts": [text]}


class _OutputRow(NamedTuple):
    place: int
    """In the source."""
    cells: list[Cell]
    whole: dict[str, Any]
    """The row as an object, where JSON was read and is written."""
    added: dict[str, Any]


class Output:
    def __init__(self, outcome: Outcome, format: str, *, merged: bool) -> None:
        self._outcome, self._format = outcome, format
        self._source = source = outcome.work.source
        sheet = outcome.work.arrange_rows(united=merged)
        if outcome.fills_bare_column:
            sheet = without_columns(sheet, [CLUSTER])
        self._sheet = sheet if format in ("json", "jsonl") else replace(sheet, objects=None)
        # A merged table that is only labelled this time still says what was merged into it.
        has_sizes = merged or SIZE in source.added
        usual = [CLUSTER, PROBABILITY, REASONS]
        if has_sizes:
            usual = [CLUSTER, SIZE, PROBABILITY, REASONS, CONFLICTS]
        keys = (key for one in sheet.objects or () for key in one)
        taken = dict.fromkeys([*sheet.columns, *keys])
        free = make_distinct([*taken, *usual])[len(taken) :]
        earlier = {name: header for name, header in source.added.items() if header not in taken}
        self.headers = dict(zip(usual, free, strict=True)) | earlier
        """Of the added columns, by their usual names."""
        if merged:
            rows = list(map(self._merge, outcome.clusters))
        else:
            rows = list(map(self._label, range(len(source.places))))
        self.record_count = len(rows)
        self.conflict_count = sum(bool(row.added[CONFLICTS]) for row in rows)
        rows += [self._copy(place, {REASONS: earlier_run.UNITS}) for place in source.units_places]
        self.sheet = self._assemble(sorted(rows, key=lambda row: row.place))

    def _copy(self, place: int, added: dict[str, Any]) -> _OutputRow:
        objects = self._sheet.objects
        return _OutputRow(place, self._sheet.rows[place], objects[place] if objects else {}, added)

    def _label(self, record: int) -> _OutputRow:
        outcome, past = self._outcome, self._source.pasts[record]
        probability, evidence = outcome.placements[record].probability, outcome.explain(record)
        if past.size > 1 and (past.probability < probability or self._is_alone(record)):
            probability = past.probability
            evidence = earlier_run.evidence_in(past.reasons) or "merged in an earlier run"
        added = {
            CLUSTER: outcome.number_of(record),
            SIZE: past.size,
            PROBABILITY: round(probability, 3),
            REASONS: outcome.notes[record].around(evidence),
            CONFLICTS: past.conflicts or None,
        }
        return self._copy(self._source.places[record], added)

    def _is_alone(self, record: int) -> bool:
        link, number_of = self._outcome.placements[record].link, self._outcome.number_of
        return link is None or number_of(link.a) != number_of(link.b)

    def _merge(self, members: Sequence[int]) -> _OutputRow:
        """The fullest row, with its gaps filled from the next fullest."""
        rows = sorted(map(self._label, members), key=lambda row: sum(map(is_blank, row.cells)))
        conflicts = Conflicts(row.added[CONFLICTS] or "" for row in rows)
        cells, whole = rows[0].cells, {}
        if self._sheet.objects:
            whole = self._merge_fields([row.whole for row in rows], conflicts)
        else:
            records = [dict(zip(self._sheet.columns, row.cells, strict=True)) for row in rows]
            merged = self._merge_fields(records, conflicts)
            cells = list(merged.values())
            for column, cell in merged.items() if self._format == "xlsx" else ():
                if len(text := as_text(cell)) > MAX_CELL_LENGTH:  # the workbook will cut it
                    conflicts.add(column, [text])
        weakest = min(rows, key=lambda row: row.added[PROBABILITY]).added
        all_notes = [self._outcome.notes[record] for record in members]
        note = earlier_run.Notes(
            any(one.joined for one in all_notes),
            frozenset().union(*(one.apart for one in all_notes)),
            frozenset().union(*(one.formerly for one in all_notes)),
            all_notes[0].settled,
        )
        added = weakest | {
            SIZE: sum(row.added[SIZE] for row in rows),
            REASONS: note.around(earlier_run.evidence_in(weakest[REASONS])) or weakest[REASONS],
            CONFLICTS: conflicts.as_cell(),
        }
        return _OutputRow(min(row.place for row in rows), cells, whole, added)

    def _merge_fields(self, records: list[dict[str, Any]], conflicts: Conflicts) -> dict[str, Any]:
        if self._source.has_files:
            names = {name for one in records for name in as_text(one.get(FILE_COLUMN)).split("; ")}
            records = [one | {FILE_COLUMN: "; ".join(sorted(names - {""}))} for one in records]
        return merge_records(records, conflicts)

    def _assemble(self, rows: Sequence[_OutputRow]) -> Sheet:
        sheet, headers = self._sheet, dict(self.headers)
        if self._format == "xlsx" and CONFLICTS in headers:
            for row in rows:
                text = row.added.get(CONFLICTS) or ""
                for part, start in enumerate(range(0, len(text), _PART), 1):
                    name = conflicts_part(CONFLICTS, part)
                    headers[name] = conflicts_part(headers[CONFLICTS], part)
                    row.added[name] = text[start : start + _PART]
        columns = [*sheet.columns, *headers.values()]
        order = list(range(len(columns)))
        if sorted(columns) == sorted(self._source.order):
            order = [columns.index(name) for name in self._source.order]

        def arrange(cells: list[Any]) -> list[Any]:
            return [cells[place] for place in order]

        added = [{header: row.added.get(name) for name, header in headers.items()} for row in rows]
        pairs = list(zip(rows, added, strict=True))
        return replace(
            sheet,
            headers=arrange([*sheet.headers, *headers.values()]),
            rows=[arrange([*row.cells, *more.values()]) for row, more in pairs],
            numbers=[sheet.numbers[row.place] for row in rows],
            objects=sheet.objects and [row.whole | more for row, more in pairs],
        )
