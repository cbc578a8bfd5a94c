"""Chooses the pairs whose answers should put the most pairs right."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from gleanery.matching import arrays
from gleanery.matching.arrays import Doubles, Ints
from gleanery.matching.clustering import EXPECTED_LINKS
from gleanery.matching.scoring.estimate import Odds

_DOUBT = 0.7  # log-odds are scaled by this, since a model is least right where it is surest


def find_attachment(groups: Ints, a: Ints, b: Ints, odds: Odds) -> Doubles:
    """For each row, the mean probability of its scored pairs within its cluster. 1 if alone."""
    inside = groups[a] == groups[b]
    ends = np.concatenate([a[inside], b[inside]])
    total = np.bincount(ends, np.tile(expit(odds[inside]), 2), len(groups))
    links = np.bincount(ends, minlength=len(groups))
    return np.where(links, total / np.maximum(links, 1), 1)


def agenda(
    groups: Ints,
    joins: Sequence[tuple[int, int]],
    copies: Ints,
    a: Ints,
    b: Ints,
    odds: Odds,
    known: Ints,
    count: int,
) -> Ints:
    """Up to `count` places of unanswered pairs, best first, with no cluster in two of them.

    A pair stands for a decision: a join that made its cluster, or one that was not made between
    two clusters. A decision is worth the pairs of records that hang on it, times the chance that
    it was wrong. `copies` is the number of records that each row stands for.
    """
    inside = groups[a] == groups[b]
    x, y, between = arrays.distinct_pairs(groups[a[~inside]], groups[b[~inside]])
    steps, parts = _joins_of(joins, copies, a[inside], b[inside])
    decision = np.zeros(len(a), np.int64)
    decision[inside], decision[~inside] = steps, len(joins) + between
    totals = np.column_stack([np.bincount(groups), np.bincount(groups, copies)])
    rows, records = np.concatenate([parts, np.stack([totals[x], totals[y]], axis=1)]).T
    odds = odds * _DOUBT
    links = np.bincount(decision, minlength=rows.shape[1])
    same = expit(np.bincount(decision, odds.clip(-8, 8), len(links)) / links.clip(1))
    # Members that were too unlike to be scored speak against a join.
    expected = rows.min(axis=0) * np.minimum(rows.max(axis=0), EXPECTED_LINKS)
    same *= np.minimum(links / expected, 1)
    wrong = np.where(np.arange(len(links)) < len(joins), 1 - same, same)
    wrong[decision[known != 0]] = 0
    # A decision is asked about through members that surely belong where they are.
    firm = find_attachment(groups, a, b, odds)
    worth = (wrong * records.prod(axis=0))[decision] * (firm[a] * firm[b]) ** 2
    chosen: list[int] = []
    touched: set[int] = set()
    unanswered = np.flatnonzero(known == 0)
    best_first = unanswered[np.argsort(-worth[unanswered], kind="stable")]
    firsts = np.sort(np.unique(decision[best_first], return_index=True)[1])
    for place in best_first[firsts[: 5 * count]].tolist():
        ends = {int(groups[a[place]]), int(groups[b[place]])}
        if len(chosen) < count and not ends & touched:
            chosen.append(place)
            touched |= ends
    return np.array(chosen, np.int64)


def _joins_of(
    joins: Sequence[tuple[int, int]], copies: Ints, a: Ints, b: Ints
) -> tuple[Ints, Doubles]:
    """The join that brought each pair together; and each join's two parts, in rows and records."""
    size = len(copies)
    parents, times = np.arange(size), np.full(size, len(joins))
    totals = [(1, records) for records in copies.tolist()]
    parts = []
    for time, (kept, absorbed) in enumerate(joins):
        parents[absorbed], times[absorbed] = kept, time
        parts.append((x := totals[kept], y := totals[absorbed]))
        totals[kept] = x[0] + y[0], x[1] + y[1]
    a, b, steps = a.copy(), b.copy(), np.zeros(len(a), np.int64)
    # Whichever of the two was absorbed first climbs, until they meet.
    while len(apart := np.flatnonzero(a != b)):
        is_first = times[a[apart]] < times[b[apart]]
        for ends, climbing in ((a, apart[is_first]), (b, apart[~is_first])):
            steps[climbing] = times[ends[climbing]]
            ends[climbing] = parents[ends[climbing]]
    return steps, np.array(parts, float).reshape(-1, 2, 2)
