"""How sure each record's place in the clusters is, and which pairs are worth a person's look."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from gleanery.matching.clustering import IDENTICAL, Pair

NEGLIGIBLE = 0.02
"""A pair below this probability is as good as none."""

_DOUBTFUL_FROM, _SURE_FROM = 0.1, 0.9


class Placement(NamedTuple):
    probability: float
    """That the record is rightly placed: in its cluster, or alone."""
    link: Pair | None
    """The pair that this rests on. For a record alone, it is the nearest miss."""


class Confidence:
    """A cluster hangs on its most central record, by the surest chain of pairs to each other one.

    A record is as sure as the weakest pair in its chain, so two tight groups that were joined on
    little are not mistaken for a sure cluster. A pair that was answered "same" has probability 1.
    """

    def __init__(
        self,
        clusters: Sequence[int],
        pairs: Iterable[Pair],
        answers: Mapping[tuple[int, int], bool],
    ) -> None:
        self._clusters = clusters
        self._members: dict[int, list[int]] = defaultdict(list)
        for record, number in enumerate(clusters):
            self._members[number].append(record)
        self._inside: dict[int, list[Pair]] = defaultdict(list)
        self._between: dict[tuple[int, int], Pair] = {}
        dismissed = {self._ends(*pair) for pair, same in answers.items() if not same}
        merges = (Pair(a, b, 1.0) for (a, b), same in answers.items() if same)
        for pair in (*pairs, *merges):
            x, y = ends = self._ends(pair.a, pair.b)
            if x == y:
                self._inside[pair.a].append(pair)
                self._inside[pair.b].append(pair)
            elif ends not in dismissed:
                self._between[ends] = _likelier(pair, self._between.get(ends))
        self.placements = [Placement(1.0, None)] * len(clusters)
        self._joins: list[Pair] = []
        for members in self._members.values():
            if len(members) > 1:
                self._place_cluster(members)
        self._place_loners()

    def doubtful_pairs(self) -> list[Pair]:
        """The weak joins, and the likeliest pair between each two clusters that nearly joined.

        Those come first whose answer is the least predictable and concerns the most records.
        """
        weak = [pair for pair in self._joins if pair.probability < _SURE_FROM]
        near = [pair for pair in self._between.values() if pair.probability >= _DOUBTFUL_FROM]

        def worth(pair: Pair) -> float:
            records = sum(len(self._members[number]) for number in set(self._ends(pair.a, pair.b)))
            return pair.probability * (1 - pair.probability) * records

        # Every cluster has its turn before any has a second, or a large one would fill the top.
        turns: Counter[int] = Counter()
        ranked: list[tuple[int, int, Pair]] = []
        for pair in sorted(weak + near, key=lambda pair: (-worth(pair), pair)):
            ends = set(self._ends(pair.a, pair.b))
            ranked.append((max(turns[number] for number in ends), len(ranked), pair))
            turns.update(ends)
        return [pair for _, _, pair in sorted(ranked)]

    def _ends(self, a: int, b: int) -> tuple[int, int]:
        x, y = self._clusters[a], self._clusters[b]
        return (x, y) if x < y else (y, x)

    def _place_cluster(self, members: list[int]) -> None:
        def centrality(record: int) -> tuple[bool, float]:
            probabilities = [pair.probability for pair in self._inside[record]]
            return 1.0 in probabilities, sum(probabilities)

        reached: set[int] = set()
        core, *others = sorted(members, key=centrality, reverse=True)
        self._grow_tree(core, None, reached)
        for record in others:
            # Only the many copies of one record can be in a cluster without a scored pair.
            if record not in reached:
                self._grow_tree(record, Pair(core, record, IDENTICAL), reached)
        if not self._inside[core]:
            self.placements[core] = self.placements[others[0]]

    def _grow_tree(self, root: int, link: Pair | None, reached: set[int]) -> None:
        """Prim's algorithm for the likeliest spanning tree."""
        reached.add(root)
        link = link or max(self._inside[root], key=lambda pair: pair.probability, default=None)
        self.placements[root] = Placement(link.probability if link else 1.0, link)
        queue = [(-pair.probability, pair) for pair in self._inside[root]]
        heapq.heapify(queue)
        while queue:
            _, pair = heapq.heappop(queue)
            parent, record = (pair.a, pair.b) if pair.a in reached else (pair.b, pair.a)
            if record in reached:
                continue
            reached.add(record)
            self._joins.append(pair)
            own, inherited = Placement(pair.probability, pair), self.placements[parent]
            self.placements[record] = inherited if inherited.probability < own.probability else own
            for onward in self._inside[record]:
                heapq.heappush(queue, (-onward.probability, onward))

    def _place_loners(self) -> None:
        for pair in self._between.values():
            for record in (pair.a, pair.b):
                if len(self._members[self._clusters[record]]) == 1:
                    link = _likelier(pair, self.placements[record].link)
                    self.placements[record] = Placement(1 - link.probability, link)


def _likelier(pair: Pair, other: Pair | None) -> Pair:
    return other if other and other.probability >= pair.probability else pair
