"""A user's merges and dismissals, and what they imply for other pairs and for identical rows."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from gleanery.matching import arrays
from gleanery.matching.arrays import Flags, Ints
from gleanery.matching.columns.table import Table

VAGUE = -1.0
"""The highest log-odds of a pair with a record that is known to fit several things."""
_PATIENCE = 3


class Answers:
    """The latest answer on each pair stands."""

    def __init__(self, answers: Iterable[tuple[int, int, bool]]) -> None:
        self.given: dict[tuple[int, int], bool] = {}
        for answer in answers:
            self.add(*answer)

    def add(self, a: int, b: int, same: bool) -> None:
        if a != b:
            self.given[min(a, b), max(a, b)] = same

    def said(self, same: bool) -> list[tuple[int, int]]:
        return [pair for pair, said in self.given.items() if said == same]

    def ends(self, same: bool) -> Ints:
        """The firsts and the seconds of the pairs with this answer."""
        return np.array(self.said(same), np.int64).reshape(-1, 2).T

    def between(self, places: Ints) -> "Answers":
        """The same answers, about the places that the records have."""
        return Answers((int(places[a]), int(places[b]), s) for (a, b), s in self.given.items())

    def groups(self, count: int) -> Ints:
        """A number for each record, equal for those that the merges put together."""
        merged = self.ends(True)
        graph = coo_matrix((np.ones(merged.shape[1]), tuple(merged)), shape=(count, count))
        return np.asarray(connected_components(graph, directed=False)[1], np.int64)

    def implied(self, count: int, a: Ints, b: Ints) -> Ints:
        """For each pair, 1 if the answers put it together, -1 if apart, and else 0."""
        groups = self.groups(count)
        dismissed = self.ends(False)
        apart = np.isin(
            arrays.pair_codes(groups[a], groups[b]), arrays.pair_codes(*groups[dismissed])
        )
        return np.where(groups[a] == groups[b], 1, -1 * apart)


def vague_rows(table: Table, answers: Answers) -> Flags:
    """The rows that say the same as both records of a dismissed pair, as "Untitled" might."""
    a, b = table.contents[table.row_of[answers.ends(False)]]
    return np.isin(table.contents, a[a == b])


def question_on_copies(
    table: Table, answers: Answers, may_ask: Callable[[int, int], bool]
) -> tuple[int, int] | None:
    """Two copies of a much repeated bare name, until such copies have proved to be one thing."""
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
