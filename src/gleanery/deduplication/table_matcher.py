"""Matches the records of a table, and takes the user's answers about them."""

from bisect import bisect_left
from collections.abc import Hashable, Sequence
from dataclasses import replace
from datetime import date, time
from functools import cached_property
from typing import Any

from gleanery.core.errors import UsageError
from gleanery.core.text import clean, counted
from gleanery.core.verb_options import MatchOptions
from gleanery.deduplication.earlier_run import earlier_readings, is_left_over, without_columns
from gleanery.deduplication.pairs_file import (
    Answer,
    AnsweredLine,
    PairSide,
    answered_readings,
    compatible_answers,
    describe_stakes,
    locate_answers,
    refuse_contradictions,
)
from gleanery.deduplication.records import check_min_probability, match_records
from gleanery.deduplication.row_keys import RowKeys
from gleanery.deduplication.source import (
    FILE_COLUMN,
    Source,
    select_rows,
    separate_columns,
    unite_columns,
)
from gleanery.files.readers.sheet import Cell, Sheet, is_blank
from gleanery.matching.clustering import MIN_PROBABILITY
from gleanery.matching.feedback.readings import TableAnswer
from gleanery.matching.linking.rules import parse_rules
from gleanery.matching.values.cells import parts_of


class TableDedupe:
    """A record is known by its place in `records`."""

    def __init__(self, source: Source, options: MatchOptions, lines: Sequence[AnsweredLine] = ()):
        if options.min_probability is not None:
            check_min_probability(options.min_probability, "--min-probability")
        self.source = source
        self._read = sheet = select_rows(source.sheet, source.places)
        self._id_column, source_column = (
            None if name is None else sheet.columns[sheet.column(name)]
            for name in (options.id_column, options.source_column)
        )
        self.uncompared = {self._id_column, source_column, *[FILE_COLUMN] * source.has_files}
        usual = [name for name in sheet.columns if not is_left_over(sheet, name)]
        chosen = self._find_columns(options.columns) or usual
        self.uncompared |= set(sheet.columns).difference(chosen)
        columns = {name: self._values(name) for name in chosen if name not in self.uncompared}
        must_match = {name: self._values(name) for name in self._find_columns(options.must_match)}
        self.matcher, self.linking = match_records(
            [{name: columns[name][n] for name in columns} for n in range(len(sheet.rows))],
            self._list_sources(source_column),
            separate=source.has_files,
            align=parse_rules(options.align, options.no_align, sheet.columns),
            min_probability=options.min_probability or MIN_PROBABILITY,
            must_match=must_match,
        )
        self.records = select_rows(self.arrange_rows(united=True), source.places)
        """As the user is shown them."""
        self.warnings: list[str] = []
        given: list[Answer] = []
        if lines:
            headers = [*sheet.columns, *self.records.columns]
            given, self.warnings = locate_answers(lines, self.keys, headers)
            refuse_contradictions(given, len(sheet.rows))
        self.asked: dict[tuple[int, int], bool] = {}
        """The answers that were given at the terminal, and so are in no file."""
        self.stakes: dict[tuple[int, int], str] = {}
        """For each of those, what the user was told that it would decide for the whole table."""
        self._take_table_answers(lines)
        self._take_given(given)
        self._given = len(self.matcher.answers)
        self._take_earlier(given)

    @property
    def answer_count(self) -> int:
        """Those of this run, from files and from the terminal."""
        return self._given + len(self.asked)

    @cached_property
    def keys(self) -> RowKeys:
        read, shown = (without_columns(s, [FILE_COLUMN]) for s in (self._read, self.records))
        return RowKeys(read.rows, shown, self._id_column)

    def arrange_rows(self, *, united: bool) -> Sheet:
        """Every row, units too. With `united`, aligned columns of different lists become one."""
        sheet, linking, places = self.source.sheet, self.linking, self.source.places
        if linking is None:
            return sheet
        # A row of units belongs to the list of the record below it.
        below = [min(bisect_left(places, n), len(places) - 1) for n in range(len(sheet.rows))]
        blank = {column.header: "" for column in linking.aligned}
        linking = replace(
            linking,
            owners=[linking.owners[record] for record in below],
            records=[linking.records[r] if places[r] == n else blank for n, r in enumerate(below)],
        )
        return unite_columns(sheet, linking) if united else separate_columns(sheet, linking)[0]

    def name_record(self, record: int) -> str:
        return self.source.name_row(self.source.places[record])

    def describe_record(self, record: int) -> PairSide:
        values = dict(zip(self.records.columns, self.records.rows[record], strict=True))
        return PairSide(self.keys.key_of(record), values, self.name_record(record))

    def describe_stakes(self, pair: tuple[int, int]) -> str:
        """What an answer on this pair would settle for the whole table, if anything."""
        reading = self.matcher.reading_asked(pair)
        return describe_stakes(reading, is_check=reading.answered) if reading else ""

    def answer(self, pair: tuple[int, int], same: bool | None) -> None:
        """Take an answer from the terminal. None skips the pair."""
        self.stakes[pair] = self.describe_stakes(pair)
        reading = self.matcher.reading_asked(pair)
        self.matcher.answer(*pair, same)
        if same is None:
            return
        self.asked[pair] = same
        # One answer confirms an assumption, or restores it. One that overturns it is checked first.
        if reading and (same == reading.separates) == reading.answered:
            self.matcher.answer_for_table([TableAnswer(reading.columns, not same)])

    def _take_table_answers(self, lines: Sequence[AnsweredLine]) -> None:
        """Today's answers come last, and so overrule the notes of an earlier run."""
        settled = [*earlier_readings(self.source.pasts), *answered_readings(lines)]
        if not settled:
            return
        self.matcher.answer_for_table(settled)
        readings = self.matcher.readings()
        known = [name for reading in readings if reading.answered for name in reading.columns]
        self.warnings += [
            f"Dropped your answer on rows that differ in {', '.join(one.columns)}, which is not "
            "compared in this table."
            for one in settled
            if not any(map(one.names, known))
        ]

    def _take_given(self, given: Sequence[Answer]) -> None:
        for a, b, same, where in given:
            if same and (column := self.matcher.differing_column(a, b)):
                raise UsageError(
                    f"The yes in {where} would put rows that differ in {column!r} into one "
                    "cluster, which --must-match forbids. Change the answer, correct the value, or "
                    "leave that column out of --must-match."
                )
            self.matcher.answer(a, b, same)

    def _take_earlier(self, given: Sequence[Answer]) -> None:
        earlier = self.source.answers
        overruled = len(earlier)
        for a, b, same in compatible_answers(earlier, given, len(self.records.rows)):
            if not (same and self.matcher.differing_column(a, b)):
                self.matcher.answer(a, b, same)
                overruled -= 1
        if overruled:
            self.warnings.append(
                f"Dropped {counted(overruled, 'answer')} of an earlier run, which --answers or "
                "--must-match contradicts."
            )

    def _list_sources(self, column: str | None) -> list[Hashable] | None:
        names = [FILE_COLUMN] * self.source.has_files + ([] if column is None else [column])
        cells = zip(*map(self._values, dict.fromkeys(names)), strict=True)
        return [tuple(parts_of(values)) for values in cells] if names else None

    def _find_columns(self, given: Sequence[str]) -> list[str]:
        """A header may itself hold a comma."""
        sheet = self._read
        parts = ([text] if clean(text) in sheet.columns else text.split(",") for text in given)
        places = (sheet.column(name) for names in parts for name in names if name.strip())
        return [sheet.columns[place] for place in dict.fromkeys(places)]

    def _values(self, column: str) -> list[Any]:
        place = self._read.columns.index(column)
        return [_plain(row[place]) for row in self._read.rows]


def _plain(cell: Cell) -> Any:
    return cell.isoformat() if isinstance(cell, date | time) else None if is_blank(cell) else cell
