"""Facts about a whole table that say how likely it is to hold duplicates at all.

A tidy catalogue has look-alikes that always differ in something. A table with repeats also has
rows that differ in nothing but how they are written.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from gleanery.matching.bags import Flags
from gleanery.matching.column_worths import weigh_columns
from gleanery.matching.evidence import Comparison, Evidence
from gleanery.matching.rivals import Odds
from gleanery.matching.table import Column, Table

_SAMPLE = 50_000
_IMAGINED_ROWS = 10  # so that a few rows prove little


class TableFacts(NamedTuple):
    shares: dict[str, float]
    steadiness: list[float]
    """For each column but the name, how often it agrees where all else says one thing."""
    keyness: list[float]
    """Above 0 where it then agrees less than by chance, as a size does among a model's sizes."""


def find_table_facts(
    table: Table, comparison: Comparison, evidence: Evidence, odds: Odds
) -> TableFacts:
    sample = evidence.only(np.arange(0, len(odds), len(odds) // _SAMPLE + 1))
    columns = weigh_columns(table, comparison, sample, comparison.weights)
    otherwise = comparison.starting_odds(sample) - columns.gain + columns.cost
    unlike = table.contents[sample.a] != table.contents[sample.b]
    sure = expit(otherwise - 2) * columns.both * unlike
    total = sure.sum(axis=1)
    steadiness = ((sure * (1 - columns.differs)).sum(axis=1) + 1) / (total + 2)
    by_chance = total * np.array([_chance_of_agreeing(column) for column in columns.columns])
    keyness = np.log((by_chance + 3) / ((sure * (columns.differs < 0.1)).sum(axis=1) + 3))
    shares = _find_shares(table, comparison, evidence, odds)
    return TableFacts(shares, steadiness.tolist(), keyness.tolist())


def _chance_of_agreeing(column: Column) -> float:
    counts = np.bincount(column.distinct[1][column.has_value]).astype(float)
    return float(counts @ (counts - 1) / max(counts.sum() * (counts.sum() - 1), 1))


def _find_shares(
    table: Table, comparison: Comparison, evidence: Evidence, odds: Odds
) -> dict[str, float]:
    a, b = evidence.a, evidence.b
    against = comparison.cost_of_fields(evidence)
    opposed = 1 - np.exp(-against / 3)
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
