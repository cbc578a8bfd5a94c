"""Finds each row's nearest few, in time that grows in step with the number of rows."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from gleanery.matching import arrays
from gleanery.matching.arrays import Floats, Ints, Matrix

# A row is looked up by its rarest terms only, until they lead to this many rows.
_POSTINGS = 1500
_THINNINGS = (5, 20, 80)


def term_vectors(fields: Sequence[tuple[Matrix, float]]) -> Matrix:
    """Unit rows in which rare terms weigh most, and no field outweighs others by its length."""
    parts = []
    for matrix, weight in fields:
        part = arrays.weighted(matrix, arrays.term_rarity(matrix, 1))
        strength = part.max(axis=1).toarray().ravel() * weight
        part = arrays.unit_rows(part)
        part.data *= np.repeat(strength, np.diff(part.indptr))
        parts.append(part)
    return arrays.unit_rows(sparse.hstack(parts, format="csr"))


def neighbours(
    vectors: Matrix, rows: Ints, count: int, check: Callable[[], None], among: Ints | None = None
) -> Ints:
    """Up to `count` rows like each of `rows`, as an array of firsts and seconds."""
    among = np.arange(vectors.shape[0]) if among is None else among
    index = vectors[among].T.tocsr()
    holders = np.diff(index.indptr).astype(np.int64)
    found = [np.zeros((2, 0), np.int64)]
    for part in arrays.batches(len(rows), 2000):
        check()
        near = sp_matmul_topn(_rarest(vectors[rows[part]], holders), index, 2 * count + 1).tocoo()
        a, b = rows[part][near.row], among[near.col]
        a, b = a[a != b], b[a != b]
        best = arrays.ranks(a, arrays.products(vectors, vectors, a, b)) < count
        found.append(np.stack([a[best], b[best]]))
    return np.concatenate(found, axis=1)


def far_neighbours(vectors: Matrix, rows: Ints, check: Callable[[], None]) -> Ints:
    """Neighbours within ever thinner samples of the table.

    The nearest few of a row with fifty near copies are all copies. These reach past them.
    """
    order = np.random.default_rng(0).permutation(vectors.shape[0])
    found = [np.zeros((2, 0), np.int64)]
    for step in _THINNINGS if len(rows) else ():
        found.append(neighbours(vectors, rows, 3, check, np.sort(order[::step])))
    return np.concatenate(found, axis=1)


def _rarest(queries: Matrix, holders: Ints) -> Matrix:
    """Drops from each query its commonest terms, which would lead to too many rows."""
    owners = arrays.spread(np.diff(queries.indptr).astype(np.int64))[0]
    costs = np.maximum(holders[queries.indices] - 1, 0)
    order = np.argsort(owners << 32 | costs, kind="stable")
    running = np.concatenate([[0], np.cumsum(costs[order])])
    spent = running[:-1] - running[queries.indptr[:-1]][owners]
    # The term that crosses the limit is still used, so that a row of common terms finds some.
    queries.data[order[(spent > _POSTINGS) | (costs[order] > 4 * _POSTINGS)]] = 0
    queries.eliminate_zeros()
    return queries


def second_neighbours(a: Ints, b: Ints, scores: Floats, count: int = 5) -> tuple[Ints, Ints]:
    """The pairs among each row's best few partners, which a cluster would put together."""
    own, other = np.concatenate([a, b]), np.concatenate([b, a])
    best = arrays.ranks(own, np.concatenate([scores, scores])) < count
    order = np.argsort(own[best], kind="stable")
    own, other = own[best][order], other[best][order]
    same = [(step, own[step:] == own[:-step]) for step in range(1, count)]
    return (
        np.concatenate([other[step:][shared] for step, shared in same]),
        np.concatenate([other[:-step][shared] for step, shared in same]),
    )
