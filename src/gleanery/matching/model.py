"""A first estimate of each pair's odds: its signals, with weights fitted to the table at hand."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import expit

from gleanery.matching.bags import Doubles, Ints
from gleanery.matching.clustering import Pair, cluster
from gleanery.matching.evidence import Comparison, Evidence
from gleanery.matching.rivals import Odds, Rivalry, find_handicaps, find_overlaps, torn
from gleanery.matching.table import Table

HIGHEST = 0.995
"""The probability of the surest pair that is not a plain copy."""

_ROUNDS = 3
_VETOED = -6.0
_COPY = 3.0
_IMAGINED_MATCHES = 10  # the starting weights count as this many pairs


@dataclass
class Model:
    weights: Doubles
    rivalry: Rivalry

    def odds(self, table: Table, evidence: Evidence) -> Odds:
        """Each pair judged by itself."""
        odds: Odds = (evidence.values @ self.weights.astype(np.float32)).astype(
            float
        ) - table.surprise
        same = table.contents[evidence.a] == table.contents[evidence.b]
        same &= table.names[evidence.a] == table.names[evidence.b]
        odds[same] = np.maximum(odds[same], _COPY)
        odds[evidence.vetoes] = np.minimum(odds[evidence.vetoes], _VETOED)
        return odds

    def settled(self, table: Table, evidence: Evidence) -> Odds:
        """Each pair judged among its rivals."""
        a, b = evidence.a, evidence.b
        odds = self.rivalry.settle(table.sources, a, b, self.odds(table, evidence), evidence.copies)
        return odds - torn(table.size, a, b, odds, evidence.clashes & (odds < 0))

    def state(self, table: Table) -> dict[str, Any]:
        names = table.source_names
        return {
            "weights": self.weights.tolist(),
            "handicaps": {names[s]: value for s, value in self.rivalry.handicaps.items()},
            "overlaps": [[names[s], names[t], g] for (s, t), g in self.rivalry.overlaps.items()],
        }

    @classmethod
    def from_state(cls, table: Table, state: Mapping[str, Any]) -> Self:
        places = {name: place for place, name in enumerate(table.source_names)}
        handicaps = {places[s]: value for s, value in state["handicaps"].items() if s in places}
        overlaps = {
            (min(places[s], places[t]), max(places[s], places[t])): gain
            for s, t, gain in state["overlaps"]
            if s in places and t in places
        }
        return cls(np.array(state["weights"]), Rivalry(handicaps, overlaps))


def chances(odds: Odds) -> Doubles:
    return np.asarray(np.minimum(expit(odds), HIGHEST))


def grouped(size: int, a: Ints, b: Ints, odds: Odds, **decisions: Any) -> Ints:
    pairs = map(Pair, a.tolist(), b.tolist(), chances(odds).tolist())
    return np.array(cluster(size, pairs, **decisions), np.int64)


def fit(
    table: Table, comparison: Comparison, evidence: Evidence, check: Callable[[], None]
) -> Model:
    """Learn, with no labels, how often each field differs between records of one thing.

    Only such rates are learned, each within bounds, and so the fit cannot talk itself into
    matching on something else.
    """
    model, a, b = Model(comparison.weights.copy(), Rivalry()), evidence.a, evidence.b
    for round_ in range(_ROUNDS + 1):
        check()
        handicaps = find_handicaps(table.sources, a, b, model.odds(table, evidence))
        model.rivalry = Rivalry(handicaps, model.rivalry.overlaps if handicaps else {})
        for _ in range(2 if handicaps else 1):
            odds = model.settled(table, evidence)
            overlaps = find_overlaps(table.sources, a, b, odds, list(handicaps), table.surprise)
            model.rivalry.overlaps = overlaps
        if round_ < _ROUNDS:
            live = odds > -4
            groups = grouped(table.size, a[live], b[live], odds[live])
            # A cluster vouches for pairs that look unlike, which is what there is to learn.
            matches = 0.7 * (groups[a] == groups[b]) + 0.3 * expit(odds)
            model.weights = _reweighed(table, comparison, evidence, matches)
    return model


def _reweighed(
    table: Table, comparison: Comparison, evidence: Evidence, matches: Doubles
) -> Doubles:
    weights = comparison.weights.copy()
    # Copies say nothing of how records vary.
    varied = matches * (table.contents[evidence.a] != table.contents[evidence.b])
    # Only the other fields can show that names vary.
    others = [not signal.key.startswith(("label ", "any ")) for signal in comparison.signals]
    vouched = evidence.values @ (weights * others).astype(np.float32) > 3
    learned = [(at, s) for at, s in enumerate(comparison.signals) if s.seen is not None]
    shares = np.array([1 - matches, varied, varied * vouched], np.float32)
    shown = evidence.values.T @ shares.T
    for (at, signal), seen in zip(learned, evidence.seen.T, strict=True):
        start, side = signal.weight, 2 if signal.key.startswith("label ") else 1
        other, same = shares[[0, side]] @ seen.astype(np.float32)
        otherwise = (shown[at, 0] + 0.5) / (other + 2)
        expected = otherwise * np.exp(start)
        rate = (shown[at, side] + _IMAGINED_MATCHES * expected) / (same + _IMAGINED_MATCHES)
        low, high = (start - 3, start * 0.4) if start < 0 else (start * 0.2, start + 3.5)
        if signal.key.startswith("label "):
            low, high = start, high if signal.key == "label conflict" else start * 0.1
        # In a few records, one doubtful pair would else be the evidence for itself.
        trust = same / (same + _IMAGINED_MATCHES)
        weights[at] += trust * (np.clip(np.log(rate / otherwise), low, high) - start)
    # The more partners a record has, the likelier any one pair.
    weights[0] += np.clip(np.log(2 * matches.sum() / (table.size + 50) + 1e-9), 0, 2.5)
    return weights
