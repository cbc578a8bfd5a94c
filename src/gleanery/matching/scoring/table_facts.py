"""Facts about a whole table that say how likely it is to hold duplicates at all.

A tidy catalogue has look-alikes that always differ in something. A table with repeats also has
rows that differ in nothing but how they are written.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from gleanery.matching.arrays import Doubles, Flags, Floats
from gleanery.matching.columns.column import Column
from gleanery.matching.columns.table import Table
from gleanery.matching.compare.evidence import Evidence, TableComparer
from gleanery.matching.scoring.estimate import Odds

_SLIGHT = -0.2  # a signal of less weight is a shade of meaning, not a difference

_SAMPLE = 50_000
_IMAGINED_ROWS = 10  # so that a few rows prove little


class ColumnEvidence(NamedTuple):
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
    table: Table, comparison: TableComparer, evidence: Evidence, fitted: Doubles
) -> ColumnEvidence:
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
    return ColumnEvidence(columns, gain, cost, fitted_cost, differs, x & y, x != y)


class TableFacts(NamedTuple):
    shares: dict[str, float]
    agreement_rates: list[float]
    """For each column but the name, how often it agrees where all else says one thing."""
    variant_scores: list[float]
    """Above 0 where it then agrees less than by chance, as a size does among a model's sizes."""


def to_opposition(costs: Floats) -> Floats:
    """What the columns hold against each pair, as a share from 0 to 1."""
    return np.asarray(1 - np.exp(-costs / 3))


def find_table_facts(
    table: Table, comparison: TableComparer, evidence: Evidence, odds: Odds
) -> TableFacts:
    sample = evidence.only(np.arange(0, len(odds), len(odds) // _SAMPLE + 1))
    columns = weigh_columns(table, comparison, sample, comparison.weights)
    otherwise = comparison.starting_odds(sample) - columns.gain + columns.cost
    unlike = table.contents[sample.a] != table.contents[sample.b]
    sure = expit(otherwise - 2) * columns.both * unlike
    total = sure.sum(axis=1)
    agreement_rates = ((sure * (1 - columns.differs)).sum(axis=1) + 1) / (total + 2)
    by_chance = total * np.array([_chance_of_agreeing(column) for column in columns.columns])
    variant_scores = np.log((by_chance + 3) / ((sure * (columns.differs < 0.1)).sum(axis=1) + 3))
    shares = _find_shares(table, comparison, evidence, odds)
    return TableFacts(shares, agreement_rates.tolist(), variant_scores.tolist())


def _chance_of_agreeing(column: Column) -> float:
    counts = np.bincount(column.distinct[1][column.has_value]).astype(float)
    return float(counts @ (counts - 1) / max(counts.sum() * (counts.sum() - 1), 1))


def _find_shares(
    table: Table, comparison: TableComparer, evidence: Evidence, odds: Odds
) -> dict[str, float]:
    a, b = evidence.a, evidence.b
    against = comparison.cost_of_fields(evidence)
    opposed = to_opposition(against)
    same_name = table.names[a] == table.names[b]
    spellings = table.label.distinct[1] if table.label else table.contents
    respelt = (spellings[a] != spellings[b]) & (comparison.values(evidence, "label words") > 0.97)
    clean = (odds > 2) & (against < 0.5)
    reworded = ~same_name & (comparison.values(evidence, "label conflict") < 0.1)

    def of_rows(pairs: Flags) -> float:
        has_one = np.bincount(table.row_of, minlength=table.size) > 1
        has_one[a[pairs]] = has_one[b[pairs]] = True
        return float((has_one.sum() + 1) / (table.size + _IMAGINED_ROWS))

    def opposed_among(pairs: Flags) -> float:
        return float((opposed[pairs].sum() + 1) / (pairs.sum() + 5))

    return {
        "matched": of_rows(odds > 0),
        "matched cleanly": of_rows(clean),
        "matched though reworded": of_rows(clean & reworded),
        "matched though respelt": of_rows(respelt & (odds > 0)),
        "identical": of_rows(table.contents[a] == table.contents[b]),
        "close": of_rows(evidence.cosines > 0.85),
        "names repeated": of_rows(same_name),
        "namesakes": opposed_among(same_name),
        "near namesakes": opposed_among(comparison.name_odds(evidence) > 0),
        "partners": float(np.log1p(2 * expit(odds).sum() / (table.size + _IMAGINED_ROWS))),
        "rows": float(np.log(np.clip(table.size, 1, 500))),
    }
