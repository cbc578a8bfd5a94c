"""The candidate pairs of a table, with the log-odds of each before any answer, and its reasons."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy.special import expit, logit

from gleanery.matching import arrays
from gleanery.matching.arrays import Flags, Floats, Ints
from gleanery.matching.columns.table import Table
from gleanery.matching.compare.evidence import Evidence, TableComparer
from gleanery.matching.compare.signals import Signal
from gleanery.matching.scoring.estimate import COPY, VETOED, Model, Odds, fit
from gleanery.matching.scoring.features import PairFeatures, TableFacts
from gleanery.matching.scoring.trees import Trees

REFIT_GROWTH = 2
"""Old weights stand until the records are this many times those that they were fitted on."""

_STATE_VERSION = 3  # raise it when scores change so much that stored ones should not stand
_UNDESCRIBED = -12.0
_FAIRLY_SURE = 1.75
_UNLIKELIER = 0.5  # another word or variant is seldomer a duplicate than a word left out
_FULL_COPY = 6.0

_WORTH_SAYING = 0.25
_MAX_REASONS = 6
_AGREEMENT = re.compile(r"^(?:similar|same) ")


def is_outdated(state: Mapping[str, Any]) -> bool:
    """Whether an earlier matcher made this state, and the scores that were stored with it."""
    return not state.get("version", "").startswith(f"{_STATE_VERSION}:")


def _calibrate(odds: Odds, estimate: Odds) -> Odds:
    """Softens the trees' odds, which are too sure on a new table, and blends in the estimate."""
    odds = 0.8 * odds + 0.12 * (estimate.clip(-12, 9) - 1)
    return np.asarray(odds - 0.5 * (odds - _FAIRLY_SURE).clip(0))


class Scores:
    """With `fresh` rows and an earlier `state`, only those rows and their partners are searched."""

    def __init__(
        self,
        table: Table,
        trees: Trees,
        vectors: Floats | None = None,
        fresh: Ints | None = None,
        state: Mapping[str, Any] | None = None,
    ) -> None:
        self.table, self._trees = table, trees
        self.comparison = comparison = TableComparer(table, vectors)
        layout = repr([(s.key, s.weight) for s in comparison.signals]).encode()
        self._layout = f"{_STATE_VERSION}:{hashlib.sha256(layout).hexdigest()[:16]}"
        self._facts: TableFacts | None = None
        is_alike = state is not None and state.get("version") == self._layout
        if fresh is not None and state and is_alike and table.size < REFIT_GROWTH * state["rows"]:
            self.evidence = comparison.search(comparison.with_partners(fresh))
            self.model, self._fitted_on = Model.from_state(table, state), state["rows"]
            self._facts = TableFacts(**state["facts"])
        else:
            self.evidence = comparison.search(np.arange(table.size))
            self.model = fit(comparison, self.evidence)
            self._fitted_on = table.size
        self._index()

    @property
    def odds(self) -> Odds:
        return self._judged[0]

    @property
    def held_back(self) -> Odds:
        """What each pair has lost because its names differ by a word."""
        return self._judged[1]

    @cached_property
    def _judged(self) -> tuple[Odds, Odds]:
        features = self.features()
        if self.table.label is None:  # the trees have seen no table without names
            return self._apply_rules(0.6 * (features.estimate - 1), features)
        odds = np.full(len(self.evidence.a), _UNDESCRIBED)
        for places, batch in features.batches():
            self.table.check()
            odds[places] = self._trees.log_odds(batch, len(places))
        return self._apply_rules(_calibrate(odds, features.estimate), features)

    @cached_property
    def rivalled(self) -> Flags:
        """The pairs that would be sure, were it not for another row that fits too."""
        alone = self.model.odds(self.table, self.evidence)
        settled = self.model.odds_among_rivals(self.table, self.evidence)
        return np.asarray((settled < 2) & (alone > 3) & ~self.evidence.vetoes)

    def change_among_rivals(self, known: Odds) -> Odds:
        """What each pair gains or loses once its rivals have the `known` log-odds (0 if none)."""
        if not self.model.one_to_one.handicaps:
            return np.zeros(len(known))
        evidence, alone = self.evidence, self.model.odds(self.table, self.evidence)
        settle = partial(self.model.one_to_one.apply, self.table.sources, evidence.a, evidence.b)
        before = settle(alone, evidence.copies)
        after = settle(np.where(known, known, alone), evidence.copies | (known > 0))
        return np.asarray((after.clip(-8, 4) - before.clip(-8, 4)).clip(max=3))

    def features(self) -> PairFeatures:
        features = PairFeatures(self.comparison, self.evidence, self.model, self._facts)
        self._facts = features.facts
        return features

    def places(self, a: Ints, b: Ints) -> Ints:
        """Where in the evidence these pairs of rows are, and -1 for those that are not."""
        codes = arrays.pair_codes(a, b)
        at = self._codes.searchsorted(codes)
        return np.where(self._codes[at] == codes, self._order[at], -1)

    def include(self, a: Ints, b: Ints) -> None:
        """Score these pairs too. Those already scored keep their places."""
        missing = (a != b) & (self.places(a, b) < 0)
        if missing.any():
            more = self.comparison.compare(*arrays.distinct_pairs(a[missing], b[missing])[:2])
            self.evidence = Evidence.joined([self.evidence, more])
            for stale in ("_judged", "rivalled"):
                vars(self).pop(stale, None)
            self._index()

    def state(self) -> dict[str, Any]:
        """What was learned from the table, as JSON values."""
        facts = self._facts or self.features().facts
        known = {"version": self._layout, "rows": self._fitted_on, "facts": facts._asdict()}
        return known | self.model.state(self.table)

    def _index(self) -> None:
        # The last code lies past every pair's, so that a search always ends on one.
        last = np.iinfo(np.int64).max
        codes = np.append(arrays.pair_codes(self.evidence.a, self.evidence.b), last)
        self._order = np.argsort(codes)
        self._codes = codes[self._order]

    def _apply_rules(self, odds: Odds, features: PairFeatures) -> tuple[Odds, Odds]:
        """The odds under the rules that hold whatever the trees say, and `held_back`."""
        evidence, estimate = self.evidence, features.estimate
        is_copy = self.table.are_copies(evidence.a, evidence.b)
        # The more that two copies say, the surer it is that they are one thing.
        floor = np.minimum(estimate, (estimate - 4).clip(COPY, _FULL_COPY))
        odds = np.where(is_copy, np.maximum(odds, floor), odds)
        objections, facts = features.objections, features.facts
        # Two lists that each name a thing once are expected to name it in their own words.
        is_linked = self.table.sources[evidence.a] != self.table.sources[evidence.b]
        is_linked &= bool(self.model.one_to_one.handicaps)
        other_names = objections.other_names(is_linked | facts.is_loose)
        doubt = facts.disputed_rate * (1 + expit(odds)) / 2  # so that their order is kept
        doubt[objections.parted | (other_names & objections.replaced)] *= _UNLIKELIER
        ceilings: list[tuple[Flags, Odds | float]] = [
            (features.rivals_cost > 0.5, estimate + 1),
            (evidence.clashes, estimate),
            (objections.parted | objections.doubted, logit(doubt)),
            (evidence.vetoes, VETOED),
        ]
        for applies, ceiling in ceilings:
            odds = np.where(applies, np.minimum(odds, ceiling), odds)
        held_back = other_names * (odds - logit(doubt)).clip(0)
        return odds - held_back, held_back


