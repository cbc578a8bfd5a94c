"""Reads the files to deduplicate into one table, and arranges its columns once they are aligned."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from gleanery.core.errors import UsageError
from gleanery.core.notices import restate
from gleanery.core.text import counted
from gleanery.deduplication.earlier_run import (
    UNITS,
    Past,
    earlier_answers,
    find_added_columns,
    split_off_past,
    without_columns,
)
from gleanery.files.readers.layout import find_units_rows
from gleanery.files.readers.sheet import Cell, ReadOptions, Sheet, as_text, is_blank, make_distinct
from gleanery.files.readers.tables import read_sheet
from gleanery.matching.linking.result import AlignedColumn, Linking

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")

FILE_COLUMN = "source_file"


@dataclass
class Source:
    sheet: Sheet
    """Every row, without the columns that an earlier run added."""
    places: list[int]
    """Which of the rows are records. The others hold units."""
    pasts: list[Past]
    """For each record."""
    added: dict[str, str]
    """The headers of the columns that an earlier run added, by their usual names."""
    order: list[str]
    """The columns as the file had them."""
    warnings: list[str]
    answers: list[tuple[int, int, bool]] = field(default_factory=list)
    """Those that an earlier run noted on the records."""
    files: list[str] = field(default_factory=list)
    """The name of each row's file, if several were read."""

    @property
    def units_places(self) -> list[int]:
        return sorted(set(range(len(self.sheet.rows))).difference(self.places))

    @property
    def has_files(self) -> bool:
        """Whether the rows are of several files, which this run or an earlier one put together."""
        return bool(self.files) or (bool(self.added) and FILE_COLUMN in self.sheet.columns)

    def name_row(self, place: int) -> str:
        row = f"row {self.sheet.numbers[place]:,}"
        return f"{row} of {self.files[place]}" if self.files else row


def read_source(paths: Sequence[Path], options: ReadOptions) -> Source:
    """The rows of all the files, in the order given."""
    if len(paths) == 1:
        return _read_file(paths[0], options)
    if len({path.resolve() for path in paths}) < len(paths):
        raise UsageError("A file is named twice. To find the duplicates within it, name it once.")
    are_distinct = len({path.name for path in paths}) == len(paths)
    names = [path.name if are_distinct else str(path) for path in paths]
    parts = [_read_file(path, _options_for(path, paths, options)) for path in paths]
    whole = Source(stack_sheets([part.sheet for part in parts], names), [], [], {}, [], [])
    for name, part in zip(names, parts, strict=True):
        whole.warnings += [restate(f"{name}: {warning}", warning) for warning in part.warnings]
        start = len(whole.pasts)
        whole.answers += [(start + a, start + b, same) for a, b, same in part.answers]
        taken = {past.number for past in whole.pasts} - {None}
        if taken.intersection(past.number for past in part.pasts):
            whole.warnings.append(
                f"{name} has cluster numbers that an earlier file has too. Its rows get new ones."
            )
            part.pasts = [past._replace(number=None) for past in part.pasts]
        whole.places += [len(whole.files) + place for place in part.places]
        whole.pasts += part.pasts
        whole.files += [name] * len(part.sheet.rows)
        whole.added = part.added | whole.added
    return whole


def _options_for(path: Path, paths: Sequence[Path], options: ReadOptions) -> ReadOptions:
    """--sheet is for those of the files that have sheets."""
    workbooks = [other for other in paths if other.suffix.lower() in _WORKBOOKS]
    return replace(options, sheet=None) if workbooks and path not in workbooks else options


def _read_file(path: Path, options: ReadOptions) -> Source:
    whole = read_sheet(path, options)
    added = find_added_columns(whole)
    sheet, pasts = split_off_past(whole, added, str(path))
    # A row of units that is no longer at the top is known by its note.
    noted = [place for place, past in enumerate(pasts) if past.reasons == UNITS]
    own = without_columns(sheet, [FILE_COLUMN]) if FILE_COLUMN in sheet.columns else sheet
    units = find_units_rows(own, noted)
    places = [place for place in range(len(sheet.rows)) if place not in units]
    warnings = list(sheet.warnings)
    if sheet.overlong:
        warnings.append(
            f"Cells may have slipped in {counted(len(sheet.overlong), 'row')} with more of them "
            f"than the header, from row {min(sheet.overlong):,}. The extra cells are kept."
        )
    pasts = [pasts[place] for place in places]
    answers = list(earlier_answers(pasts))
    return Source(sheet, places, pasts, added, whole.columns, warnings, answers)


def select_rows(sheet: Sheet, places: Sequence[int]) -> Sheet:
    objects = sheet.objects
    return replace(
        sheet,
        rows=[sheet.rows[place] for place in places],
        numbers=[sheet.numbers[place] for place in places],
        objects=objects and [objects[place] for place in places],
    )


