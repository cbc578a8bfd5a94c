"""Array arithmetic on many pairs of rows at once: bags of terms, item lists and pair codes."""

from collections.abc import Hashable, Iterable, Iterator, Sequence, Sized
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Flags = NDArray[np.bool_]
Matrix: TypeAlias = sparse.csr_matrix
Term = TypeVar("Term", bound=Hashable)

_PAIRS_AT_ONCE = 20_000


def factorize(values: Iterable[Term]) -> tuple[list[Term], Ints]:
    """The different values in order of appearance, and each value's index among them."""
    codes: dict[Term, int] = {}
    numbers = np.fromiter((codes.setdefault(value, len(codes)) for value in values), np.int64)
    return list(codes), numbers


def count_distinct(groups: Ints, values: Ints, size: int = 0) -> Ints:
    """The number of different values in each group, for at least `size` groups."""
    return np.bincount(np.unique(groups << 32 | values) >> 32, minlength=size)


def group_max(groups: Ints, values: NDArray[Any], size: int, initial: float = 0) -> NDArray[Any]:
    """The highest value in each of `size` groups, and at least `initial`."""
    result = np.full(size, initial, values.dtype)
    np.maximum.at(result, groups, values)
    return result


def components(size: int, a: Ints, b: Ints) -> Ints:
    """A number for each of `size` rows, equal for those that a chain of pairs connects."""
    graph = sparse.coo_matrix((np.ones(len(a)), (a, b)), shape=(size, size))
    return np.asarray(connected_components(graph, directed=False)[1], np.int64)


def bag_matrix(bags: Iterable[Iterable[Term]]) -> tuple[Matrix, list[Term]]:
    """A row of ones for each bag, and the terms that the columns stand for."""
    ends = [0]

    def flat() -> Iterator[Term]:
        for bag in bags:
            unique = dict.fromkeys(bag)
            ends.append(ends[-1] + len(unique))
            yield from unique

    terms, columns = factorize(flat())
    shape = (len(ends) - 1, max(len(terms), 1))
    matrix = Matrix((np.ones(len(columns), np.float32), columns, ends), shape=shape)
    matrix.sort_indices()
    return matrix, terms


def count_holders(matrix: Matrix, groups: Ints) -> Floats:
    """For each term, the number of groups of rows that hold it."""
    rows = len(groups)
    shape = (int(groups.max(initial=0)) + 1, rows)
    grouping = Matrix((np.ones(rows, np.float32), (groups, np.arange(rows))), shape=shape)
    return np.bincount((grouping @ matrix).indices, minlength=matrix.shape[1]).astype(np.float32)


def term_rarity(matrix: Matrix, extra_rows: int) -> Floats:
    """Each term's inverse document frequency, as if there were `extra_rows` more rows."""
    holders = np.bincount(matrix.indices, minlength=matrix.shape[1])
    return np.asarray(np.log((matrix.shape[0] + extra_rows) / np.maximum(holders, 1)), np.float32)


def weighted(matrix: Matrix, weights: NDArray[np.floating]) -> Matrix:
    result = matrix.copy()
    result.data *= weights[result.indices]
    return result


def unit_rows(matrix: Matrix) -> Matrix:
    lengths = np.sqrt(np.asarray(matrix.power(2).sum(axis=1)).ravel())
    result = matrix.copy()
    result.data /= np.repeat(np.maximum(lengths, 1e-9), np.diff(matrix.indptr))
    return result


def symmetric(size: int, a: Ints, b: Ints, values: NDArray[np.floating]) -> Matrix:
    """A square matrix with each pair's value on both sides."""
    half = Matrix((values, (a, b)), shape=(size, size))
    return half + half.T


def batches(count: int, size: int = _PAIRS_AT_ONCE) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, count, size))


def products(left: Matrix, right: Matrix, a: Ints, b: Ints, *, largest: bool = False) -> Floats:
    """The dot product of left[a] and right[b], or its largest term."""
    result = np.zeros(len(a), np.float32)
    for part in batches(len(a)):
        both = left[a[part]].multiply(right[b[part]])
        result[part] = np.ravel(both.max(axis=1).toarray() if largest else both.sum(axis=1))
    return result


def spread(counts: Ints) -> tuple[Ints, Ints]:
    """For counts 2, 3: the owners 0, 0, 1, 1, 1 and the places 0, 1, 0, 1, 2."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


def ranks(groups: Ints, scores: NDArray[np.floating]) -> Ints:
    """Each score's place in its group, from 0 for the highest."""
    order = np.lexsort((-scores, groups))
    result = np.empty(len(groups), np.int64)
    result[order] = spread(np.bincount(groups))[1]
    return result


def distinct_pairs(a: Ints, b: Ints) -> tuple[Ints, Ints, Ints]:
    """The different pairs, each with its lower number first, and each given pair's place."""
    codes, places = np.unique(pair_codes(a, b), return_inverse=True)
    return *pairs_of(codes), places


def pair_codes(a: Ints, b: Ints) -> Ints:
    """One number for each pair, whichever way round it is given. `pairs_of` undoes it."""
    return np.asarray(np.minimum(a, b).astype(np.int64) << 32 | np.maximum(a, b))


def pairs_of(codes: Ints) -> tuple[Ints, Ints]:
    return codes >> 32, codes & 0xFFFFFFFF


class ItemLists:
    """A list of items for each cell, laid end to end. An item is known by its overall index."""

    def __init__(self, lists: Sequence[Sized]) -> None:
        self.counts = np.array([len(items) for items in lists], np.int64)
        self.starts = np.cumsum(self.counts) - self.counts

    def items(self, cells: Ints) -> tuple[Ints, Ints]:
        """The items of these cells: each one's place in `cells`, and the item."""
        owner, place = spread(self.counts[cells])
        return owner, self.starts[cells][owner] + place

    def crossed(self, x: Ints, y: Ints) -> tuple[Ints, Ints]:
        """Each item of x[n] with each of y[n], as places in `items(x)` and `items(y)`."""
        owner, counts = spread(self.counts[x])[0], self.counts[y]
        i, place = spread(counts[owner])
        return i, (np.cumsum(counts) - counts)[owner[i]] + place


def flags_at(places: Ints, size: int) -> Flags:
    result = np.zeros(size, bool)
    result[places] = True
    return result
