"""Finds rows of two lists that are probably one thing, before their columns are aligned."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np
from sparse_dot_topn import sp_matmul_topn

from gleanery.matching import bags
from gleanery.matching.linking.shared import Row, Shared

_MAX_QUERIES = 2000
_MAX_PAIRS = 40_000_000  # of sampled rows: enough to find some matches among 100,000
_MAX_LIKELY = 200
_CANDIDATES = 3


class LikelyPair(NamedTuple):
    left: Row
    right: Row
    is_sure: bool
    """The rows share more than any two would by chance."""


def find_likely_pairs(left: Sequence[Shared], right: Sequence[Shared]) -> list[LikelyPair]:
    """Rows that are each other's nearest by their rare tokens, in whichever columns."""
    sides = [[column for column in side if column.form != "id"] for side in (left, right)]
    rows = [_rows(side) for side in sides]
    if not all(rows):
        return []
    few = min(_MAX_QUERIES, *map(len, rows))
    small = int(len(rows[1]) < len(rows[0]))
    rows[small], rows[1 - small] = rows[small][:few], rows[1 - small][: _MAX_PAIRS // few]
    matrix = bags.bag_matrix(
        sorted({token for column in side for token in column.tokens(row)})
        for side, chosen in zip(sides, rows, strict=True)
        for row in chosen
    )[0]
    count, split = matrix.shape[0], len(rows[0])
    holders = np.bincount(matrix.indices, minlength=matrix.shape[1])
    rarity = np.log((count + 1) / np.maximum(holders, 1)).astype(np.float32)
    weighted = bags.weighted(matrix, rarity)
    vectors = bags.unit_rows(weighted)

    places = np.split(np.arange(count), [split])
    queries, index = vectors[places[small]], vectors[places[1 - small]].T.tocsr()
    near = sp_matmul_topn(queries, index, _CANDIDATES).tocoo()
    a, b = near.row.astype(np.int64), near.col.astype(np.int64)
    a, b = (b, a + split) if small else (a, b + split)
    cosines, evidence = bags.products(vectors, vectors, a, b), bags.products(weighted, matrix, a, b)
    tokens = bags.products(matrix, matrix, a, b)
    scores = cosines * evidence
    is_best = (bags.ranks(a, scores) == 0) & (bags.ranks(b, scores) == 0)
    is_sure = (evidence >= log(len(rows[0]) * len(rows[1])) - 1) & (tokens >= 2) & (cosines >= 0.2)
    is_sure |= cosines >= 0.8
    chosen = np.flatnonzero(is_best & (is_sure | (cosines >= 0.25)))
    chosen = chosen[np.argsort(-scores[chosen], kind="stable")][:_MAX_LIKELY]
    # Where few rows match, the chance likenesses of the rest would drown them.
    chosen = chosen[scores[chosen] >= 0.4 * np.median(scores[chosen[:5]] if len(chosen) else 0)]
    return [LikelyPair(rows[0][a[n]], rows[1][b[n] - split], bool(is_sure[n])) for n in chosen]


def _rows(side: Sequence[Shared]) -> list[Row]:
    """The rows of these columns' lists, taking turns so that any first few are a fair sample."""
    owners = {owner: column.samples[owner] for column in side for owner in column.by_list}
    turns = [(n, owner, row) for owner, rows in owners.items() for n, row in enumerate(rows)]
    return [(owner, row) for _, owner, row in sorted(turns)]