def stack_sheets(sheets: Sequence[Sheet], names: Sequence[str]) -> Sheet:
    """Every row in order, under all the sheets' columns, with the name of its file."""
    columns = [*dict.fromkeys(c for sheet in sheets for c in sheet.columns if c != FILE_COLUMN)]
    columns.append(FILE_COLUMN)
    rows: list[list[Cell]] = []
    objects: list[dict[str, Any]] = []
    for sheet, name in zip(sheets, names, strict=True):
        for index, row in enumerate(sheet.rows):
            cells = dict(zip(sheet.columns, row, strict=True))
            if is_blank(cells.get(FILE_COLUMN)):
                cells[FILE_COLUMN] = name
            rows.append([cells.get(column) for column in columns])
            if sheet.objects:
                objects.append(sheet.objects[index] | {FILE_COLUMN: cells[FILE_COLUMN]})
    return Sheet(
        columns,
        rows,
        [number for sheet in sheets for number in sheet.numbers],
        name=next((sheet.name for sheet in sheets if sheet.name is not None), None),
        separator=sheets[0].separator,
        encoding=next((s.encoding for s in sheets if s.encoding not in (None, "utf-8")), None),
        objects=objects if len(objects) == len(rows) else None,
    )


def unite_columns(sheet: Sheet, linking: Linking) -> Sheet:
    """Aligned columns become one, under the first list's header, so that rows can be merged.

    A list that has the value in parts keeps them, and they fill the whole column as well.
    """
    sheet, renamed = separate_columns(sheet, linking, ids_too=True)
    places = {name: place for place, name in enumerate(sheet.columns)}
    rows = [list(row) for row in sheet.rows]
    emptied: set[int] = set()
    united: list[Mapping[int, Sequence[str]]] = []
    for column in linking.aligned:
        parts = _parts_of(column, linking)
        found = {
            owner: [places[renamed.get((owner, name), name)] for name in names]
            for owner, names in parts.items()
        }
        wholes = [own[0] for own in found.values() if len(own) == 1]
        if not wholes or parts in united:
            continue
        united.append(parts)
        is_point = parts != column.parts
        for row, owner, record in zip(rows, linking.owners, linking.records, strict=True):
            if own := found.get(owner):
                _fill_whole(row, own, wholes[0], None if is_point else record.get(column.header))
        emptied.update(wholes[1:])
    kept = [n for n in places.values() if n not in emptied or any(not is_blank(r[n]) for r in rows)]
    if rows == sheet.rows:
        return sheet
    return _select_columns(sheet, sheet.columns, rows, kept)


def _select_columns(
    sheet: Sheet, headers: list[str], rows: list[list[Cell]], places: list[int]
) -> Sheet:
    rows = [[row[n] for n in places] for row in rows]
    return replace(sheet, headers=[headers[n] for n in places], rows=rows, objects=None)


def _fill_whole(
    row: list[Any], parts: Sequence[int], whole: int, joined: str | Sequence[str] | None
) -> None:
    """Moves a lone part to the `whole` column. Several parts stay, and fill it when joined."""
    if len(parts) == 1:
        cell, row[parts[0]] = row[parts[0]], None
        row[whole] = cell
    elif joined is None:
        row[whole] = ", ".join(as_text(row[n]) for n in parts if not is_blank(row[n]))
    else:
        row[whole] = joined if isinstance(joined, str) else ", ".join(joined)


def _parts_of(column: AlignedColumn, linking: Linking) -> Mapping[int, Sequence[str]]:
    """A point is aligned twice, as a latitude and as a longitude, but is one whole."""
    halves = [
        other
        for other in linking.aligned
        if any(other.parts.get(owner) == part for owner, part in column.parts.items())
    ]
    return {
        owner: [*dict.fromkeys(name for half in halves for name in half.parts.get(owner, ()))]
        for owner in column.parts
    }


def _group_by_meaning(name: str, linking: Linking, *, ids_too: bool) -> list[list[int]]:
    """The lists that have a column, with those together in which it means the same."""

    def agree(a: int, b: int) -> bool:
        first, second = linking.holders[a], linking.holders[b]
        if first[name] and second[name]:
            return first[name] == second[name]
        if not ids_too and name in linking.own_ids[a] & linking.own_ids[b]:
            return True
        # Two exports of one table mean the same by a header, whether or not their values agree.
        return first.keys() <= second.keys() or second.keys() <= first.keys()

    groups: list[list[int]] = []
    for owner in (n for n, own in enumerate(linking.holders) if name in own):
        home = next((group for group in groups if any(agree(owner, n) for n in group)), None)
        if home is None:
            groups.append([owner])
        else:
            home.append(owner)
    return groups


def separate_columns(
    sheet: Sheet, linking: Linking, *, ids_too: bool = False
) -> tuple[Sheet, dict[tuple[int, str], str]]:
    """Where one header means different things in two lists, gives each a column of its own.

    Also returns the new names, by each moved column's list and old name.
    """
    moved = [
        (name, owners)
        for name in sheet.columns
        for owners in _group_by_meaning(name, linking, ids_too=ids_too)[1:]
    ]
    if not moved:
        return sheet, {}
    added = make_distinct([*sheet.columns, *(name for name, _ in moved)])[len(sheet.columns) :]
    rows = [[*row, *[None] * len(moved)] for row in sheet.rows]
    renamed: dict[tuple[int, str], str] = {}
    for place, (name, owners) in enumerate(moved, len(sheet.columns)):
        origin = sheet.columns.index(name)
        renamed |= {(owner, name): added[place - len(sheet.columns)] for owner in owners}
        for row, owner in zip(rows, linking.owners, strict=True):
            if owner in owners:
                row[place], row[origin] = row[origin], None
    # The file's name stays last of the columns that were read.
    order = sorted(range(len(rows[0])), key=lambda n: sheet.columns[n : n + 1] == [FILE_COLUMN])
    return _select_columns(sheet, [*sheet.headers, *added], rows, order), renamed
