"""Describes each pair in terms that name no column, so that one model serves every table.

A pair is described by itself, beside the other pairs of its two rows, and by facts about the
whole table. After a change here or in a comparer, fit the model again: `benchmarks/pair_model`.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from gleanery.matching import arrays
from gleanery.matching.arrays import Doubles, Flags, Floats, Ints
from gleanery.matching.columns.column import Column
from gleanery.matching.columns.table import Table
from gleanery.matching.compare.evidence import Evidence, TableComparer
from gleanery.matching.compare.model_numbers import squeeze
from gleanery.matching.scoring.estimate import Model, Odds
from gleanery.matching.scoring.objections import Objections
from gleanery.matching.words import plain, words_of

_SLIGHT = -0.2  # a signal of less weight is a shade of meaning, not a difference

_SAMPLE = 50_000
_PRIOR_ROWS = 10  # so that a few rows prove little
_MOST, _FEWEST_REPEATED = 0.45, 40
_DISPUTED_RATES = (0.05, 0.45)

_MAX_TEXT = 300
_WITH_DIGIT = re.compile(r"(?<!\S)[^\s\d]*\d\S*")

Features = dict[str, Floats]
_HOPELESS = -12.0  # a pair whose first estimate is lower is not described
_NEIGHBOURS = (1, 7)  # a pair is measured against each row's second and eighth best
_PAIRS_AT_ONCE = 30_000


class ColumnScores(NamedTuple):
    """Each array has a row for each column but the name, and a column for each pair."""

    columns: Sequence[Column]
    gain: Floats
    cost: Floats
    fitted_cost: Floats
    differs: Floats
    """From 0 to 1."""
    both: Flags
    one_sided: Flags


def weigh_columns(comparison: TableComparer, evidence: Evidence, fitted: Doubles) -> ColumnScores:
    table = comparison.table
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
    return ColumnScores(columns, gain, cost, fitted_cost, differs, x & y, x != y)


class TableFacts(NamedTuple):
    """Facts about a whole table that say how likely it is to hold duplicates at all.

    A tidy catalogue has look-alikes that always differ in something. A table with duplicates also
    has rows that differ only in how they are written.
    """

    shares: dict[str, float]
    agreement_rates: list[float]
    """For each column but the name, how often it agrees in pairs that the rest call a match."""
    variant_scores: list[float]
    """Above 0 where it then agrees less than by chance, as a size does among a model's sizes."""
    is_loose: bool
    """Whether it is seen to list most things more than once."""
    disputed_rate: float
    """How likely at most a pair is one thing when there is an objection to it. Such duplicates
    come with undisputed ones, so look-alikes in a table that has none are hardly doubtful."""


def to_opposition(costs: Floats) -> Floats:
    """What the columns hold against each pair, as a share from 0 to 1."""
    return np.asarray(1 - np.exp(-costs / 3))


