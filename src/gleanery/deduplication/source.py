"""Reads the tables to deduplicate, and sets aside what is no part of their records."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from gleanery.core.errors import UsageError
from gleanery.core.notices import restate
from gleanery.core.text import counted
from gleanery.deduplication import earlier_run
from gleanery.deduplication.earlier_run import (
    Past,
    earlier_answers,
    find_added_columns,
    split_off_past,
    without_columns,
)
from gleanery.deduplication.stacking import FILE_COLUMN, stack_sheets
from gleanery.files.readers.sheet import ReadOptions, Sheet
from gleanery.files.readers.tables import read_sheet
from gleanery.files.readers.units import find_units_rows

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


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
    noted = [place for place, past in enumerate(pasts) if past.reasons == earlier_run.UNITS]
    own = without_columns(sheet, [FILE_COLUMN]) if FILE_COLUMN in sheet.columns else sheet
    units = find_units_rows(own, noted)
    places = [place for place in range(len(sheet.rows)) if place not in units]
    warnings = sheet.warnings + _warn_of_long_rows(sheet)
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


def _warn_of_long_rows(sheet: Sheet) -> list[str]:
    if not sheet.overlong:
        return []
    return [
        f"Cells may have slipped in {counted(len(sheet.overlong), 'row')} with more of them than "
        f"the header, from row {min(sheet.overlong):,}. The extra cells are kept."
    ]
