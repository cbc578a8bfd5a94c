"""Gathers every field's signals for the pairs worth comparing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from gleanery.matching import arrays
from gleanery.matching.arrays import Flags, Floats, Ints
from gleanery.matching.columns.column import Column
from gleanery.matching.columns.kinds import infer_kind
from gleanery.matching.columns.table import Table
from gleanery.matching.compare import blocking
from gleanery.matching.compare.dates_and_numbers import DateComparer, NumberComparer
from gleanery.matching.compare.keys import KeyComparer
from gleanery.matching.compare.model_numbers import ModelComparer
from gleanery.matching.compare.names import NameComparer
from gleanery.matching.compare.places import AddressComparer, AddressLabelComparer, PointComparer
from gleanery.matching.compare.signals import (
    Comparer,
    Signal,
    discount_implied,
    distinguishing_signals,
    find_implications,
)
from gleanery.matching.compare.texts import ProseComparer, TextComparer

_COMPARERS: dict[str, Callable[[Table, Column], Comparer]] = {
    "long_text": ProseComparer,
    "number": NumberComparer,
    "point": PointComparer,
    "address": AddressComparer,
    **dict.fromkeys(("url", "email", "phone", "code"), KeyComparer),
    **dict.fromkeys(("date", "year", "clock"), DateComparer),
}
_BY_NAME, _BY_ALL = 8, 14
_FADING = 0.8  # fields overlap, so each further one that agrees counts for less
_MANY_DIFFERENCES = 4  # this many differing columns are a clash, as between namesakes
_CROWD = 10  # with this many close partners, a row may have more than a search returns
_HOPELESS = -17.0
_PAIRS_AT_ONCE = 5000  # each word of a text is tried against each of the other, in memory


@dataclass(frozen=True)
class Evidence:
    """Pairs of rows, with a < b, and what comparing them showed."""

    a: Ints
    b: Ints
    values: arrays.Matrix
    """A row for each pair and a column for each signal."""
    seen: Flags
    """A column for each signal that has `seen`."""
    wording: NDArray[np.object_]
    """How the two names compare, in words."""
    cosines: Floats
    """How alike the two rows are, by all their terms."""
    clashes: Flags
    vetoes: Flags
    copies: Flags
    """The two have one name and no difference, and no other row in their source has that name."""

    def total(self, weights: ArrayLike) -> Floats:
        """For each pair, the weighted sum of its signals."""
        return np.asarray(self.values @ np.asarray(weights, np.float32))

    def only(self, chosen: Flags | Ints) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        def join(name: str) -> Any:
            pieces = [getattr(part, name) for part in parts]
            return sparse.vstack(pieces, "csr") if name == "values" else np.concatenate(pieces)

        return cls(*(join(field.name) for field in fields(cls)))


class TableComparer:
    def __init__(self, table: Table, vectors: Floats | None) -> None:
        self.table, self._vectors, self._check = table, vectors, table.check
        self._name = NameComparer(table, table.label) if table.label else None
        self._fields: list[tuple[int | None, Comparer]] = []
        if table.label and table.label.kind != "person":
            self._fields.append((None, ModelComparer(table, table.label)))
            if infer_kind(table.label) == "address":
                self._fields.append((None, AddressLabelComparer(table, table.label)))
        for place, column in enumerate(table.columns):
            table.check()
            if column is not table.label:
                comparer = _COMPARERS.get(column.kind, TextComparer)(table, column)
                self._fields.append((place, comparer))
        self._implications = find_implications(table)
        self._views = self._term_views()
        listings = arrays.factorize(table.names << 32 | table.sources)[1]
        self._versions = arrays.count_distinct(listings, table.contents)[listings]
        """For each row, the number of different rows that its source has under its name."""
        nothing = np.zeros(0, np.int64)
        self.signals = self._signals(nothing, nothing)[0]
        """What each column of `Evidence.values` stands for. These signals hold no values."""
        self.weights = np.array([signal.weight for signal in self.signals])

    def with_partners(self, rows: Ints) -> Ints:
        """The rows and those like them, whose other pairs are needed to score the rows' own."""
        return np.union1d(rows, self._candidates(rows)[1])

    def search(self, rows: Ints) -> Evidence:
        """The candidate pairs that hold one of these rows, without the hopeless ones."""
        a, b, _ = arrays.distinct_pairs(*self._candidates(rows))
        first = self.compare(a, b, hopeful=True)
        odds = self.starting_odds(first)
        likely = (odds > -2) & ~first.vetoes
        x, y = blocking.second_neighbours(first.a[likely], first.b[likely], odds[likely])
        close = odds > -4
        partners = np.bincount(np.append(first.a[close], first.b[close]), None, self.table.size)
        far = blocking.far_neighbours(self._views[0], rows[partners[rows] >= _CROWD], self._check)
        codes = np.append(arrays.pair_codes(x, y), arrays.pair_codes(*far))
        new = np.setdiff1d(codes, arrays.pair_codes(a, b))
        return Evidence.joined([first, self.compare(*arrays.pairs_of(new))])

    def compare(self, a: Ints, b: Ints, *, hopeful: bool = False) -> Evidence:
        parts = []
        for batch in arrays.batches(max(len(a), 1), _PAIRS_AT_ONCE):
            part = self._evidence(a[batch], b[batch])
            if hopeful:  # rows of one name stay, for an answer may yet make them one thing
                is_one_name = self.table.names[part.a] == self.table.names[part.b]
                part = part.only((self.starting_odds(part) > _HOPELESS) | is_one_name)
            parts.append(part)
        return Evidence.joined(parts)

    def starting_odds(self, evidence: Evidence) -> Floats:
        return evidence.total(self.weights) - np.float32(self.table.surprise)

    def name_odds(self, evidence: Evidence) -> Floats:
        weights = [signal.weight * signal.is_of_name for signal in self.signals]
        return evidence.total(weights) - np.float32(self.table.surprise)

    def cost_of_fields(self, evidence: Evidence) -> Floats:
        """All that the columns beside the name hold against each pair."""
        return evidence.total([max(-s.weight, 0) * (s.column is not None) for s in self.signals])

    def values(self, evidence: Evidence, key: str) -> Floats:
        """One of the names' signals, and 0 if the table does not have it."""
        return evidence.total([s.key == key and s.is_of_name for s in self.signals])

    def _term_views(self) -> list[arrays.Matrix]:
        """The rows as vectors of all their terms, and of their names' alone."""
        terms = [(arrays.bag_matrix(self._name.terms())[0], 1.5)] if self._name else []
        for _, comparer in self._fields:
            self._check()
            terms.append((arrays.bag_matrix(comparer.terms())[0], 1.0))
        if not terms:
            return [arrays.Matrix((self.table.size, 1), dtype=np.float32)]
        views = [terms, terms[:1]] if self._name and self._fields else [terms]
        return [blocking.term_vectors(view) for view in views]

    def _candidates(self, rows: Ints) -> Ints:
        found = [
            blocking.neighbours(view, rows, count, self._check)
            for view, count in zip(self._views, (_BY_ALL, _BY_NAME), strict=False)
        ]
        return np.concatenate(found, axis=1)

    def _evidence(self, a: Ints, b: Ints) -> Evidence:
        signals, wording = self._signals(a, b)

        def any_of(chosen: list[Signal], least: float = 0) -> Flags:
            shown = [np.zeros(len(a), bool), *(s.values > least for s in chosen)]
            return np.asarray(np.any(shown, axis=0))

        table = self.table
        against = any_of([s for s in signals if s.weight < 0 and s.reason], 0.2)
        differing = [s.values > 0.8 for s in signals if s.key.endswith(" differs") and s.reason]
        differences = np.sum([np.zeros(len(a), bool), *differing], axis=0)
        many = max(_MANY_DIFFERENCES, 0.4 * len(table.columns))
        versions = np.where(table.contents[a] == table.contents[b], 1, 2)
        seen = [signal.seen for signal in signals if signal.seen is not None]
        return Evidence(
            a,
            b,
            values=_matrix_of(signals, len(a)),
            seen=np.array(seen, bool).reshape(len(seen), len(a)).T,
            wording=wording,
            cosines=arrays.products(self._views[0], self._views[0], a, b),
            clashes=any_of([s for s in signals if s.force]) | (differences >= many),
            vetoes=any_of([signal for signal in signals if signal.force == "veto"]),
            copies=(table.names[a] == table.names[b]) & ~against & (self._versions[a] <= versions),
        )

    def _signals(self, a: Ints, b: Ints) -> tuple[list[Signal], NDArray[np.object_]]:
        signals = [Signal("any pair", np.ones(len(a)), 1.0)]
        likeness, wording = np.ones(len(a), np.float32), np.full(len(a), "", object)
        if self._name:
            named, likeness, wording = self._name.compare(a, b)
            signals += named
        for place, comparer in self._fields:
            self._check()
            found = comparer.compare(a, b)
            if place is not None:
                column = self.table.columns[place]
                found += distinguishing_signals(self.table, column, found)
                found = [signal.about(column, place) for signal in found]
            signals += found
        signals = discount_implied(signals, self._implications, a, b)
        if self._vectors is not None:
            cosines = np.einsum("ij,ij->i", self._vectors[a], self._vectors[b])
            meaning = ((cosines - 0.6) / 0.4).clip(0, 1) - 0.5
            signals.append(Signal("meaning", meaning, 1.0, "similar meaning"))
        return _discount_agreements(signals, likeness), wording