def find_table_facts(
    comparison: TableComparer, evidence: Evidence, odds: Odds, objections: Objections
) -> TableFacts:
    table = comparison.table
    sample = evidence.only(np.arange(0, len(odds), len(odds) // _SAMPLE + 1))
    columns = weigh_columns(comparison, sample, comparison.weights)
    otherwise = comparison.starting_odds(sample) - columns.gain + columns.cost
    unlike = table.contents[sample.a] != table.contents[sample.b]
    sure = expit(otherwise - 2) * columns.both * unlike
    total = sure.sum(axis=1)
    agreement_rates = ((sure * (1 - columns.differs)).sum(axis=1) + 1) / (total + 2)
    by_chance = total * np.array([_chance_of_agreeing(column) for column in columns.columns])
    variant_scores = np.log((by_chance + 3) / ((sure * (columns.differs < 0.1)).sum(axis=1) + 3))
    shares = _find_shares(comparison, evidence, odds)
    is_disputed = objections.parted | objections.doubted | objections.reworded
    undisputed = _count_rows(table, evidence, (odds > 1) & ~is_disputed, copies=True)
    disputed = _count_rows(table, evidence, (odds > -2) & is_disputed, copies=False)
    shares["matched undisputed"] = (undisputed + 1) / (table.size + _PRIOR_ROWS)
    shares["undisputed share"] = (undisputed + 2) / (undisputed + disputed + 4)
    return TableFacts(
        shares,
        agreement_rates.tolist(),
        variant_scores.tolist(),
        is_loose=undisputed >= _MOST * table.size + _FEWEST_REPEATED,
        disputed_rate=float(np.clip((undisputed / 2 + 1) / max(disputed, 1), *_DISPUTED_RATES)),
    )


def _count_rows(table: Table, evidence: Evidence, pairs: Flags, *, copies: bool) -> int:
    """The rows in these pairs; with `copies`, also those that stand for several records."""
    has_one = (np.bincount(table.row_of, minlength=table.size) > 1) & copies
    has_one[evidence.a[pairs]] = has_one[evidence.b[pairs]] = True
    return int(has_one.sum())


def _chance_of_agreeing(column: Column) -> float:
    counts = np.bincount(column.distinct[1][column.has_value]).astype(float)
    return float(counts @ (counts - 1) / max(counts.sum() * (counts.sum() - 1), 1))


def _find_shares(comparison: TableComparer, evidence: Evidence, odds: Odds) -> dict[str, float]:
    table, a, b = comparison.table, evidence.a, evidence.b
    against = comparison.cost_of_fields(evidence)
    opposed = to_opposition(against)
    same_name = table.names[a] == table.names[b]
    spellings = table.label.distinct[1] if table.label else table.contents
    respelt = (spellings[a] != spellings[b]) & (comparison.values(evidence, "label words") > 0.97)
    clean = (odds > 2) & (against < 0.5)
    reworded = ~same_name & (comparison.values(evidence, "label conflict") < 0.1)

    def of_rows(pairs: Flags) -> float:
        return (_count_rows(table, evidence, pairs, copies=True) + 1) / (table.size + _PRIOR_ROWS)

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
        "partners": float(np.log1p(2 * expit(odds).sum() / (table.size + _PRIOR_ROWS))),
        "rows": float(np.log(np.clip(table.size, 1, 500))),
    }


class RowWords:
    def __init__(self, table: Table) -> None:
        columns = [
            column.for_rows([_words(text[:_MAX_TEXT]) for text in column.texts])
            for column in table.columns
            if column.kind != "point" and not column.per_row
        ]
        rows = ([word for words in columns for word in words[row]] for row in range(table.size))
        self._ones, vocabulary = arrays.bag_matrix(rows)
        holders = np.bincount(self._ones.indices, minlength=self._ones.shape[1])
        self._rarity = arrays.term_rarity(self._ones, 30)
        weighted = arrays.weighted(self._ones, self._rarity)
        self._unit = arrays.unit_rows(weighted)
        self._totals = np.ravel(weighted.sum(axis=1)) + 1e-6
        self._lengths = np.sqrt(np.ravel(weighted.power(2).sum(axis=1))) + 1e-6
        self._is_in_two = (holders == 2).astype(np.float32)
        is_code = np.array([*map(_is_code, vocabulary)] or [False])
        self._code_rarity = self._rarity * is_code / np.log(table.size + 30)

    def compare(self, a: Ints, b: Ints) -> dict[str, Floats]:
        squares, shared, sole, code = np.zeros((4, len(a)), np.float32)
        for part in arrays.batches(len(a)):
            both = arrays.Matrix(self._ones[a[part]].multiply(self._ones[b[part]]))
            squares[part], shared[part] = both @ self._rarity**2, both @ self._rarity
            sole[part] = both @ self._is_in_two
            code[part] = np.ravel(arrays.weighted(both, self._code_rarity).max(axis=1).toarray())
        return {
            "words cosine": squares / (self._lengths[a] * self._lengths[b]),
            "words within": shared / np.minimum(self._totals[a], self._totals[b]),
            "words only theirs": np.log1p(sole),
            "words code": code,
        }

    def pooled_cosines(self, a: Ints, b: Ints, likely: Flags, wanted: Flags) -> Floats:
        """For the wanted pairs, with each row's words pooled with those of its likely partners.

        What the partners share then outweighs what one listing happens to add.
        """
        size = self._unit.shape[0]
        partners = arrays.symmetric(size, a[likely], b[likely], np.ones(likely.sum(), np.float32))
        pooled = arrays.unit_rows(arrays.Matrix(self._unit + partners @ self._unit))
        return arrays.products(pooled, pooled, a[wanted], b[wanted])


def _words(text: str) -> list[str]:
    """Its words, and also the codes that `words_of` cuts up, such as KX-410B."""
    return [*words_of(text), *map(squeeze, _WITH_DIGIT.findall(plain(text)))]


def _is_code(word: str) -> bool:
    return len(word) >= 5 if word.isdecimal() else len(word) >= 3 and not word.isalpha()


class PairFeatures:
    def __init__(
        self, comparison: TableComparer, evidence: Evidence, model: Model, facts: TableFacts | None
    ) -> None:
        self._table = table = comparison.table
        self._comparison, self._evidence = comparison, evidence
        self._weights = model.weights
        a, b = evidence.a, evidence.b
        starting, alone = comparison.starting_odds(evidence), model.odds(table, evidence)
        self.estimate = settled = model.odds_among_rivals(table, evidence)
        self.rivals_cost = alone - settled
        self.objections = Objections(comparison, evidence)
        self.facts = facts or find_table_facts(comparison, evidence, settled, self.objections)
        hopeful = np.maximum(starting, settled) > _HOPELESS
        self._places = np.flatnonzero(hopeful)
        named, against = comparison.name_odds(evidence), comparison.cost_of_fields(evidence)
        words = RowWords(table)
        found: dict[str, NDArray[Any]] = {
            **words.compare(a, b),
            "odds starting": starting,
            "odds fitted": alone,
            "odds settled": settled,
            "odds of the names": named,
            "rivals cost": self.rivals_cost,
            "terms cosine": evidence.cosines,
        }
        self._found = {name: values[hopeful].astype(np.float32) for name, values in found.items()}
        self._found["words pooled"] = words.pooled_cosines(a, b, settled > 1, hopeful)
        context = _Context(table.size, a, b, hopeful)
        self._found |= context.standing("terms", evidence.cosines)
        self._found |= context.standing("words", found["words cosine"])
        self._found |= context.partners(expit(settled))
        self._found |= context.namesakes(expit(named + 1), to_opposition(against))

    def batches(self) -> Iterator[tuple[Ints, Features]]:
        """The indexes of some pairs in the evidence, and their features."""
        for part in arrays.batches(len(self._places), _PAIRS_AT_ONCE):
            places = self._places[part]
            evidence = self._evidence.only(places)
            columns = weigh_columns(self._comparison, evidence, self._weights)
            features: dict[str, Any] = {name: x[part] for name, x in self._found.items()}
            features |= self._of_names(evidence) | self._of_rows(evidence)
            features |= self._of_columns(columns)
            for name, fact in self.facts.shares.items():
                features[f"table {name}"] = np.full(len(places), fact, np.float32)
            yield places, {name: np.asarray(x, np.float32) for name, x in features.items()}

    def _of_names(self, evidence: Evidence) -> Features:
        signals = self._comparison.signals
        places = [place for place, signal in enumerate(signals) if signal.is_of_name]
        values = np.ascontiguousarray(evidence.values[:, places].toarray().T)
        features = {signals[place].key: row for place, row in zip(places, values, strict=True)}
        if "label rarity" in features:
            features["label rarity"] -= self._table.surprise
        return features

    def _of_rows(self, evidence: Evidence) -> dict[str, Flags]:
        table, a, b = self._table, evidence.a, evidence.b
        one_source = table.sources[a] == table.sources[b]
        return {
            "identical": table.contents[a] == table.contents[b],
            "same name": table.names[a] == table.names[b],
            "clash": evidence.clashes,
            "veto": evidence.vetoes,
            "people": np.full(len(a), table.is_of_people),
            "same source": one_source & (len(table.source_names) > 1),
            "other source": ~one_source,
        }

    def _of_columns(self, columns: ColumnScores) -> Features:
        seen, differing = columns.both.sum(axis=0), columns.differs.sum(axis=0)
        gains = np.sort(np.pad(columns.gain, ((2, 0), (0, 0))), axis=0)
        rates = np.array(self.facts.agreement_rates, np.float32)[:, None]
        variant_scores = np.array(self.facts.variant_scores, np.float32)[:, None]
        features = {
            "for in all": gains.sum(axis=0),
            "for best": gains[-1],
            "for second": gains[-2],
            "against in all": columns.cost.sum(axis=0),
            "against worst": columns.cost.max(axis=0, initial=0),
            "against fitted": columns.fitted_cost.sum(axis=0),
            "against steadiest": (columns.differs * rates).max(axis=0, initial=0),
            "against by steadiness": (columns.differs * -np.log(1.02 - rates)).sum(axis=0),
            "against in a key": (columns.differs * variant_scores).max(axis=0, initial=0),
            "fields compared": seen.clip(0, 8),
            "fields differing": differing.clip(0, 6),
            "fields differing share": differing / (seen + 0.5),
            "fields agreeing share": (seen - differing) / (seen + 0.5),
            "fields in one": columns.one_sided.sum(axis=0) / (len(columns.columns) + 1),
        }
        topics = np.array([c.topic if c.role == "detail" else c.role for c in columns.columns])
        for topic in set(topics.tolist()):
            features[f"for {topic}"] = columns.gain[topics == topic].sum(axis=0)
            features[f"against {topic}"] = columns.differs[topics == topic].max(axis=0)
        return features


class _Context:
    """Compares each pair with the other pairs of its two rows.

    Each of the two rows gives a figure, and these become a "low" and a "high" feature.
    """

    def __init__(self, size: int, a: Ints, b: Ints, wanted: Flags) -> None:
        self._size, self._a, self._b, self._wanted = size, a, b, wanted
        self._rows = np.concatenate([a, b])
        self._ends = np.stack([a[wanted], b[wanted]])

    def standing(self, name: str, scores: Floats) -> Features:
        """How far each pair lies behind a row's best, and ahead of its lesser ones."""
        both = np.tile(scores, 2)
        ranks = arrays.ranks(self._rows, both)

        def at_rank(rank: int) -> Floats:
            found = np.zeros(self._size, np.float32)
            found[self._rows[ranks == rank]] = both[ranks == rank]
            return found[self._ends]

        own = scores[self._wanted]
        features = _low_and_high(f"behind by {name}", at_rank(0) - own)
        for rank in _NEIGHBOURS:
            features |= _low_and_high(f"lead by {name} over {rank + 1}", own - at_rank(rank))
        return features

    def partners(self, chances: Floats) -> Features:
        """How many other partners the rows have, and how many of them are not the other's."""
        kept = chances > 0.05
        graph = arrays.symmetric(self._size, self._a[kept], self._b[kept], chances[kept])
        common = arrays.products(graph, graph, *self._ends)
        others = self._of_others(chances * kept)
        return {
            "partners shared": common / (others.min(axis=0) + 1),
            **_low_and_high("partners", np.log1p(others).clip(0, 2.5)),
            **_low_and_high("unshared partners", np.log1p((others - common).clip(0))),
        }

    def namesakes(self, alike: Floats, opposed: Floats) -> Features:
        """The share of a row's other look-alikes by name that its other fields speak against."""
        share = self._of_others(alike * opposed) / (self._of_others(alike) + 1)
        return _low_and_high("namesakes", share)

    def _of_others(self, values: Floats) -> Floats:
        totals = np.bincount(self._rows, np.tile(values, 2), self._size)
        return np.asarray(totals[self._ends] - values[self._wanted], np.float32).clip(0)


def _low_and_high(name: str, ends: Floats) -> Features:
    return {f"{name} low": ends.min(axis=0), f"{name} high": ends.max(axis=0)}
