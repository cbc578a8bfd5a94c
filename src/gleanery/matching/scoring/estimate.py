"""A first estimate of each pair's log-odds, with weights fitted to the table without labels."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from gleanery.matching import arrays
from gleanery.matching.arrays import Doubles, Flags, Ints
from gleanery.matching.clustering import Pair, cluster
from gleanery.matching.columns.table import Table
from gleanery.matching.compare.evidence import Evidence, TableComparer

Odds = NDArray[np.float64]
"""Log-odds, one for each pair."""

_MIN_MATCHES = 20
_MAX_REPEATS = 0.15
_MAX_GAIN = 7.0
_PROPAGATION_ROUNDS = 25

HIGHEST = 0.995
"""The probability of the surest pair that is not a plain copy."""
_ROUNDS = 3
VETOED = -6.0
COPY = 3.0
_PRIOR_MATCHES = 10  # the starting weights count as this many pairs


@dataclass
class OneToOneConstraint:
    """Where a source lists each thing once, its records compete to be another record's match."""

    handicaps: dict[int, float] = field(default_factory=dict)
    """For each source that does not repeat itself, what a pair within it loses."""
    overlaps: dict[tuple[int, int], float] = field(default_factory=dict)
    """For two such sources, what a pair gains because few of their records lack a match."""

    def apply(self, sources: Ints, a: Ints, b: Ints, odds: Odds, copies: Flags) -> Odds:
        """The odds of each pair, given the others."""
        if not self.handicaps:
            return odds
        handicap = np.zeros(sources.max() + 1)
        handicap[list(self.handicaps)] = list(self.handicaps.values())
        s, t = sources[a], sources[b]
        odds = odds - (s == t) * ~copies * handicap[s]
        between = arrays.pair_codes(s, t)
        for (first, second), gain in self.overlaps.items():
            odds[between == (first << 32 | second)] += gain
        # The few repeats that such a source does have are not each other's rivals.
        repeats = (s == t) & (odds > 0)
        things = arrays.components(len(sources), a[repeats], b[repeats])
        source_of = np.zeros(len(sources), np.int64)
        source_of[things] = sources
        live = np.flatnonzero((s != t) & (odds > -12))
        x, y, places = arrays.distinct_pairs(things[a[live]], things[b[live]])
        best = arrays.group_max(places, odds[live], len(x), -np.inf)
        odds[live] += _propagate_beliefs(x, y, best, source_of, handicap > 0)[places]
        return np.asarray(odds)


def _propagate_beliefs(a: Ints, b: Ints, odds: Odds, sources: Ints, single: Flags) -> Odds:
    """What each pair loses to its rivals, by belief propagation."""
    weights = np.exp(np.minimum(odds, 30))
    claimants = np.concatenate([a << 32 | sources[b], b << 32 | sources[a]])
    slots = np.unique(claimants, return_inverse=True)[1]
    contested = np.concatenate([single[sources[b]], single[sources[a]]])
    weights = np.tile(weights, 2)
    free = np.ones(len(slots))
    for _ in range(_PROPAGATION_ROUNDS):
        claims = weights * np.roll(free, len(a))
        rivals = np.maximum(np.bincount(slots, claims)[slots] - claims, 0)
        free = 1 / (1 + rivals * contested)
    return np.log(free[: len(a)] * free[len(a) :])


def find_handicaps(sources: Ints, a: Ints, b: Ints, odds: Odds) -> dict[int, float]:
    """Finds the sources that list each thing once: their records match mostly in other sources."""
    own, other, both = np.concatenate([a, b]), np.concatenate([b, a]), np.tile(odds, 2)
    within = sources[own] == sources[other]
    inside = arrays.group_max(own[within], both[within], len(sources), -np.inf)
    outside = arrays.group_max(own[~within], both[~within], len(sources), -np.inf)
    matched = outside > 0
    handicaps = {}
    for source in np.flatnonzero(np.bincount(sources[matched]) >= _MIN_MATCHES).tolist():
        rows = matched & (sources == source)
        usual = float(np.median(outside[rows]))
        repeats = np.mean(inside[rows] > np.maximum(outside[rows] - 1, usual / 2))
        if repeats <= _MAX_REPEATS:
            handicaps[source] = usual + 6
    return handicaps


def find_overlaps(
    sources: Ints, a: Ints, b: Ints, odds: Odds, single: list[int], surprise: float
) -> dict[tuple[int, int], float]:
    sizes = np.bincount(sources)
    between, chances = arrays.pair_codes(sources[a], sources[b]), expit(odds)
    largest = sorted(sorted(single, key=lambda source: -sizes[source])[:8])
    overlaps = {}
    for first, second in combinations(largest, 2):
        matches = chances[between == (first << 32 | second)].sum()
        left = np.maximum(sizes[[first, second]] - matches, 0) + 10
        gain = surprise + np.log((matches + 1) / left.prod())
        overlaps[first, second] = float(np.clip(gain, 0, _MAX_GAIN))
    return overlaps


