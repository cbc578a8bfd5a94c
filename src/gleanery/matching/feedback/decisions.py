"""A table's scores under a user's answers: corrected odds, clusters and the next questions."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit

from gleanery.matching import arrays
from gleanery.matching.arrays import Doubles, Flags, Ints
from gleanery.matching.clustering import EXPECTED_LINKS, MIN_PROBABILITY
from gleanery.matching.feedback.answers import VAGUE, Answers, vague_rows
from gleanery.matching.feedback.readings import Difference, pairs_with
from gleanery.matching.must_match import MustMatch
from gleanery.matching.scoring.estimate import Odds, cluster_by_odds
from gleanery.matching.scoring.scores import Scores

_ANSWERED = 60.0  # the log-odds of a pair that is known to be one thing
_SEPARATED = -3.0
_FIRM = 0.8

# How far a table may be expected to differ from the pair model, in log-odds for a unit of each.
_GENERAL_SPREADS = (0.5, 0.1, 0.5, 1.0, 0.8)
_AGAINST_SPREAD, _FOR_SPREAD = 1.1, 0.25  # tables differ most in what parts two rows

_DOUBT = 0.7  # log-odds are scaled by this, since a model is least right where it is surest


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
        is_barred = must_match.differ(representatives[a], representatives[b])
        self._known = np.where(is_barred, -1, implied)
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
        """The pairs of records to ask about next, best first, with no cluster in two of them."""
        known = np.where((self._known == 0) & self._repeats(skipped), -1, self._known)
        decision, worth = self._weigh_questions(known != 0)
        unanswered = np.flatnonzero(known == 0)
        best_first = unanswered[np.argsort(-worth[unanswered], kind="stable")]
        firsts = np.sort(np.unique(decision[best_first], return_index=True)[1])
        # Scoring again after each answer is better, but too slow for a large table.
        count = min(1 + len(self.odds) // 8000, 10)
        chosen: list[tuple[int, int]] = []
        touched: set[int] = set()
        for place in best_first[firsts[: 5 * count]].tolist():
            rows = [self._a[place], self._b[place]]
            if len(chosen) < count and touched.isdisjoint(self.groups[rows]):
                first, second = sorted(self.representatives[rows].tolist())
                chosen.append((first, second))
                touched.update(self.groups[rows])
        return chosen

    def _weigh_questions(self, is_known: Flags) -> tuple[Ints, Doubles]:
        """For each scored pair, the decision that it stands for, and what asking about it is worth.

        A decision is a join that made a cluster, or one that was not made between two clusters. It
        is worth the pairs of records that depend on it, times the chance that it was wrong.
        """
        a, b, groups, joins = self._a, self._b, self.groups, self._joins
        # A pair that only a word holds back is asked about as the likely match that it looks.
        odds = (self.odds + self.scores.held_back * (self.odds < 0)) * _DOUBT
        copies = np.bincount(self.table.row_of)
        inside = groups[a] == groups[b]
        x, y, between = arrays.distinct_pairs(groups[a[~inside]], groups[b[~inside]])
        steps, parts = _joins_of(joins, copies, a[inside], b[inside])
        decision = np.zeros(len(a), np.int64)
        decision[inside], decision[~inside] = steps, len(joins) + between
        totals = np.column_stack([np.bincount(groups), np.bincount(groups, copies)])
        rows, records = np.concatenate([parts, np.stack([totals[x], totals[y]], axis=1)]).T
        links = np.bincount(decision, minlength=rows.shape[1])
        same = expit(np.bincount(decision, odds.clip(-8, 8), len(links)) / links.clip(1))
        # Members that were too unlike to be scored speak against a join.
        expected = rows.min(axis=0) * np.minimum(rows.max(axis=0), EXPECTED_LINKS)
        same *= np.minimum(links / expected, 1)
        wrong = np.where(np.arange(len(links)) < len(joins), 1 - same, same)
        wrong[decision[is_known]] = 0
        # A decision is asked about through members that surely belong where they are.
        firm = _find_attachment(groups, a, b, odds)
        return decision, (wrong * records.prod(axis=0))[decision] * (firm[a] * firm[b]) ** 2

    def _learn_from_answers(self) -> Odds:
        scores, given = self.scores, self._answers.given
        places = scores.places(*np.array(list(given), np.int64).T)
        odds = correct_odds(scores, places, np.array(list(given.values())))
        odds = np.where(scores.evidence.vetoes, np.minimum(odds, scores.odds), odds)
        return odds + scores.change_among_rivals(self._known * _ANSWERED)

    def _find_separated_pairs(self, likely: Flags) -> list[tuple[int, int]]:
        """The separated pairs to keep out of one cluster, unless their name has a merged one."""
        a, b, names = self._a, self._b, self.table.names
        excepted = names[a[self._separated & (self._known > 0)]]
        parted = self._separated & likely[a] & likely[b] & ~np.isin(names[a], excepted)
        return list(zip(a[parted].tolist(), b[parted].tolist(), strict=True))

    def _followers(self, unsaid: Flags, limits: dict[str, Any]) -> list[tuple[int, int]]:
        """Further merges, so that merging two firm members of two clusters joins those clusters."""
        a, b, clashing = self._a, self._b, self.scores.evidence.clashes
        pairs = a[unsaid], b[unsaid], self.odds[unsaid]
        groups = cluster_by_odds(self.table.size, *pairs, **limits)
        firm = _find_attachment(groups, *pairs) >= _FIRM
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


def fit_corrections(
    values: Doubles, odds: Doubles, labels: Doubles, trust: Doubles, spreads: Doubles
) -> Doubles:
    """The changes to the weights, by logistic regression with normal priors of these `spreads`.

    `odds` is what each example scores with no change, and `trust` is how much it counts.
    """
    scaled = values * spreads

    def loss(change: Doubles) -> float:
        z = odds + scaled @ change
        return float(trust @ (np.logaddexp(0, z) - labels * z) + change @ change / 2)

    change = np.zeros(len(spreads))
    now = loss(change)
    for _ in range(20):
        chances = expit(odds + scaled @ change)
        slope = scaled.T @ (trust * (chances - labels)) + change
        curve = (scaled.T * (trust * chances * (1 - chances))) @ scaled + np.eye(len(change))
        step = np.linalg.solve(curve, slope)
        for length in 0.5 ** np.arange(10):
            tried = change - length * step
            if (then := loss(tried)) < now:
                break
        if then > now - 1e-3:
            break
        change, now = tried, then
    return change * spreads


def correct_odds(scores: Scores, places: Ints, same: Flags) -> Odds:
    """The odds of every pair, given these answers on the pairs at `places`."""
    odds, evidence = scores.odds, scores.evidence
    other_source = scores.table.sources[evidence.a] != scores.table.sources[evidence.b]
    terms = [np.ones(len(odds)), odds.clip(-6, 6), evidence.cosines - 0.5, other_source]
    terms.append(scores.held_back)  # answers may show that a word more means nothing in this table
    general = np.column_stack(terms)
    values = np.hstack([general[places], evidence.values[places].toarray()])
    spreads = np.append(_GENERAL_SPREADS, _signal_spreads(scores))
    # An answer that nothing in the records explains should not upset every weight.
    given = odds[places]
    trust = 1 / (1 + (np.maximum(np.where(same, -given, given), 0) / 3) ** 2)
    change = fit_corrections(values, given, same.astype(float), trust, spreads)
    of_general, of_signals = np.split(change, [general.shape[1]])
    return np.asarray(odds + general @ of_general + evidence.total(of_signals))


def _signal_spreads(scores: Scores) -> Doubles:
    """A graded signal, such as a rarity, may swing the odds no further than a yes or no."""
    values = scores.evidence.values
    reach = np.ravel(abs(values[:: values.shape[0] // 50_000 + 1]).max(axis=0).toarray())
    spreads = np.where(scores.comparison.weights < 0, _AGAINST_SPREAD, _FOR_SPREAD)
    spreads[[signal.is_fixed for signal in scores.comparison.signals]] = 0
    return np.asarray(spreads / reach.clip(1))


def _find_attachment(groups: Ints, a: Ints, b: Ints, odds: Odds) -> Doubles:
    """For each row, the mean probability of its scored pairs within its cluster. 1 if alone."""
    inside = groups[a] == groups[b]
    ends = np.concatenate([a[inside], b[inside]])
    total = np.bincount(ends, np.tile(expit(odds[inside]), 2), len(groups))
    links = np.bincount(ends, minlength=len(groups))
    return np.where(links, total / np.maximum(links, 1), 1)


def _joins_of(
    joins: Sequence[tuple[int, int]], copies: Ints, a: Ints, b: Ints
) -> tuple[Ints, Doubles]:
    """The join that brought each pair together; and each join's two parts, in rows and records."""
    size = len(copies)
    parents, times = np.arange(size), np.full(size, len(joins))
    totals = [(1, records) for records in copies.tolist()]
    parts = []
    for time, (kept, absorbed) in enumerate(joins):
        parents[absorbed], times[absorbed] = kept, time
        parts.append((x := totals[kept], y := totals[absorbed]))
        totals[kept] = x[0] + y[0], x[1] + y[1]
    a, b, steps = a.copy(), b.copy(), np.zeros(len(a), np.int64)
    # Whichever of the two was absorbed first climbs, until they meet.
    while len(apart := np.flatnonzero(a != b)):
        is_first = times[a[apart]] < times[b[apart]]
        for ends, climbing in ((a, apart[is_first]), (b, apart[~is_first])):
            steps[climbing] = times[ends[climbing]]
            ends[climbing] = parents[ends[climbing]]
    return steps, np.array(parts, float).reshape(-1, 2, 2)
