"""The pairs that are left to the user, in the order in which they are best answered."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from gleanery.matching.clustering import Pair
from gleanery.matching.matcher import Matcher
from gleanery.matching.readings import Reading

_MOST_READINGS = 10
_QUESTIONS = 60  # each takes the matcher a while to choose, and few people answer more


class Doubt(NamedTuple):
    pair: Pair
    reading: Reading | None = None
    """What an answer settles for the whole table."""


class Doubts:
    """Draws on the matcher's questions, so it is for when no more will be asked.

    Answers to those questions put more right than answers on the pairs nearest to even odds. So a
    question goes first, in the place of a doubtful pair of the same clusters.
    """

    def __init__(
        self,
        matcher: Matcher,
        clusters: Sequence[int],
        doubtful: Sequence[Pair],
        scored: Sequence[Pair],
    ) -> None:
        self._matcher, self._clusters, self._doubtful = matcher, clusters, doubtful
        self._scored = scored
        self._waiting: dict[frozenset[int], list[Pair]] = defaultdict(list)
        for pair in doubtful:
            self._waiting[self._ends(pair.a, pair.b)].append(pair)
        self._first: dict[tuple[int, int], Reading | None] = {}
        self._questions = self._draw_questions()
        count = _MOST_READINGS if doubtful or matcher.readings() else 0
        for question, reading in islice(self._questions, count):
            is_top = bool(doubtful) and not self._first
            self._put_first(question, reading, always=is_top or reading is not None)
            if reading is None:
                break

    def __len__(self) -> int:
        return len(self._first) + sum(map(len, self._waiting.values()))

    def in_order(self) -> list[Doubt]:
        for question, reading in islice(self._questions, min(_QUESTIONS, len(self._doubtful))):
            self._put_first(question, reading, always=False)
        found = {pair[:2]: pair for pair in self._scored if pair[:2] in self._first}
        first = [Doubt(found.get(q, Pair(*q, 0.0)), reading) for q, reading in self._first.items()]
        left = {pair for pairs in self._waiting.values() for pair in pairs}
        return first + [Doubt(pair) for pair in self._doubtful if pair in left]

    def _draw_questions(self) -> Iterator[tuple[tuple[int, int], Reading | None]]:
        while question := self._matcher.question():
            yield question, self._matcher.reading_asked(question)
            self._matcher.skip(*question)

    def _put_first(
        self, question: tuple[int, int], reading: Reading | None, *, always: bool
    ) -> None:
        waiting = self._waiting[self._ends(*question)]
        if waiting or always:
            self._first[question] = reading
        if waiting:
            same = (pair for pair in waiting if {pair.a, pair.b} == set(question))
            waiting.remove(next(same, waiting[0]))

    def _ends(self, a: int, b: int) -> frozenset[int]:
        return frozenset((self._clusters[a], self._clusters[b]))
