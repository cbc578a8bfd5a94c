"""A curator's merges and dismissals, and what follows from them."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from gleanery.matching import bags
from gleanery.matching.bags import Ints


class Answers:
    """The latest answer on each pair stands."""

    def __init__(self, answers: Iterable[tuple[int, int, bool]]) -> None:
        self.given: dict[tuple[int, int], bool] = {}
        for answer in answers:
            self.add(*answer)

    def add(self, a: int, b: int, same: bool) -> None:
        if a != b:
            self.given[min(a, b), max(a, b)] = same

    def said(self, same: bool) -> list[tuple[int, int]]:
        return [pair for pair, said in self.given.items() if said == same]

    def ends(self, same: bool) -> Ints:
        """The firsts and the seconds of the pairs with this answer."""
        return np.array(self.said(same), np.int64).reshape(-1, 2).T

    def between(self, places: Ints) -> "Answers":
        """The same answers, about the places that the records have."""
        return Answers((int(places[a]), int(places[b]), s) for (a, b), s in self.given.items())

    def groups(self, count: int) -> Ints:
        """A number for each record, equal for those that the merges put together."""
        merged = self.ends(True)
        graph = coo_matrix((np.ones(merged.shape[1]), tuple(merged)), shape=(count, count))
        return np.asarray(connected_components(graph, directed=False)[1], np.int64)

    def implied(self, count: int, a: Ints, b: Ints) -> Ints:
        """For each pair, 1 if the answers put it together, -1 if apart, and else 0."""
        groups = self.groups(count)
        dismissed = self.ends(False)
        apart = np.isin(bags.pair_codes(groups[a], groups[b]), bags.pair_codes(*groups[dismissed]))
        return np.where(groups[a] == groups[b], 1, -1 * apart)