def _matrix_of(signals: list[Signal], count: int) -> arrays.Matrix:
    """Sparse, since a wide table has hundreds of signals and a pair shows few."""
    pairs = [np.flatnonzero(signal.values).astype(np.int32) for signal in signals]
    values = [s.values[at].astype(np.float32) for s, at in zip(signals, pairs, strict=True)]
    parts = np.concatenate(values), np.concatenate(pairs), np.cumsum([0, *map(len, pairs)])
    return sparse.csc_matrix(parts, shape=(count, len(signals))).tocsr()


def _discount_agreements(signals: list[Signal], likeness: Floats) -> list[Signal]:
    """Scales down agreements where the names differ, as two shows may share venue, date and price.

    Each further agreement also counts for less than the one before.
    """
    gains = [signal for signal in signals if signal.alone is not None]
    result = [signal for signal in signals if signal.alone is None]
    for signal in result:
        if signal.force:
            likeness = likeness * (signal.values == 0)
    worth = np.array([gain.values * gain.weight for gain in gains])
    places = np.argsort(np.argsort(-worth, axis=0, kind="stable"), axis=0)
    for gain, place in zip(gains, places, strict=True):
        values = gain.values * _FADING**place
        alone = gain.alone or 0
        weight = gain.weight * alone
        if gain.seen is None:
            result.append(replace(gain, values=values * likeness))
            rest = values * (1 - likeness)
            result.append(replace(gain, key=f"{gain.key} alone", values=rest, weight=weight))
        else:
            result.append(replace(gain, values=values * (likeness + (1 - likeness) * alone)))
    return result
