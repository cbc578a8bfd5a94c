"""Chooses the pairs whose answers should put the most pairs right."""

import numpy as np
from scipy.special import expit

from gleanery.matching import bags
from gleanery.matching.bags import Ints
from gleanery.matching.clustering import EXPECTED_LINKS
from gleanery.matching.regression import Array
from gleanery.matching.rivals import Odds

_DOUBT = 0.7  # log-odds are scaled by this, since a model is least right where it is surest


def footing(groups: Ints, a: Ints, b: Ints, odds: Odds) -> Array:
    """For each row, the mean probability of its scored pairs within its cluster. 1 if alone."""
    inside = groups[a] == groups[b]
    ends = np.concatenate([a[inside], b[inside]])
    total = np.bincount(ends, np.tile(expit(odds[inside]), 2), len(groups))
    links = np.bincount(ends, minlength=len(groups))
    return np.where(links, total / np.maximum(links, 1), 1)


def agenda(
    groups: Ints, copies: Ints, a: Ints, b: Ints, odds: Odds, known: Ints, count: int
) -> Ints:
    """Up to `count` places of unanswered pairs, best first, with no cluster in two of them.

    `copies` is the number of records that each row stands for.
    """
    records = np.bincount(groups, copies)
    odds = odds * _DOUBT
    chances, firm, sizes = expit(odds), footing(groups, a, b, odds), np.bincount(groups)
    x, y, between = bags.distinct_pairs(groups[a], groups[b])
    links = np.bincount(between)
    mean = expit(np.bincount(between, odds.clip(-8, 8)) / links)
    # Members that were too unlike to be scored speak against a join, and a dismissal settles it.
    small, large = np.sort([sizes[x], sizes[y]], axis=0)
    mean *= np.minimum(links / (small * np.minimum(large, EXPECTED_LINKS)), 1)
    mean[between[known < 0]] = 0
    # Two clusters are asked about through members that surely belong to them.
    joining = (mean * records[x] * records[y])[between] * (firm[a] * firm[b]) ** 2
    vouched = np.zeros(len(groups), bool)
    vouched[a[known > 0]] = vouched[b[known > 0]] = True
    loose = np.where(vouched, 0, 1 - firm)
    leaving = np.maximum(loose[a], loose[b]) * np.maximum(firm[a], firm[b]) * (sizes[groups[a]] - 1)
    leaving = np.maximum(leaving, 0.1 * (1 - chances))
    worth = np.where(groups[a] == groups[b], leaving, joining)
    chosen: list[int] = []
    touched: set[int] = set()
    unanswered = np.flatnonzero(known == 0)
    for place in unanswered[np.argsort(-worth[unanswered], kind="stable")][: 50 * count].tolist():
        ends = {int(groups[a[place]]), int(groups[b[place]])}
        if len(chosen) < count and not ends & touched:
            chosen.append(place)
            touched |= ends
    return np.array(chosen, np.int64)
