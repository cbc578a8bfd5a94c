"""Finds the duplicates in a table that was read from a file."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, time
from typing import Any

from gleanery.files.reading.sheet import Cell, Sheet, distinct, is_blank
from gleanery.functions.dedupe import match_records

_ADDED_BEFORE = re.compile(r"cluster(?:_size)?(?:_\d+)?")


class TableDedupe:
    def __init__(
        self,
        sheet: Sheet,
        *,
        id_column: str | None = None,
        source_column: str | None = None,
        columns: Sequence[str] = (),
    ) -> None:
        self._sheet = sheet
        id_place, source = (
            None if name is None else sheet.column(name) for name in (id_column, source_column)
        )
        usual = [n for n, name in enumerate(sheet.columns) if not _ADDED_BEFORE.fullmatch(name)]
        compared = [n for n in [*map(sheet.column, columns)] or usual if n != id_place]
        places = list(dict.fromkeys(compared + ([] if source is None else [source])))
        records = [{sheet.columns[n]: _plain(row[n]) for n in places} for row in sheet.rows]
        source_field = None if source is None else sheet.columns[source]
        self._matcher = match_records(records, source_field=source_field)
        self.cluster_column, self._size_column = distinct(
            [*sheet.columns, "cluster", "cluster_size"]
        )[-2:]

    def question(self) -> tuple[int, int] | None:
        return self._matcher.question()

    def reasons(self, pair: tuple[int, int]) -> list[str]:
        return self._matcher.reasons(*pair)

    def answer(self, pair: tuple[int, int], same: bool | None) -> None:
        """None skips the pair."""
        if same is None:
            self._matcher.skip(*pair)
        else:
            self._matcher.answer(*pair, same)

    def clusters(self) -> list[list[int]]:
        """The rows of each, in the order in which they first appear."""
        members = defaultdict(list)
        for index, number in enumerate(self._matcher.clusters()):
            members[number].append(index)
        return list(members.values())

    def labelled(self, clusters: Sequence[Sequence[int]]) -> Sheet:
        """Every row, with the number of its cluster, from 1."""
        number_of = {index: n for n, members in enumerate(clusters, 1) for index in members}
        added = [{self.cluster_column: number_of[i]} for i in range(len(self._sheet.rows))]
        return _extended(self._sheet, [self.cluster_column], added)

    def merged(self, clusters: Sequence[Sequence[int]]) -> Sheet:
        """For each cluster its fullest row, with the gaps filled from the next fullest."""
        rows, objects = self._sheet.rows, self._sheet.objects
        ranked = [sorted(c, key=lambda index: sum(map(is_blank, rows[index]))) for c in clusters]
        merged = replace(
            self._sheet,
            rows=[[*map(_first, zip(*(rows[i] for i in c), strict=True))] for c in ranked],
            objects=objects and [_first([objects[i] for i in c]) for c in ranked],
        )
        names = [self.cluster_column, self._size_column]
        added = [dict(zip(names, (n, len(c)), strict=True)) for n, c in enumerate(clusters, 1)]
        return _extended(merged, names, added)


def _plain(cell: Cell) -> Any:
    return cell.isoformat() if isinstance(cell, date | time) else None if is_blank(cell) else cell


def _first(values: Sequence[Any]) -> Any:
    """The first that is not blank. Objects are filled key by key."""
    value = next((one for one in values if not is_blank(one)), values[0])
    if not isinstance(value, dict):
        return value
    objects = [one for one in values if isinstance(one, dict)]
    keys = dict.fromkeys(key for one in objects for key in one)
    return {key: _first([one[key] for one in objects if key in one]) for key in keys}


def _extended(sheet: Sheet, names: list[str], added: Sequence[dict[str, int]]) -> Sheet:
    objects = sheet.objects
    return replace(
        sheet,
        headers=[*sheet.headers, *names],
        rows=[[*row, *more.values()] for row, more in zip(sheet.rows, added, strict=True)],
        objects=objects and [one | more for one, more in zip(objects, added, strict=True)],
    )