def explain(scores: Scores, a: int, b: int) -> list[str]:
    """Short words for and against two records being one thing, strongest first."""
    table, evidence, comparison = scores.table, scores.evidence, scores.comparison
    x, y = np.sort(table.row_of[[a, b]])[:, None]
    if table.contents[x] == table.contents[y]:
        return ["identical"]
    at, is_rivalled = int(scores.places(x, y)[0]), False
    if at < 0:
        evidence, at = comparison.compare(x, y), 0
    else:
        is_rivalled = bool(scores.rivalled[at])
    stored = slice(*evidence.values.indptr[at : at + 2])
    shown = evidence.values.indices[stored]
    worths = (evidence.values.data[stored] * scores.model.weights[shown]).tolist()
    signals = [comparison.signals[place] for place in shown.tolist()]
    said = _strongest(signals, worths, evidence.wording[at], table.surprise)
    return ["another record fits too", *said] if is_rivalled else said


def _strongest(
    signals: Sequence[Signal], worths: Sequence[float], name: str, surprise: float
) -> list[str]:
    """`name` is how the names compare, and is always given."""
    strengths: dict[str, float] = defaultdict(float)
    named = -surprise
    for signal, worth in zip(signals, worths, strict=True):
        if signal.reason and worth * signal.weight > 0:
            strengths[signal.reason] += abs(worth) + 100 * (signal.force == "veto")
        elif not signal.reason and signal.key.startswith(("label ", "any ")):
            named += worth
    strong = [reason for reason, strength in strengths.items() if strength >= _WORTH_SAYING]
    # A value that half agrees has signals on both sides, of which only the stronger is said.
    for agreeing in list(strong):
        against = _AGREEMENT.sub("different ", agreeing).replace("close by", "far apart")
        if against != agreeing and against in strong:
            strong.remove(min(agreeing, against, key=strengths.__getitem__))
    said = sorted(strong, key=lambda reason: -strengths[reason])[: _MAX_REASONS - 1]
    if name:
        said.insert(sum(strengths[reason] > abs(named) for reason in said), name)
    return said
