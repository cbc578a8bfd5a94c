"""Average-link clustering of scored pairs, and how sure each record's place in a cluster is."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

MIN_PROBABILITY = 0.5
"""The mean probability at which two clusters join, unless the user sets another."""

IDENTICAL = 0.999
"""The probability between the copies of a much repeated record. No scored pair reaches it."""

# A record is scored against its nearest few only, so in a large cluster most pairs are absent.
# Absent pairs count as 0 only until each member of the smaller cluster has this many.
EXPECTED_LINKS = 6

NEGLIGIBLE = 0.02
"""A pair below this probability is as good as none."""

_DOUBTFUL_FROM, _SURE_FROM = 0.1, 0.9


class Pair(NamedTuple):
    a: int
    b: int
    probability: float


def cluster(
    count: int,
    pairs: Iterable[Pair],
    *,
    together: Iterable[tuple[int, int]] = (),
    apart: Iterable[tuple[int, int]] = (),
    marks: Sequence[tuple[int, ...]] | None = None,
    threshold: float = MIN_PROBABILITY,
    joins: list[tuple[int, int]] | None = None,
) -> list[int]:
    """A cluster number for each of `count` records, from 0 in order of first appearance.

    Clusters join, likeliest first, while the mean probability between them reaches `threshold`.
    No cluster holds an `apart` pair, even if `together` asks for it. Nor does one hold two
    records whose `marks` differ at some place, where 0 agrees with any mark. Each join is added to
    `joins`, as the record that stands for the new cluster and the one that it absorbed.
    """
    groups = _Groups(count, apart, marks)
    scored = list(pairs)
    for a, b in together:
        groups.join(groups.root(a), groups.root(b))
    for a, b, probability in scored:
        if probability >= max(IDENTICAL, threshold):
            groups.join(groups.root(a), groups.root(b))
    groups.link(scored)
    queue = [
        (-mean, a, b)
        for a, others in groups.links.items()
        for b in others
        if a < b and (mean := groups.mean(a, b)) >= threshold
    ]
    heapq.heapify(queue)
    while queue:
        negated, a, b = heapq.heappop(queue)
        if b not in groups.links.get(a, ()):
            continue
        if (mean := groups.mean(a, b)) < -negated:
            changed = [(a, b)] if mean >= threshold else []
        else:
            changed = groups.join(a, b)
        for a, b in changed:
            if (mean := groups.mean(a, b)) >= threshold:
                heapq.heappush(queue, (-mean, min(a, b), max(a, b)))
    if joins is not None:
        joins += groups.joins
    numbers: dict[int, int] = {}
    return [numbers.setdefault(groups.root(record), len(numbers)) for record in range(count)]


class _Groups:
    """Disjoint sets, with the sum and the number of the scores between them."""

    def __init__(
        self, count: int, apart: Iterable[tuple[int, int]], marks: Sequence[tuple[int, ...]] | None
    ) -> None:
        self.marks = list(marks or ())
        self.parents = list(range(count))
        self.sizes = [1] * count
        self.joins: list[tuple[int, int]] = []
        self.links: dict[int, dict[int, tuple[float, int]]] = {}
        self.barred: dict[int, set[int]] = {}
        for a, b in apart:
            if a != b:
                self.barred.setdefault(a, set()).add(b)
                self.barred.setdefault(b, set()).add(a)

    def root(self, record: int) -> int:
        parents = self.parents
        while parents[record] != record:
            parents[record] = parents[parents[record]]
            record = parents[record]
        return record

    def link(self, pairs: Iterable[Pair]) -> None:
        """Add up the scores between the sets. Each set so far counts as one record from here."""
        roots = [self.root(record) for record in range(len(self.parents))]
        self.sizes = [1] * len(roots)
        for first, second, probability in pairs:
            a, b = roots[first], roots[second]
            if a != b:
                total, number = self.links.setdefault(a, {}).get(b, (0.0, 0))
                link = (total + probability, number + 1)
                self.links[a][b] = self.links.setdefault(b, {})[a] = link

    def mean(self, a: int, b: int) -> float:
        total, number = self.links[a][b]
        small, large = sorted((self.sizes[a], self.sizes[b]))
        return total / max(number, small * min(large, EXPECTED_LINKS))

    def join(self, a: int, b: int) -> list[tuple[int, int]]:
        """Join two roots unless they are barred, and return the links that gained by it."""
        if a == b or b in self.barred.get(a, ()):
            return []
        if self.marks:
            x, y = self.marks[a], self.marks[b]
            if any(m and n and m != n for m, n in zip(x, y, strict=True)):
                return []
            self.marks[a] = self.marks[b] = tuple(map(max, x, y))
        if len(self.links.get(a, ())) < len(self.links.get(b, ())):
            a, b = b, a
        self.parents[b] = a
        self.joins.append((a, b))
        self.sizes[a] += self.sizes[b]
        for other in self.barred.pop(b, ()):
            self.barred[other].discard(b)
            self.barred[other].add(a)
            self.barred.setdefault(a, set()).add(other)
        changed = []
        for other, (total, number) in self.links.pop(b, {}).items():
            del self.links[other][b]
            if other != a:
                had = self.links[a].get(other, (0.0, 0))
                self.links[a][other] = self.links[other][a] = (had[0] + total, had[1] + number)
                changed.append((a, other))
        return changed


def group_members(labels: Sequence[int]) -> list[list[int]]:
    """For each label from 0, the indexes that have it."""
    groups: list[list[int]] = [[] for _ in range(max(labels, default=-1) + 1)]
    for index, label in enumerate(labels):
        groups[label].append(index)
    return groups


def number_clusters(
    clusters: Sequence[Sequence[int]], earlier: Sequence[int | None], highest_used: int = 0
) -> list[int]:
    """A number for each cluster, given the records in each and each record's earlier number.

    Of a cluster that split, the largest part keeps the number. Of clusters that joined, the lowest
    number stays. A new cluster gets a number above every earlier one, so a gap is never filled.
    """
    parts: dict[int, Counter[int]] = defaultdict(Counter)
    for place, members in enumerate(clusters):
        for record in members:
            if (number := earlier[record]) is not None:
                parts[number][place] += 1
    kept: dict[int, int] = {}
    for number in sorted(parts):
        kept.setdefault(parts[number].most_common(1)[0][0], number)
    unused = count(max([highest_used, *parts]) + 1)
    return [kept[place] if place in kept else next(unused) for place in range(len(clusters))]


class Placement(NamedTuple):
    probability: float
    """The probability that the record belongs where it is: in its cluster, or alone."""
    link: Pair | None
    """The pair that this rests on. For a record alone, it is the nearest miss."""


class Confidence:
    """Links each record to its cluster's most central one, by the likeliest chain of pairs.

    A record is as sure as the weakest pair in its chain, so two tight groups with one weak link
    are not mistaken for a sure cluster. A pair that was answered "same" has probability 1.
    """

    def __init__(
        self,
        clusters: Sequence[int],
        pairs: Iterable[Pair],
        answers: Mapping[tuple[int, int], bool],
    ) -> None:
        self._clusters = clusters
        self._members = group_members(clusters)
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
        for members in self._members:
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
