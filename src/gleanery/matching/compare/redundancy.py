"""Counts once what several columns say together, such as an agency's name, website and director."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from gleanery.matching import arrays
from gleanery.matching.arrays import Flags, Floats, Ints
from gleanery.matching.columns.column import Column
from gleanery.matching.columns.table import Table
from gleanery.matching.compare.signals import Signal

_SAMPLE = 5000
_IMAGINED_PAIRS = 3  # so that two or three rows prove no rule
_NEARLY_ALWAYS = 0.7


@dataclass(frozen=True)
class Implication:
    """Rows that agree in one column nearly always agree in another."""

    values: Ints
    """A number for each row's value in the first column, and -1 for a blank."""
    implied: int
    """The place of the other."""
    strength: float


def find_implications(table: Table) -> list[Implication]:
    """Judged on rows that share a value with two or more other names, which repeats seldom do."""
    values = {
        place: _number_values(column)
        for place, column in enumerate(table.columns)
        if column is not table.label
    }
    varied_first = sorted(values, key=lambda place: -len(table.columns[place].distinct[0]))
    sharing = {place: _sharing_pairs(values[place], table.names) for place in values}
    found = []
    for first, second in combinations(varied_first, 2):
        if {table.columns[first].topic, table.columns[second].topic} == {"place", "contact"}:
            continue  # a site's own phone goes with its address, and yet is a second witness
        x, y = (values[second][rows] for rows in sharing[first])
        both = (x >= 0) & (y >= 0)
        rate = (both & (x == y)).sum() / (both.sum() + _IMAGINED_PAIRS)
        if rate > _NEARLY_ALWAYS:
            strength = min((rate - _NEARLY_ALWAYS) / 0.2, 1)
            found.append(Implication(values[first], second, float(strength)))
    return found


def discount_implied(
    signals: list[Signal], implications: list[Implication], a: Ints, b: Ints
) -> list[Signal]:
    """Take from each agreement the part that another column's agreement already implies."""
    implied: dict[int | None, Floats] = {}
    for rule in implications:
        holds: Flags = (rule.values[a] == rule.values[b]) & (rule.values[a] >= 0)
        share = holds * np.float32(rule.strength)
        implied[rule.implied] = np.maximum(implied.get(rule.implied, share), share)
    return [
        replace(signal, values=signal.values * (1 - implied[signal.column]))
        if signal.weight > 0 and signal.column in implied
        else signal
        for signal in signals
    ]


def _number_values(column: Column) -> Ints:
    cells, which = column.distinct
    numbers = arrays.numbered(" ".join(cell).casefold() for cell in cells)[1]
    return np.where(column.has_value, numbers[which], -1)


def _sharing_pairs(values: Ints, names: Ints) -> tuple[Ints, Ints]:
    """A sample of pairs of rows with one value and different names."""
    rows = np.flatnonzero(values >= 0)
    rows = rows[np.unique(values[rows] << 32 | names[rows], return_index=True)[1]]
    rows = np.random.default_rng(0).permutation(rows[np.bincount(values[rows])[values[rows]] > 2])
    rows = rows[np.argsort(values[rows], kind="stable")]
    firsts = np.flatnonzero(values[rows[:-1]] == values[rows[1:]])
    firsts = firsts[:: len(firsts) // _SAMPLE + 1]
    return rows[firsts], rows[firsts + 1]
