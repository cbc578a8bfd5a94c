"""Chooses the pairs whose answers should put the most pairs right."""

import numpy as np
from scipy.special import expit

from gleanery.matching import bags
from gleanery.matching.bags import Ints
from gleanery.matching.regression import Array
from gleanery.matching.rivals import Odds

_DOUBT = 0.6  # log-odds are scaled by this, since a model is least right where it is surest


def footing(groups: Ints, a: Ints, b: Ints, odds: Odds) -> Array:
    """For each row, the mean probability of its scored pairs within its cluster. 1 if alone."""
    inside = groups[a] == groups[b]
    ends = np.concatenate([a[inside], b[inside]])
    total = np.bincount(ends, np.tile(expit(odds[inside]), 2), len(groups))
    links = np.bincount(ends, minlength=len(groups))
    return np.where(links, total / np.maximum(links, 1), 1)


def agenda(groups: Ints, a: Ints, b: Ints, odds: Odds, known: Ints, count: int) -> Ints:
    """Up to `count` places of unanswered pairs, best first, with no cluster in two of them."""
    odds = odds * _DOUBT
    chances, firm, sizes = expit(odds), footing(groups, a, b, odds), np.bincount(groups)
    x, y, between = bags.distinct_pairs(groups[a], groups[b])
    mean = np.bincount(between, chances) / np.bincount(between)
    # Two clusters are asked about through members that surely belong to them.
    joining = (mean * (sizes[x] * sizes[y]))[between] * (firm[a] * firm[b]) ** 2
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
