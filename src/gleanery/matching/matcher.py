"""Finds the records that are one thing, asks about the doubtful ones and obeys the answers."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from gleanery.core.entities.types import EntityType
from gleanery.core.errors import UsageError
from gleanery.matching import arrays
from gleanery.matching.arrays import Ints
from gleanery.matching.clustering import IDENTICAL, MIN_PROBABILITY, Pair, cluster
from gleanery.matching.columns.table import Table
from gleanery.matching.feedback.answers import VAGUE, Answers, question_on_copies
from gleanery.matching.feedback.decisions import PairDecisions
from gleanery.matching.feedback.readings import (
    Difference,
    Reading,
    TableAnswer,
    find_differences,
    overlook,
)
from gleanery.matching.must_match import MustMatch
from gleanery.matching.scoring.estimate import to_probabilities
from gleanery.matching.scoring.scores import Scores, explain
from gleanery.matching.scoring.trees import Trees


class Matcher:
    """Records are known by their indexes in `records`.

    - `entity_type` gives the fields' kinds, label and identity. By default they are guessed.
    - `sources` tells the page, recipe or file of each record, and `vectors` its unit embedding.
    - `answers` are merges and dismissals: hard constraints, and training data.
    - `min_probability` is the mean probability at which two clusters join.
    - `must_match` has, by name, columns of values that may not differ within a cluster. They need
      not be among the records' fields.
    - With `fresh`, only pairs that hold one of these records are given, and those in `also`.
    - `state` is an earlier `state()`. It spares a run with `fresh` from going over the old records
      to fit its weights, until the records have doubled or their fields have changed.
    - `trees` take the place of the shipped pair model.
    - `check` is called often, and may raise to stop the work.
    """

    def __init__(
        self,
        records: Sequence[Mapping[str, Any]],
        *,
        entity_type: EntityType | None = None,
        sources: Sequence[Hashable] | None = None,
        vectors: NDArray[np.float32] | None = None,
        answers: Iterable[tuple[int, int, bool]] = (),
        min_probability: float = MIN_PROBABILITY,
        must_match: Mapping[str, Sequence[Any]] | None = None,
        fresh: Collection[int] | None = None,
        also: Iterable[tuple[int, int]] = (),
        state: Mapping[str, Any] | None = None,
        trees: Trees | None = None,
        check: Callable[[], None] = lambda: None,
    ) -> None:
        self._count, self._is_typed = len(records), entity_type is not None
        self._read_table = partial(Table, records, entity_type, sources, check)
        self._vectors, self._state, self._trees = vectors, state, trees or Trees.load()
        self._min_probability = min_probability
        self._must_match = MustMatch(must_match or {}, self._count)
        self._also = np.array([(a, b) for a, b in also if a != b], np.int64).reshape(-1, 2).T
        self._is_partial = fresh is not None
        self._fresh = np.full(self._count, fresh is None)
        self._fresh[list(fresh or ())] = True
        self._answers = Answers()
        self._settled: list[TableAnswer] = []
        self._skipped: list[tuple[int, int]] = []
        self._agenda: list[tuple[int, int]] = []
        self._decisions: PairDecisions | None = None
        for answer in answers:
            self.answer(*answer)
        self._as_written = self._score((), ())
        self._overlooking: dict[Hashable, tuple[Scores, Ints]] = {}

    def pairs(self, minimum: float) -> list[Pair]:
        """The pairs with at least this probability. Many copies are each paired with just one."""
        decisions = self._decide()
        odds, scores, representatives = decisions.odds, decisions.scores, decisions.representatives
        rows = decisions.table.row_of
        a, b = representatives[scores.evidence.a], representatives[scores.evidence.b]
        kept = (to_probabilities(odds) >= minimum) & (self._fresh[a] | self._fresh[b])
        copies = np.flatnonzero(self._fresh & (representatives[rows] != range(self._count)))
        a, b, _ = arrays.distinct_pairs(
            np.concatenate([a[kept], copies, self._also[0]]),
            np.concatenate([b[kept], representatives[rows[copies]], self._also[1]]),
        )
        apart = (self._answers.implied(self._count, a, b) < 0) | self._must_match.differ(a, b)
        found = np.where(apart, 0, IDENTICAL)
        found = np.where(decisions.vague[rows[a]], found.clip(max=expit(VAGUE)), found)
        unlike = rows[a] != rows[b]
        found[unlike] = to_probabilities(odds[scores.places(rows[a[unlike]], rows[b[unlike]])])
        kept = found >= minimum
        return list(map(Pair, a[kept].tolist(), b[kept].tolist(), found[kept].tolist()))

    def reasons(self, a: int, b: int) -> list[str]:
        """Short words for and against, strongest first."""
        scores, written = self._decide().scores, self._as_written[0]
        if scores is written or self.reading_asked((a, b)):
            return explain(written, a, b)
        said = explain(scores, a, b)
        if said == ["identical"] and explain(written, a, b) != said:
            return ["the same but for what your answers set aside"]
        return said

    @property
    def answers(self) -> Mapping[tuple[int, int], bool]:
        """The latest answer on each pair, which has its lower index first."""
        return self._answers.given

    def skip(self, a: int, b: int) -> None:
        """Do not ask again about this pair, copies of it, or another between its two clusters."""
        self._skipped.append((a, b))

    def answer(self, a: int, b: int, same: bool | None) -> None:
        """Merge, dismiss or skip a pair. Refuses to merge two that differ in `must_match`."""
        if same is None:
            self.skip(a, b)
            return
        if same and (column := self.differing_column(a, b)):
            raise UsageError(f"The two cannot be the same: they differ in {column}.")
        self._answers.add(a, b, same)
        if same and self._must_match.names:
            self._must_match.share(self._answers.groups(self._count))
        self._decisions = None

    def answer_for_table(self, settled: Iterable[TableAnswer]) -> None:
        """Obey these, and do not ask about them. The last on one kind of difference holds."""
        self._settled += settled
        vars(self).pop("_differences", None)
        self._decisions, self._overlooking, self._agenda = None, {}, []

    def differing_column(self, a: int, b: int) -> str | None:
        """A column that must match, in which the two differ, or records merged with them do."""
        return self._must_match.differing_column(a, b)

    def readings(self) -> list[Reading]:
        """How each kind of difference between rows of one name is taken: as one thing, or two."""
        return [difference.reading(self._answers) for difference in self._differences]

    def reading_asked(self, pair: tuple[int, int]) -> Reading | None:
        """The reading that an answer on this pair would settle for the whole table."""
        asked = (d for d in self._differences if (min(pair), max(pair)) in d.probes)
        return next((difference.reading(self._answers) for difference in asked), None)

    def question(self) -> tuple[int, int] | None:
        """The most informative pair that the answers do not imply, if there is one."""
        probes = (pair for d in self._differences for pair in d.open_probes(self._answers))
        if pair := next((pair for pair in probes if self._may_ask(*pair)), None):
            return pair
        self._agenda = [pair for pair in self._agenda if self._may_ask(*pair)]
        if not self._agenda:
            if pair := question_on_copies(self._as_written[0].table, self._answers, self._may_ask):
                return pair
            self._agenda = self._decide().agenda(self._skipped)
        return self._agenda[0] if self._agenda else None

    def clusters(self) -> list[int]:
        """A cluster number for each record, from 0 in order of first appearance."""
        decisions = self._decide()
        groups = decisions.groups[decisions.table.row_of].tolist()
        vague = decisions.vague[decisions.table.row_of].tolist()
        marks = self._must_match.marks(np.arange(self._count))
        # Copies share a row, and yet may differ in a column that must match and is not compared.
        keyings = [groups] if marks is None else [list(zip(groups, marks, strict=True)), groups]
        together = self._answers.said(True)
        for keys in keyings:
            firsts: dict[Hashable, int] = {}
            together += [(firsts.setdefault(k, n), n) for n, k in enumerate(keys) if not vague[n]]
        apart = self._answers.said(False)
        return cluster(self._count, (), together=together, apart=apart, marks=marks)

    def state(self) -> dict[str, Any]:
        """What was learned without answers, as JSON values."""
        return self._as_written[0].state()

    @cached_property
    def _differences(self) -> list[Difference]:
        """None with an entity type, which itself says what tells two things apart."""
        return [] if self._is_typed else find_differences(*self._as_written, self._settled)

    def _score(
        self, overlooked: Sequence[Difference], separating: Sequence[Difference]
    ) -> tuple[Scores, Ints]:
        """The scores, and the record that represents each row."""
        table = self._read_table(partial(overlook, overlooked, separating))
        # Among copies an old record is preferred, since its pairs are the ones already stored.
        representatives = np.array(
            [min(members, key=lambda m: (self._fresh[m], m)) for members in table.members], np.int64
        )
        vectors = None if self._vectors is None else self._vectors[representatives]
        fresh = np.unique(table.row_of[self._fresh]) if self._is_partial else None
        scores = Scores(table, self._trees, vectors, fresh, self._state)
        scores.include(*table.row_of[self._also])
        return scores, representatives

    def _decide(self) -> PairDecisions:
        if self._decisions is None:
            answers, (scores, records) = self._answers, self._as_written
            differences = self._differences if answers.given or self._settled else []
            separating = [d for d in differences if d.is_separating(answers)]
            if overlooked := [d for d in differences if d.is_overlooked(answers)]:
                kinds = tuple(d.kind for d in overlooked), tuple(d.kind for d in separating)
                if kinds not in self._overlooking:
                    self._overlooking = {kinds: self._score(overlooked, separating)}
                scores, records = self._overlooking[kinds]
            self._decisions = PairDecisions(
                scores, records, answers, self._must_match, separating, self._min_probability
            )
        return self._decisions

    def _may_ask(self, a: int, b: int) -> bool:
        is_implied = self._answers.implied(self._count, np.array([a]), np.array([b]))[0]
        is_skipped = (a, b) in self._skipped or (b, a) in self._skipped
        return not (is_implied or is_skipped or self.differing_column(a, b))
