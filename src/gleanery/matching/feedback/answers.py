"""A user's merges and dismissals, and what they imply for other pairs and for identical rows."""

from collections.abc import Callable

import numpy as np

from gleanery.matching import arrays
from gleanery.matching.arrays import Flags, Ints
from gleanery.matching.columns.table import Table

VAGUE = -1.0
"""The highest log-odds of a pair with a record that is known to fit several things."""
_PATIENCE = 3


class Answers:
    """The latest answer on each pair stands."""

    def __init__(self) -> None:
        self.given: dict[tuple[int, int], bool] = {}

    def add(self, a: int, b: int, same: bool) -> None:
        if a != b:
            self.given[min(a, b), max(a, b)] = same

    def said(self, same: bool) -> list[tuple[int, int]]:
        return [pair for pair, said in self.given.items() if said == same]

    def ends(self, same: bool) -> Ints:
        """The firsts and the seconds of the pairs with this answer."""
        return np.array(self.said(same), np.int64).reshape(-1, 2).T

    def between(self, row_of: Ints) -> "Answers":
        """The same answers, about the records' rows."""
        answers = Answers()
        for (a, b), same in self.given.items():
            answers.add(int(row_of[a]), int(row_of[b]), same)
        return answers

    def groups(self, count: int) -> Ints:
        """A number for each record, equal for those that the merges put together."""
        return arrays.components(count, *self.ends(True))

    def implied(self, count: int, a: Ints, b: Ints) -> Ints:
        """For each pair, 1 if the answers put it together, -1 if apart, and else 0."""
        groups = self.groups(count)
        dismissed = arrays.pair_codes(*groups[self.ends(False)])
        apart = np.isin(arrays.pair_codes(groups[a], groups[b]), dismissed)
        return np.where(groups[a] == groups[b], 1, -1 * apart)


def vague_rows(table: Table, answers: Answers) -> Flags:
    """The rows that are identical to both records of a dismissed pair, such as all "Untitled"."""
    a, b = table.contents[table.row_of[answers.ends(False)]]
    return np.isin(table.contents, a[a == b])


def question_on_copies(
    table: Table, answers: Answers, may_ask: Callable[[int, int], bool]
) -> tuple[int, int] | None:
    """Two identical records with only one value, such as "Untitled", to ask about.

    None once the answers have shown that such copies are one thing.
    """
    rows, given = table.row_of, answers.given.items()
    said = {int(rows[a]): same for (a, b), same in given if rows[a] == rows[b]}
    if 2 * sum(said.values()) - len(said) >= _PATIENCE:
        return None
    counts = np.bincount(rows)
    for row in sorted(np.flatnonzero(counts > 1).tolist(), key=lambda row: -counts[row]):
        if row not in said and sum(bool(column.cells[row]) for column in table.columns) == 1:
            first, second, *_ = sorted(table.members[row])
            if may_ask(first, second):
                return first, second
    return None
