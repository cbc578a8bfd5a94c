"""Gathers every field's signals for the pairs worth comparing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gleanery.matching import bags, blocking
from gleanery.matching.bags import Flags, Floats, Ints
from gleanery.matching.compare_keys import KeyComparer
from gleanery.matching.compare_models import ModelComparer
from gleanery.matching.compare_names import NameComparer
from gleanery.matching.compare_points import PointComparer
from gleanery.matching.compare_texts import ProseComparer, TextComparer
from gleanery.matching.compare_values import DateComparer, NumberComparer
from gleanery.matching.signals import Comparer, Signal
from gleanery.matching.table import Column, Table

_COMPARERS: dict[str, Callable[[Table, Column], Comparer]] = {
    "long_text": ProseComparer,
    "number": NumberComparer,
    "point": PointComparer,
    **dict.fromkeys(("url", "email", "phone", "code"), KeyComparer),
    **dict.fromkeys(("date", "year", "clock"), DateComparer),
}
_BY_NAME, _BY_ALL = 8, 14
_FADING = 0.8  # fields overlap, so each further one that agrees counts for less
_MANY_DIFFERENCES = 4  # namesakes, whom a sparse third record must not tie together
_HOPELESS = -17.0
_PAIRS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Evidence:
    """Pairs of rows, with a < b, and what comparing them showed."""

    a: Ints
    b: Ints
    values: Floats
    """A row for each pair and a column for each signal."""
    seen: Flags
    """A column for each signal that has `seen`."""
    wording: NDArray[np.object_]
    """How the two names compare, in words."""
    clashes: Flags
    vetoes: Flags
    copies: Flags
    """The two say the same, and nothing else in their source has their name."""

    def only(self, chosen: Flags | Ints) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))


class Comparison:
    def __init__(self, table: Table, vectors: Floats | None, check: Callable[[], None]) -> None:
        self._table, self._vectors, self._check = table, vectors, check
        self._name = NameComparer(table, table.label) if table.label else None
        self._fields: list[Comparer] = []
        if table.label and table.label.kind != "person":
            self._fields.append(ModelComparer(table, table.label))
        for column in table.columns:
            check()
            if column is not table.label:
                self._fields.append(_COMPARERS.get(column.kind, TextComparer)(table, column))
        listings = bags.numbered(zip(table.names.tolist(), table.sources.tolist(), strict=True))[1]
        versions = np.unique(listings << 32 | table.contents) >> 32
        self._versions = np.bincount(versions)[listings]
        nothing = np.zeros(0, np.int64)
        self.signals = self._signals(nothing, nothing)[0]
        """The columns of any evidence, without values."""
        self.weights = np.array([signal.weight for signal in self.signals])

    def search(self, rows: Ints) -> Evidence:
        """The pairs of these rows with any other that have some hope."""
        a, b, _ = bags.distinct_pairs(*self._candidates(rows))
        first = self.compare(a, b, hopeful=True)
        odds = self._odds(first)
        likely = (odds > -2) & ~first.vetoes
        x, y = blocking.second_neighbours(first.a[likely], first.b[likely], odds[likely])
        new = np.setdiff1d(bags.pair_codes(x, y), bags.pair_codes(a, b))
        return Evidence.joined([first, self.compare(*bags.pairs_of(new))])

    def compare(self, a: Ints, b: Ints, *, hopeful: bool = False) -> Evidence:
        parts = []
        for batch in bags.batches(max(len(a), 1), _PAIRS_AT_ONCE):
            part = self._evidence(a[batch], b[batch])
            parts.append(part.only(self._odds(part) > _HOPELESS) if hopeful else part)
        return Evidence.joined(parts)

    def _odds(self, evidence: Evidence) -> Floats:
        return np.asarray(evidence.values @ self.weights.astype(np.float32) - self._table.surprise)

    def _candidates(self, rows: Ints) -> tuple[Ints, Ints]:
        terms = [(bags.bag_matrix(self._name.terms())[0], 1.5)] if self._name else []
        for comparer in self._fields:
            self._check()
            terms.append((bags.bag_matrix(comparer.terms())[0], 1.0))
        views = [(terms, _BY_ALL)] * bool(terms) + [(terms[:1], _BY_NAME)] * bool(self._name)
        found = [np.zeros((2, 0), np.int64)]
        for view, count in views:
            found.append(blocking.neighbours(blocking.term_vectors(view), rows, count, self._check))
        a, b = np.concatenate(found, axis=1)
        return a, b

    def _evidence(self, a: Ints, b: Ints) -> Evidence:
        signals, wording = self._signals(a, b)

        def any_of(chosen: list[Signal], least: float = 0) -> Flags:
            shown = [np.zeros(len(a), bool), *(s.values > least for s in chosen)]
            return np.asarray(np.any(shown, axis=0))

        table = self._table
        against = any_of([s for s in signals if s.weight < 0 and s.reason], 0.2)
        differing = [s.values > 0.8 for s in signals if s.key.endswith(" differs") and s.reason]
        differences = np.sum([np.zeros(len(a), bool), *differing], axis=0)
        versions = np.where(table.contents[a] == table.contents[b], 1, 2)
        seen = [signal.seen for signal in signals if signal.seen is not None]
        return Evidence(
            a,
            b,
            values=np.array([signal.values for signal in signals], np.float32).T,
            seen=np.array(seen, bool).reshape(len(seen), len(a)).T,
            wording=wording,
            clashes=any_of([s for s in signals if s.force]) | (differences >= _MANY_DIFFERENCES),
            vetoes=any_of([signal for signal in signals if signal.force == "veto"]),
            copies=(table.names[a] == table.names[b]) & ~against & (self._versions[a] <= versions),
        )

    def _signals(self, a: Ints, b: Ints) -> tuple[list[Signal], NDArray[np.object_]]:
        signals = [Signal("any pair", np.ones(len(a)), 1.0)]
        likeness, wording = np.ones(len(a), np.float32), np.full(len(a), "", object)
        if self._name:
            named, likeness, wording = self._name.compare(a, b)
            signals += named
        for comparer in self._fields:
            self._check()
            signals += comparer.compare(a, b)
        if self._vectors is not None:
            cosines = np.einsum("ij,ij->i", self._vectors[a], self._vectors[b])
            signals.append(
                Signal("meaning", ((cosines - 0.6) / 0.4).clip(0, 1) - 0.5, 1.0, "similar meaning")
            )
        return _tempered(signals, likeness), wording


def _tempered(signals: list[Signal], likeness: Floats) -> list[Signal]:
    """Agreements count in full only where the names allow it: two shows may share all the rest."""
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
            result.append(Signal(f"{gain.key} alone", values * (1 - likeness), weight, gain.reason))
        else:
            result.append(replace(gain, values=values * (likeness + (1 - likeness) * alone)))
    return result
