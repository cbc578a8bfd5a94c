"""Where a source lists each thing once, its records compete to be another record's match."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from gleanery.matching import bags
from gleanery.matching.bags import Flags, Ints

Odds = NDArray[np.float64]
"""Log-odds, one for each pair."""

_MIN_MATCHES = 20
_MAX_REPEATS = 0.15
_MAX_GAIN = 7.0
_ROUNDS = 25


@dataclass
class Rivalry:
    handicaps: dict[int, float] = field(default_factory=dict)
    """For each source that does not repeat itself, what a pair within it loses."""
    overlaps: dict[tuple[int, int], float] = field(default_factory=dict)
    """For two such sources, what a pair gains because few of their records lack a match."""

    def settle(self, sources: Ints, a: Ints, b: Ints, odds: Odds, copies: Flags) -> Odds:
        """The odds of each pair, given the others."""
        if not self.handicaps:
            return odds
        handicap = np.zeros(sources.max() + 1)
        handicap[list(self.handicaps)] = list(self.handicaps.values())
        s, t = sources[a], sources[b]
        odds = odds - (s == t) * ~copies * handicap[s]
        between = bags.pair_codes(s, t)
        for (first, second), gain in self.overlaps.items():
            odds[between == (first << 32 | second)] += gain
        # The few repeats that such a source does have are not each other's rivals.
        repeats = (s == t) & (odds > 0)
        graph = coo_matrix((odds[repeats], (a[repeats], b[repeats])), shape=(len(sources),) * 2)
        things = connected_components(graph, directed=False)[1]
        source_of = np.zeros(len(sources), np.int64)
        source_of[things] = sources
        live = np.flatnonzero((s != t) & (odds > -12))
        x, y, places = bags.distinct_pairs(things[a[live]], things[b[live]])
        best = np.full(len(x), -np.inf)
        np.maximum.at(best, places, odds[live])
        odds[live] += _contest(x, y, best, source_of, handicap > 0)[places]
        return np.asarray(odds)


def _contest(a: Ints, b: Ints, odds: Odds, sources: Ints, single: Flags) -> Odds:
    """What each pair loses to its rivals, by belief propagation."""
    weights = np.exp(np.minimum(odds, 30))
    slots = np.unique(
        np.concatenate([a << 32 | sources[b], b << 32 | sources[a]]), return_inverse=True
    )[1]
    contested = np.concatenate([single[sources[b]], single[sources[a]]])
    weights = np.tile(weights, 2)
    free = np.ones(len(slots))
    for _ in range(_ROUNDS):
        claims = weights * np.roll(free, len(a))
        rivals = np.maximum(np.bincount(slots, claims)[slots] - claims, 0)
        free = 1 / (1 + rivals * contested)
    return np.log(free[: len(a)] * free[len(a) :])


def find_handicaps(sources: Ints, a: Ints, b: Ints, odds: Odds) -> dict[int, float]:
    """The sources whose records seldom resemble each other as they do their matches elsewhere."""
    own, other, both = np.concatenate([a, b]), np.concatenate([b, a]), np.tile(odds, 2)
    within = sources[own] == sources[other]
    inside, outside = np.full((2, len(sources)), -np.inf)
    np.maximum.at(inside, own[within], both[within])
    np.maximum.at(outside, own[~within], both[~within])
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
    between, chances = bags.pair_codes(sources[a], sources[b]), expit(odds)
    largest = sorted(sorted(single, key=lambda source: -sizes[source])[:8])
    overlaps = {}
    for place, first in enumerate(largest):
        for second in largest[place + 1 :]:
            matches = chances[between == (first << 32 | second)].sum()
            left = np.maximum(sizes[[first, second]] - matches, 0) + 10
            gain = surprise + np.log((matches + 1) / left.prod())
            overlaps[first, second] = float(np.clip(gain, 0, _MAX_GAIN))
    return overlaps


def torn(size: int, a: Ints, b: Ints, odds: Odds, clashes: Flags) -> Odds:
    """What each pair loses because one of its rows also matches a row that clashes with the other.

    A show with no date may be either of two nights, and must not tie them together.
    """
    losses = np.zeros(len(odds))
    strong = np.flatnonzero(odds > 0)
    if not clashes.any() or not len(strong):
        return losses
    x, y = a[strong], b[strong]
    claims = bags.symmetric(size, x, y, odds[strong])
    clashing = bags.symmetric(size, a[clashes], b[clashes], np.ones(clashes.sum()))
    rival = np.maximum(
        bags.products(claims, clashing, x, y, largest=True),
        bags.products(claims, clashing, y, x, largest=True),
    )
    losses[strong] = (rival > 0) * (np.logaddexp(0, rival) + 0.3)
    return losses
