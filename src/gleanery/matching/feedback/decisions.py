"""A table's scores under a user's answers: the odds, the clusters and the next questions."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit

from gleanery.matching import arrays
from gleanery.matching.arrays import Flags, Ints
from gleanery.matching.clustering import MIN_PROBABILITY
from gleanery.matching.feedback import questions
from gleanery.matching.feedback.answers import VAGUE, Answers, vague_rows
from gleanery.matching.feedback.learning import correct_odds
from gleanery.matching.feedback.readings import Difference, pairs_with
from gleanery.matching.must_match import MustMatch
from gleanery.matching.scoring.estimate import Odds, cluster_by_odds
from gleanery.matching.scoring.scores import Scores

_ANSWERED = 60.0  # the log-odds of a pair that is known to be one thing
_SEPARATED = -3.0
_FIRM = 0.8


class PairDecisions:
    """Made anew after each answer. `representatives` has a record for each of the table's rows.

    `separating` are the differences that answers have said to part two rows.
    """

    def __init__(
        self,
        scores: Scores,
        representatives: Ints,
        answers: Answers,
        must_match: MustMatch,
        separating: Sequence[Difference],
        min_probability: float,
    ) -> None:
        self.scores, self.representatives, self.table = scores, representatives, scores.table
        self._must_match, self._min_probability = must_match, min_probability
        self._answers = answers.between(self.table.row_of)
        scores.include(*np.hstack([self._answers.ends(True), self._answers.ends(False)]))
        self._a, self._b = a, b = scores.evidence.a, scores.evidence.b
        self.vague = vague_rows(self.table, answers)
        implied = self._answers.implied(self.table.size, a, b)
        self._known = np.where(
            must_match.differ(representatives[a], representatives[b]), -1, implied
        )
        """For each scored pair, 1 if it must be together, -1 if it must be apart, and else 0."""
        odds = self._learn_from_answers() if self._answers.given else scores.odds
        self._separated = pairs_with(scores, separating)
        odds = np.where(self._separated, odds.clip(max=_SEPARATED), odds)
        odds = np.where(self.vague[a] | self.vague[b], odds.clip(max=VAGUE), odds)
        self.odds: Odds = np.where(self._known, self._known * _ANSWERED, odds)
        self._joins: list[tuple[int, int]] = []

    @cached_property
    def groups(self) -> Ints:
        """The cluster of each row."""
        a, b, odds, size = self._a, self._b, self.odds, self.table.size
        likely = np.zeros(size, bool)
        reaching = expit(odds) >= min(self._min_probability, MIN_PROBABILITY)
        likely[a[reaching]] = likely[b[reaching]] = True
        live = likely[a] & likely[b] & (reaching | (odds > -8))
        limits: dict[str, Any] = {
            "apart": self._answers.said(False) + self._find_separated_pairs(likely),
            "marks": self._must_match.marks(self.representatives),
            "threshold": self._min_probability,
        }
        together = self._answers.said(True)
        if together:
            together += self._followers(live & (self._known <= 0), limits)
        pairs = a[live], b[live], odds[live]
        return cluster_by_odds(size, *pairs, together=together, joins=self._joins, **limits)

    def agenda(self, skipped: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
        """The pairs of records to ask about next."""
        groups, copies = self.groups, np.bincount(self.table.row_of)
        known = np.where((self._known == 0) & self._repeats(skipped), -1, self._known)
        # Scoring again after each answer is better, but too slow for a large table.
        count = min(1 + len(self.odds) // 8000, 10)
        a, b = self._a, self._b
        places = questions.agenda(groups, self._joins, copies, a, b, self.odds, known, count)
        ends = np.sort(self.representatives[[a[places], b[places]]], axis=0)
        return list(zip(*ends.tolist(), strict=True))

    def _learn_from_answers(self) -> Odds:
        scores, given = self.scores, self._answers.given
        places = scores.places(*np.array(list(given), np.int64).T)
        odds = correct_odds(scores, places, np.array(list(given.values())))
        odds = np.where(scores.evidence.vetoes, np.minimum(odds, scores.odds), odds)
        return odds + scores.change_among_rivals(self._known * _ANSWERED)

    def _find_separated_pairs(self, likely: Flags) -> list[tuple[int, int]]:
        """Separated pairs that a third row could tie together, unless the name has an exception."""
        a, b, names = self._a, self._b, self.table.names
        excepted = names[a[self._separated & (self._known > 0)]]
        parted = self._separated & likely[a] & likely[b] & ~np.isin(names[a], excepted)
        return list(zip(a[parted].tolist(), b[parted].tolist(), strict=True))

    def _followers(self, unsaid: Flags, limits: dict[str, Any]) -> list[tuple[int, int]]:
        """A merge of two records that are sure of their clusters joins those clusters."""
        a, b, clashing = self._a, self._b, self.scores.evidence.clashes
        pairs = a[unsaid], b[unsaid], self.odds[unsaid]
        groups = cluster_by_odds(self.table.size, *pairs, **limits)
        firm = questions.find_attachment(groups, *pairs) >= _FIRM
        barred = arrays.pair_codes(groups[a[clashing]], groups[b[clashing]])
        ends = self._answers.ends(True)
        x, y = groups[ends]
        merged = ends[:, (x != y) & ~np.isin(arrays.pair_codes(x, y), barred)]
        heads = {groups[row]: row for row in np.unique(merged).tolist() if firm[row]}
        followers = np.flatnonzero(np.isin(groups, list(heads))).tolist()
        return [(heads[groups[row]], row) for row in followers]

    def _repeats(self, skipped: Sequence[tuple[int, int]]) -> Flags:
        """For each scored pair, whether asking about it would repeat a skipped question."""
        a, b, groups = self._a, self._b, self.groups
        x, y = self.table.row_of[np.array(skipped, np.int64).reshape(-1, 2).T]
        by_contents, by_groups = (
            np.isin(arrays.pair_codes(of[a], of[b]), arrays.pair_codes(of[x], of[y]))
            for of in (self.table.contents, groups)
        )
        return np.asarray(by_contents | by_groups & (groups[a] != groups[b]))
