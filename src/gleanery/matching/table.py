"""Records as typed columns, in an order of their own, with much repeated records held once."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from math import log
from typing import Any

import numpy as np

from gleanery.core.entities.types import EntityType
from gleanery.matching.bags import Ints, numbered
from gleanery.matching.columns import Cell, Column, Role
from gleanery.matching.inference import declared_columns, inferred_columns
from gleanery.matching.words import words_of

__all__ = ["Cell", "Column", "Table"]

_MAX_COPIES = 4
_IMAGINED = 1000  # a few records are judged as if they stood among this many others


class Table:
    def __init__(
        self,
        records: Sequence[Mapping[str, Any]],
        entity_type: EntityType | None,
        sources: Sequence[Hashable] | None,
        check: Callable[[], None],
        prepare: Callable[[list[Column]], list[Column]] = list,
    ) -> None:
        """`prepare` may change or leave out columns, once their kinds are known."""
        check()
        origins = [""] * len(records) if sources is None else [repr(source) for source in sources]
        columns = (
            declared_columns(records, entity_type)
            if entity_type
            else inferred_columns(records, len({*origins}))
        )
        columns = prepare(columns)
        check()
        self.members = _rows(columns, origins)
        """The records that each row stands for."""
        self.size = len(self.members)
        self.row_of = np.zeros(len(records), np.int64)
        for row, members in enumerate(self.members):
            self.row_of[members] = row
        firsts = [members[0] for members in self.members]
        self.columns = [column.at(firsts) for column in columns]
        self.label = next((c for c in self.columns if c.role == "label"), None)
        self.source_names, self.sources = numbered([origins[first] for first in firsts])
        self.contents = numbered([tuple(c.cells[first] for c in columns) for first in firsts])[1]
        """A number that is equal for rows with the same values."""
        self.names = self._names()
        """A number that is equal for rows of one name. Rarity counts names, and so not repeats."""
        self.name_count = int(self.names.max(initial=0)) + 1
        self.surprise = log(self.name_count + _IMAGINED)
        """The evidence, in nats, that it takes to single out one thing."""

    def _names(self) -> Ints:
        if self.label is None:
            return self.contents
        cells, which = self.label.distinct
        names = [" ".join(sorted(words_of(" ".join(cell)))) for cell in cells]
        return numbered([names[cell] or row for row, cell in enumerate(which.tolist())])[1]

    @property
    def is_of_people(self) -> bool:
        return self.label is not None and self.label.kind == "person"

    @property
    def is_of_jobs(self) -> bool:
        if self.label is None or self.is_of_people:
            return False
        has_employer = any("employer" in column.hints for column in self.columns)
        return "job" in self.label.hints or ("title" in self.label.hints and has_employer)

    def has(self, role: Role) -> bool:
        return any(column.role == role for column in self.columns)


def _rows(columns: Sequence[Column], origins: Sequence[str]) -> list[list[int]]:
    """Sorted by content, so that the order of the records decides nothing."""
    copies: dict[tuple[Cell, ...], list[int]] = defaultdict(list)
    for record in sorted(range(len(origins)), key=origins.__getitem__):
        copies[tuple(column.cells[record] for column in columns)].append(record)
    label = [place for place, column in enumerate(columns) if column.role == "label"]
    rows = []
    for content in sorted(copies):
        named = content[label[0]] if label else any(content)
        members = copies[content]
        rows += [members] if named and len(members) > _MAX_COPIES else [[m] for m in members]
    return rows