def find_clash_penalties(size: int, a: Ints, b: Ints, odds: Odds, clashes: Flags) -> Odds:
    """What each pair loses because one of its rows also matches a row that clashes with the other.

    A show with no date may be either of two nights, and must not tie them together.
    """
    losses = np.zeros(len(odds))
    strong = np.flatnonzero(odds > 0)
    if not clashes.any() or not len(strong):
        return losses
    x, y = a[strong], b[strong]
    claims = arrays.symmetric(size, x, y, odds[strong])
    clashing = arrays.symmetric(size, a[clashes], b[clashes], np.ones(clashes.sum()))
    rival = np.maximum(
        arrays.products(claims, clashing, x, y, largest=True),
        arrays.products(claims, clashing, y, x, largest=True),
    )
    losses[strong] = (rival > 0) * (np.logaddexp(0, rival) + 0.3)
    return losses


@dataclass
class Model:
    weights: Doubles
    one_to_one: OneToOneConstraint

    def odds(self, table: Table, evidence: Evidence) -> Odds:
        """Each pair judged by itself."""
        odds: Odds = evidence.total(self.weights).astype(float) - table.surprise
        same = table.are_copies(evidence.a, evidence.b)
        odds[same] = np.maximum(odds[same], COPY)
        odds[evidence.vetoes] = np.minimum(odds[evidence.vetoes], VETOED)
        return odds

    def odds_among_rivals(self, table: Table, evidence: Evidence) -> Odds:
        """Each pair judged among its rivals."""
        a, b = evidence.a, evidence.b
        alone = self.odds(table, evidence)
        odds = self.one_to_one.apply(table.sources, a, b, alone, evidence.copies)
        return odds - find_clash_penalties(table.size, a, b, odds, evidence.clashes & (odds < 0))

    def state(self, table: Table) -> dict[str, Any]:
        names = table.source_names
        return {
            "weights": self.weights.tolist(),
            "handicaps": {names[s]: value for s, value in self.one_to_one.handicaps.items()},
            "overlaps": [[names[s], names[t], g] for (s, t), g in self.one_to_one.overlaps.items()],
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
        return cls(np.array(state["weights"]), OneToOneConstraint(handicaps, overlaps))


def to_probabilities(odds: Odds) -> Doubles:
    return np.asarray(np.minimum(expit(odds), HIGHEST))


def cluster_by_odds(size: int, a: Ints, b: Ints, odds: Odds, **decisions: Any) -> Ints:
    pairs = map(Pair, a.tolist(), b.tolist(), to_probabilities(odds).tolist())
    return np.array(cluster(size, pairs, **decisions), np.int64)


def fit(comparison: TableComparer, evidence: Evidence) -> Model:
    """Learn, with no labels, how often each field differs between records of one thing.

    Only these rates are learned, each within bounds, so that the fit cannot drift into grouping
    the rows by something else, such as their town.
    """
    table, a, b = comparison.table, evidence.a, evidence.b
    model = Model(comparison.weights.copy(), OneToOneConstraint())
    for round_ in range(_ROUNDS + 1):
        table.check()
        handicaps = find_handicaps(table.sources, a, b, model.odds(table, evidence))
        overlaps = model.one_to_one.overlaps if handicaps else {}
        model.one_to_one = OneToOneConstraint(handicaps, overlaps)
        for _ in range(2 if handicaps else 1):
            odds = model.odds_among_rivals(table, evidence)
            overlaps = find_overlaps(table.sources, a, b, odds, list(handicaps), table.surprise)
            model.one_to_one.overlaps = overlaps
        if round_ < _ROUNDS:
            live = odds > -4
            groups = cluster_by_odds(table.size, a[live], b[live], odds[live])
            # Pairs that differ and yet share a cluster are what shows how duplicates vary.
            matches = 0.7 * (groups[a] == groups[b]) + 0.3 * expit(odds)
            model.weights = _refit_weights(comparison, evidence, matches)
    return model


def _refit_weights(comparison: TableComparer, evidence: Evidence, matches: Doubles) -> Doubles:
    table, weights = comparison.table, comparison.weights.copy()
    # Copies say nothing of how records vary.
    varied = matches * (table.contents[evidence.a] != table.contents[evidence.b])
    # Only the other fields can show that names vary.
    others = [not signal.key.startswith(("label ", "any ")) for signal in comparison.signals]
    vouched = evidence.total(weights * others) > 3
    learned = [(at, s) for at, s in enumerate(comparison.signals) if s.seen is not None]
    shares = np.array([1 - matches, varied, varied * vouched], np.float32)
    shown = evidence.values.T @ shares.T
    for (at, signal), seen in zip(learned, evidence.seen.T, strict=True):
        start, side = signal.weight, 2 if signal.key.startswith("label ") else 1
        other, same = shares[[0, side]] @ seen.astype(np.float32)
        otherwise = (shown[at, 0] + 0.5) / (other + 2)
        expected = otherwise * np.exp(start)
        rate = (shown[at, side] + _PRIOR_MATCHES * expected) / (same + _PRIOR_MATCHES)
        low, high = (start - 3, start * 0.4) if start < 0 else (start * 0.2, start + 3.5)
        if signal.key.startswith("label "):
            low, high = start, high if signal.key == "label conflict" else start * 0.1
        # Change little on few matches, or one doubtful pair would be the evidence for itself.
        trust = same / (same + _PRIOR_MATCHES)
        weights[at] += trust * (np.clip(np.log(rate / otherwise), low, high) - start)
    # The more partners a record has, the likelier any one pair.
    weights[0] += np.clip(np.log(2 * matches.sum() / (table.size + 50) + 1e-9), 0, 2.5)
    return weights
