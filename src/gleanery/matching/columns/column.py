"""One column of a table, and what is known about it."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self, TypeVar

import numpy as np

from gleanery.core.entities.types import Kind
from gleanery.matching.arrays import Flags, Ints, factorize
from gleanery.matching.columns.headers import hints

T = TypeVar("T")
Cell = tuple[str, ...]
ColumnKind = Kind | Literal["clock", "point"]
Role = Literal["label", "occasion", "life", "identity", "detail"]
"""An occasion is when an event is held, and `life` a date of birth or death."""
Topic = Literal["place", "area", "variant", "maker", "volatile", "contact", "sex", "other"]
"""A place tells two branches apart, and a variant two sizes or editions. An area is a town or
wider, and a maker an author, a brand or the employer of a job. What is volatile, such as a price,
may differ between two listings of one thing."""

_SAMPLE = 300


@dataclass(frozen=True)
class Column:
    name: str
    kind: ColumnKind
    role: Role
    cells: Sequence[Cell]
    topic: Topic = "other"
    given: Sequence[str] | None = None
    """For people's names: each row's given name, if the table has a column for that."""
    per_row: bool = False
    """Nearly every row has a value of its own, as with ids, so a difference says nothing."""

    @cached_property
    def distinct(self) -> tuple[list[Cell], Ints]:
        """The different cells, and which of them each row has."""
        return factorize(self.cells)

    @cached_property
    def texts(self) -> list[str]:
        """Each different cell as one text."""
        return [" ".join(cell) for cell in self.distinct[0]]

    @cached_property
    def has_value(self) -> Flags:
        return np.array(list(map(bool, self.cells)), bool)

    def for_rows(self, by_cell: Sequence[T]) -> list[T]:
        """From a result for each different cell, one for each row."""
        return [by_cell[cell] for cell in self.distinct[1].tolist()]

    @cached_property
    def values(self) -> list[str]:
        return [part for cell in self.cells for part in cell]

    @cached_property
    def tally(self) -> Counter[str]:
        return Counter(self.values)

    @cached_property
    def sample(self) -> list[str]:
        return sample_of(self.values)

    @property
    def hints(self) -> frozenset[str]:
        return hints(self.name)

    @property
    def filled(self) -> float:
        """The share of rows that have a value."""
        return sum(map(bool, self.cells)) / max(len(self.cells), 1)

    @property
    def variety(self) -> float:
        """Near 1 if no value repeats, and near 0 if a few fill a long table."""
        return (len(self.tally) + 10) / (len(self.values) + 10)

    def share(self, test: Callable[[str], object]) -> float:
        """The share of the values that pass, going by a sample."""
        return sum(bool(test(value)) for value in self.sample) / max(len(self.sample), 1)

    def without(self, values: Collection[str]) -> Self:
        return self.rewritten(lambda value: "" if value in values else value) if values else self

    def rewritten(self, rewrite: Callable[[str], str]) -> Self:
        """With each value rewritten, and dropped if that leaves nothing."""
        new = [tuple(filter(None, map(rewrite, cell))) for cell in self.distinct[0]]
        return replace(self, cells=self.for_rows(new))

    def at(self, rows: Sequence[int]) -> Self:
        given = None if self.given is None else [self.given[row] for row in rows]
        return replace(self, cells=[self.cells[row] for row in rows], given=given)


def sample_of(values: Sequence[str]) -> list[str]:
    """Some 300 of the values, evenly spaced after sorting so that their order does not matter."""
    return sorted(values)[:: max(1, len(values) // _SAMPLE)]


def merge_columns(
    columns: Sequence[Column], parts: Sequence[Column], whole: Column
) -> list[Column]:
    """The columns with `whole` where the first of `parts` stood, under a name that is free."""
    is_part = [any(column is part for part in parts) for column in columns]
    rest = [column for column, gone in zip(columns, is_part, strict=True) if not gone]
    if any(column.name == whole.name for column in rest):
        whole = replace(whole, name=" and ".join(part.name for part in parts))
    rest.insert(is_part.index(True), whole)
    return rest
