"""The clusters once all answers are in, and the doubtful pairs that are left to the user."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from gleanery.deduplication.earlier_run import Notes, bare_numbers
from gleanery.deduplication.pairs_file import PairLine, describe_stakes
from gleanery.deduplication.source import select_rows
from gleanery.deduplication.table_matcher import TableDedupe
from gleanery.matching.clustering import (
    NEGLIGIBLE,
    Confidence,
    Pair,
    cluster,
    group_members,
    number_clusters,
)
from gleanery.matching.feedback.readings import Reading, TableAnswer
from gleanery.matching.matcher import Matcher

_MOST_READINGS = 10
_QUESTIONS = 60  # each takes the matcher a while to choose, and few people answer more


Doubt = tuple[Pair, Reading | None]
"""A doubtful pair, and the reading that an answer on it decides for the whole table, if any."""


class Doubts:
    """The doubtful pairs. It uses up the matcher's questions, so make it when none will be asked.

    Those questions correct more than the pairs nearest to even odds do. So they come first, each in
    place of a doubtful pair between the same clusters.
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
        first = [(found.get(q, Pair(*q, 0.0)), reading) for q, reading in self._first.items()]
        left = {pair for pairs in self._waiting.values() for pair in pairs}
        return [*first, *((pair, None) for pair in self._doubtful if pair in left)]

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


class Outcome:
    def __init__(self, work: TableDedupe) -> None:
        self.work = work
        self._cluster_of = work.matcher.clusters()
        self.clusters = group_members(self._cluster_of)
        """The records of each, in the order in which they first appear."""
        self._pairs = work.matcher.pairs(NEGLIGIBLE)
        self._confidence = Confidence(self._cluster_of, self._pairs, work.matcher.answers)
        self.placements = self._confidence.placements
        self.readings = work.matcher.readings()
        self._evidence: dict[tuple[int, int], str] = {}
        pasts = work.source.pasts
        self._old_numbers = [past.number for past in pasts]
        self._formerly = [Notes.parse(past.reasons).formerly for past in pasts]
        retired = max((n for numbers in self._formerly for n in numbers), default=0)
        self.numbers = number_clusters(self.clusters, self._old_numbers, retired)
        """The number that each cluster is given in the output."""
        self.fills_bare_column = not work.source.added and self._adopt_bare_numbers()

    def number_of(self, record: int) -> int:
        return self.numbers[self._cluster_of[record]]

    def count_old_numbers(self) -> tuple[int, int]:
        """How many records have kept the number of an earlier run, and how many have another."""
        old_numbers = enumerate(self._old_numbers)
        same = [old == self.number_of(record) for record, old in old_numbers if old is not None]
        return sum(same), len(same) - sum(same)

    def explain(self, record: int) -> str:
        """The evidence for the record's place, in words."""
        link = self.placements[record].link
        if link is None:
            return "" if self.notes[record].apart else "no similar row"
        evidence = self.explain_pair(link.a, link.b)
        if self._cluster_of[link.a] != self._cluster_of[link.b]:
            other = self.number_of(link.b if link.a == record else link.a)
            return f"alone, but like cluster {other}: {evidence}"
        if link.probability == 1:
            return ""
        return evidence if record in (link.a, link.b) else f"through other rows: {evidence}"

    @cached_property
    def notes(self) -> list[Notes]:
        """For each record."""
        answers = self.work.matcher.answers
        merges = [pair for pair, same in answers.items() if same]
        group_of = cluster(len(self._cluster_of), (), together=merges) if merges else []
        groups: dict[int, dict[int, int]] = defaultdict(dict)
        joined = {}
        for record in sorted({record for pair in merges for record in pair}):
            known = groups[self._cluster_of[record]]
            joined[record] = known.setdefault(group_of[record], len(known) + 1)
        apart = defaultdict(set)
        for a, b in (pair for pair, same in answers.items() if not same):
            apart[a].add(self.number_of(b))
            apart[b].add(self.number_of(a))
        settled = tuple(TableAnswer(r.columns, r.separates) for r in self.readings if r.answered)
        notes = []
        for record, old in enumerate(self._old_numbers):
            numbers = {old, *self._formerly[record]} - {self.number_of(record)}
            formerly = frozenset(number for number in numbers if number is not None)
            notes.append(Notes(joined.get(record, 0), frozenset(apart[record]), formerly, settled))
        return notes

    @cached_property
    def doubts(self) -> Doubts:
        doubtful = self._confidence.doubtful_pairs()
        return Doubts(self.work.matcher, self._cluster_of, doubtful, self._pairs)

    def list_pairs(self) -> list[PairLine]:
        """The doubtful pairs, then those that were answered at the terminal."""
        lines, seen = [], {reading for reading in self.readings if reading.answered}
        for pair, reading in self.doubts.in_order():
            settles = ""
            if reading:
                settles = describe_stakes(reading, is_check=reading in seen)
                seen.add(reading)
            lines.append(self._describe(pair, settles, None))
        return lines + [
            self._describe(Pair(*pair, float(same)), self.work.stakes[pair], same)
            for pair, same in self.work.asked.items()
        ]

    def _describe(self, pair: Pair, settles: str, same: bool | None) -> PairLine:
        a, b = self.work.describe_record(pair.a), self.work.describe_record(pair.b)
        is_together = self._cluster_of[pair.a] == self._cluster_of[pair.b]
        evidence = self.explain_pair(pair.a, pair.b)
        return PairLine(a, b, pair.probability, is_together, evidence, settles, same)

    def explain_pair(self, a: int, b: int) -> str:
        if (a, b) not in self._evidence:
            reasons = self.work.matcher.reasons(a, b)
            self._evidence[a, b] = "; ".join(reasons) or "a little alike in several columns"
        return self._evidence[a, b]

    def _adopt_bare_numbers(self) -> bool:
        """A column `cluster` by itself may be the user's own. Take it only if no cell changes."""
        bare = bare_numbers(select_rows(self.work.source.sheet, self.work.source.places))
        if bare is None:
            return False
        numbers = number_clusters(self.clusters, bare)
        new = [numbers[place] for place in self._cluster_of]
        if any(old not in (None, number) for old, number in zip(bare, new, strict=True)):
            return False
        self.numbers, self._old_numbers = numbers, bare
        return True
