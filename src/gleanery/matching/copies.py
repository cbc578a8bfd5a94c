"""Identical records are one thing, unless the curator says that what they hold is too little."""

from collections.abc import Callable

import numpy as np

from gleanery.matching.answers import Answers
from gleanery.matching.bags import Flags
from gleanery.matching.table import Table

VAGUE = -1.0
"""The highest log-odds of a pair with a record that is known to fit several things."""

_PATIENCE = 3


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
