"""Sums a pair's signals by column: what each says for the pair, and against it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gleanery.matching.bags import Doubles, Flags, Floats
from gleanery.matching.evidence import Comparison, Evidence
from gleanery.matching.table import Column, Table

_SLIGHT = -0.2  # a signal of less weight is a shade of meaning, not a difference


class ColumnWorths(NamedTuple):
    """Each array has a row for each column but the name, and a column for each pair."""

    columns: Sequence[Column]
    gain: Floats
    cost: Floats
    fitted_cost: Floats
    differs: Floats
    """From 0 to 1."""
    both: Flags
    one_sided: Flags


def weigh_columns(
    table: Table, comparison: Comparison, evidence: Evidence, fitted: Doubles
) -> ColumnWorths:
    places = [place for place, column in enumerate(table.columns) if column is not table.label]
    columns = [table.columns[place] for place in places]
    gain, cost, fitted_cost, differs = np.zeros((4, len(places), len(evidence.a)), np.float32)
    by_signal = evidence.values.tocsc()
    for at, signal in enumerate(comparison.signals):
        if signal.column is None:
            continue
        row, stored = places.index(signal.column), slice(*by_signal.indptr[at : at + 2])
        pairs, values = by_signal.indices[stored], by_signal.data[stored]
        if signal.weight > 0:
            gain[row, pairs] += values * signal.weight
        else:
            cost[row, pairs] -= values * signal.weight
            fitted_cost[row, pairs] -= values * fitted[at]
        if signal.weight < _SLIGHT:
            differs[row, pairs] = np.maximum(differs[row, pairs], values.clip(0, 1))
    filled = np.array([c.has_value for c in columns], bool).reshape(len(columns), table.size)
    x, y = filled[:, evidence.a], filled[:, evidence.b]
    return ColumnWorths(columns, gain, cost, fitted_cost, differs, x & y, x != y)
