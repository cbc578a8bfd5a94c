"""Scores the pairs of records that may be one thing, and learns from answers."""

import hashlib
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from gleanery.core.entities.types import EntityType
from gleanery.core.errors import UsageError
from gleanery.matching import bags, questions
from gleanery.matching.answers import Answers
from gleanery.matching.bags import Flags, Ints
from gleanery.matching.clustering import IDENTICAL, MIN_PROBABILITY, Pair, cluster
from gleanery.matching.copies import VAGUE, question_on_copies, vague_rows
from gleanery.matching.evidence import Comparison, Evidence
from gleanery.matching.model import Model, chances, fit, grouped
from gleanery.matching.must_match import MustMatch
from gleanery.matching.readings import Reading
from gleanery.matching.reasons import reasons
from gleanery.matching.rivals import Odds
from gleanery.matching.table import Table

REFIT_GROWTH = 2
"""Old weights stand until the records are this many times those that they were fitted on."""
_STATE_VERSION = 1
_FIRM = 0.8


class Matcher:
    """Records are known by their places in `records`.

    - `entity_type` gives the fields' kinds, the label and the identity, which are else inferred.
    - `sources` tells the page, recipe or file of each record, and `vectors` its unit embedding.
    - `answers` are merges and dismissals: hard constraints, and training data.
    - `min_probability` is the mean probability at which two clusters join.
    - `must_match` has, by name, columns of values that may not differ within a cluster. They need
      not be among the records' fields.
    - With `fresh`, only pairs that hold one of these records are given, and those in `also`.
    - `state` is an earlier `state()`. It spares a run with `fresh` from going over the old records
      to fit its weights, until the records have doubled or their fields have changed.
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
        check: Callable[[], None] | None = None,
    ) -> None:
        check = check or (lambda: None)
        self._count = len(records)
        self._table = table = Table(records, entity_type, sources, check)
        self._min_probability = min_probability
        self._must_match = MustMatch(must_match or {}, self._count)
        self._answers = Answers(())
        self._skipped: list[tuple[int, int]] = []
        for answer in answers:
            self.answer(*answer)
        self._also = np.array([(a, b) for a, b in also if a != b], np.int64).reshape(-1, 2).T
        self._fresh = np.full(self._count, fresh is None)
        self._fresh[list(fresh or ())] = True
        # An old copy speaks for a row if it has one, so that its pairs are the stored ones.
        self._speakers = np.array(
            [min(members, key=lambda m: (self._fresh[m], m)) for members in table.members], np.int64
        )
        held = None if vectors is None else vectors[self._speakers]
        self._comparison = comparison = Comparison(table, held, check)
        layout = repr([(s.key, s.weight) for s in comparison.signals]).encode()
        self._layout = f"{_STATE_VERSION}:{hashlib.sha256(layout).hexdigest()[:16]}"
        if fresh is not None and state and self._fits(state):
            self._evidence = comparison.search(np.unique(table.row_of[self._fresh]))
            self._model, self._fitted_on = Model.from_state(table, state), state["rows"]
        else:
            self._evidence = comparison.search(np.arange(table.size))
            self._model = fit(table, comparison, self._evidence, check)
            self._fitted_on = table.size
        self._index()
        self._include(*table.row_of[self._also])
        self._odds: Odds | None = None
        self._taught = self._model
        self._agenda: list[tuple[int, int]] = []

    def pairs(self, minimum: float) -> list[Pair]:
        """The pairs of at least this probability, in order. Many copies are paired with one."""
        odds, table, evidence = self._scored(), self._table, self._evidence
        a, b = self._speakers[evidence.a], self._speakers[evidence.b]
        kept = (chances(odds) >= minimum) & (self._fresh[a] | self._fresh[b])
        copies = np.flatnonzero(self._fresh & (self._speakers[table.row_of] != range(self._count)))
        a, b, _ = bags.distinct_pairs(
            np.concatenate([a[kept], copies, self._also[0]]),
            np.concatenate([b[kept], self._speakers[table.row_of[copies]], self._also[1]]),
        )
        apart = (self._answers.implied(self._count, a, b) < 0) | self._must_match.differ(a, b)
        found = np.where(apart, 0, IDENTICAL)
        found = np.where(self._vague()[table.row_of[a]], found.clip(max=expit(VAGUE)), found)
        unlike = table.row_of[a] != table.row_of[b]
        found[unlike] = chances(odds[self._places(*table.row_of[[a[unlike], b[unlike]]])])
        kept = found >= minimum
        return list(map(Pair, a[kept].tolist(), b[kept].tolist(), found[kept].tolist()))

    def reasons(self, a: int, b: int) -> list[str]:
        """Short words for and against, strongest first."""
        odds = self._scored()
        x, y = sorted((int(self._table.row_of[a]), int(self._table.row_of[b])))
        if self._table.contents[x] == self._table.contents[y]:
            return ["identical"]
        evidence, at = self._evidence, int(self._codes.searchsorted(x << 32 | y))
        if at < len(self._codes) and self._codes[at] == x << 32 | y:
            at = self._order[at]
            settled = odds[at]
        else:
            evidence, at = self._comparison.compare(np.array([x]), np.array([y])), 0
            settled = np.inf
        worths = (evidence.values[at] * self._taught.weights).tolist()
        said = reasons(self._comparison.signals, worths, evidence.wording[at], self._table.surprise)
        alone = sum(worths) - self._table.surprise
        is_rivalled = bool(-50 < settled < 2 < alone - 1) and not evidence.vetoes[at]
        return ["another record fits too"] * is_rivalled + said

    def answer(self, a: int, b: int, same: bool) -> None:
        """A merge against a column that must match is refused: both are the user's own word."""
        if same and (column := self.differing_column(a, b)):
            raise UsageError(f"The two cannot be the same: they differ in {column}.")
        self._answers.add(a, b, same)
        if same and self._must_match:
            self._must_match.share(self._answers.groups(self._count))
        self._odds = None

    def differing_column(self, a: int, b: int) -> str | None:
        """A column that must match, in which the two differ, or records merged with them do."""
        return self._must_match.differing_column(a, b)

    def skip(self, a: int, b: int) -> None:
        """Do not ask again about this pair, copies of it, or another between its two clusters."""
        self._skipped.append((a, b))

    def readings(self) -> list[Reading]:
        """What was taken to be one thing, where the table leaves that open."""
        return []

    def reading_asked(self, pair: tuple[int, int]) -> Reading | None:
        """The reading that an answer on this pair would settle for the whole table."""
        return None

    def question(self) -> tuple[int, int] | None:
        """The most informative pair that the answers do not imply, if there is one."""
        while self._agenda:
            a, b = self._agenda[0]
            if self._may_ask(a, b):
                return a, b
            del self._agenda[0]
        if pair := question_on_copies(self._table, self._answers, self._may_ask):
            return pair
        odds, evidence = self._scored(), self._evidence
        copies = np.bincount(self._table.row_of)
        # Scoring again after each answer is better, but too slow for a large table.
        count = min(1 + len(odds) // 4000, 10)
        groups, known = self._groups(), self._known()
        known = np.where((known == 0) & self._is_skipped(groups), -1, known)
        places = questions.agenda(
            groups, copies, evidence.a, evidence.b, self._doubted(odds), known, count
        )
        ends = np.sort(self._speakers[[evidence.a[places], evidence.b[places]]], axis=0)
        self._agenda = list(zip(*ends.tolist(), strict=True))
        return self._agenda[0] if self._agenda else None

    def clusters(self) -> list[int]:
        """A cluster number for each record, from 0 in order of first appearance."""
        groups = self._groups()[self._table.row_of].tolist()
        vague = self._vague()[self._table.row_of].tolist()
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
        return {"version": self._layout, "rows": self._fitted_on, **self._model.state(self._table)}

    def _fits(self, state: Mapping[str, Any]) -> bool:
        is_alike = state.get("version") == self._layout
        return is_alike and self._table.size < REFIT_GROWTH * state["rows"]

    def _index(self) -> None:
        codes = bags.pair_codes(self._evidence.a, self._evidence.b)
        self._order = np.argsort(codes)
        self._codes = codes[self._order]

    def _places(self, a: Ints, b: Ints) -> Ints:
        return self._order[self._codes.searchsorted(bags.pair_codes(a, b))]

    def _include(self, a: Ints, b: Ints) -> None:
        codes = np.unique(bags.pair_codes(a, b)[a != b])
        if len(new := codes[~np.isin(codes, self._codes)]):
            more = self._comparison.compare(*bags.pairs_of(new))
            self._evidence = Evidence.joined([self._evidence, more])
            self._index()

    def _vague(self) -> Flags:
        return vague_rows(self._table, self._answers)

    def _known(self) -> Ints:
        """For each scored pair, 1 if it must be together, -1 if it must be apart, and else 0."""
        ends = self._speakers[[self._evidence.a, self._evidence.b]]
        return np.where(self._must_match.differ(*ends), -1, self._answered())

    def _answered(self) -> Ints:
        answers = self._answers.between(self._table.row_of)
        return answers.implied(self._table.size, self._evidence.a, self._evidence.b)

    def _may_ask(self, a: int, b: int) -> bool:
        is_implied = self._answers.implied(self._count, np.array([a]), np.array([b]))[0]
        is_skipped = (a, b) in self._skipped or (b, a) in self._skipped
        return not (is_implied or is_skipped or self.differing_column(a, b))

    def _is_skipped(self, groups: Ints) -> Flags:
        """For each scored pair, whether asking about it would repeat a skipped question."""
        a, b, contents = self._evidence.a, self._evidence.b, self._table.contents
        x, y = self._table.row_of[np.array(self._skipped, np.int64).reshape(-1, 2).T]
        by_contents, by_groups = (
            np.isin(bags.pair_codes(of[a], of[b]), bags.pair_codes(of[x], of[y]))
            for of in (contents, groups)
        )
        return np.asarray(by_contents | by_groups & (groups[a] != groups[b]))

    def _scored(self) -> Odds:
        if self._odds is None:
            table, model = self._table, self._model
            if given := self._answers.between(table.row_of).given:
                a, b = np.array(list(given), np.int64).T
                self._include(a, b)
                places = self._places(a, b)
                odds = model.settled(table, self._evidence)[places]
                values = self._evidence.values[places].astype(float)
                same = np.array(list(given.values()), float)
                model = model.taught(self._comparison.weights, values, odds, same)
            known, vague = self._known(), self._vague()
            odds = model.settled(table, self._evidence, known)
            doubted = (vague[self._evidence.a] | vague[self._evidence.b]) & (known == 0)
            self._taught, self._odds = model, np.where(doubted, odds.clip(max=VAGUE), odds)
        return self._odds

    def _doubted(self, odds: Odds) -> Odds:
        """A source that seldom repeats itself is asked about for as long as it turns out to."""
        table, evidence = self._table, self._evidence
        sources = table.sources[evidence.a]
        within = (sources == table.sources[evidence.b]) & np.isin(
            sources, list(self._model.rivalry.handicaps)
        )
        said = self._answered()[within]
        rate = ((said > 0).sum() + 0.05) / ((said != 0).sum() + 2)
        alone = self._taught.odds(table, evidence)
        return np.where(within, np.maximum(odds, logit(rate * chances(alone - 3) + 1e-12)), odds)

    def _groups(self) -> Ints:
        """The cluster of each row."""
        odds, size = self._scored(), self._table.size
        a, b = self._evidence.a, self._evidence.b
        answers = self._answers.between(self._table.row_of)
        together, apart = answers.said(True), answers.said(False)
        likely = np.zeros(size, bool)
        reaching = expit(odds) >= min(self._min_probability, MIN_PROBABILITY)
        likely[a[reaching]] = likely[b[reaching]] = True
        live = likely[a] & likely[b] & (reaching | (odds > -8))
        limits = {
            "apart": apart,
            "marks": self._must_match.marks(self._speakers),
            "threshold": self._min_probability,
        }
        if together:
            # A merge of two records that are sure of their clusters joins those clusters.
            unsaid = live & (self._known() <= 0)
            pairs = a[unsaid], b[unsaid], odds[unsaid]
            groups = grouped(size, *pairs, **limits)
            firm = questions.footing(groups, *pairs) >= _FIRM
            clashing = self._evidence.clashes
            barred = bags.pair_codes(groups[a[clashing]], groups[b[clashing]])
            ends = np.array(together, np.int64).T
            joins = ~np.isin(bags.pair_codes(*groups[ends]), barred)
            merged = set(ends[:, joins & (groups[ends[0]] != groups[ends[1]])].ravel().tolist())
            heads = {groups[row]: row for row in sorted(merged) if firm[row]}
            followers = np.flatnonzero(np.isin(groups, list(heads))).tolist()
            together += [(heads[groups[row]], row) for row in followers]
        return grouped(size, a[live], b[live], odds[live], together=together, **limits)
