"""What counts as one thing, where a table does not say: the firm or the branch, for example.

Each kind of difference among rows of one name is an open question. The scores assume an answer,
and a few answers on typical pairs confirm or overturn it for the whole table.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from gleanery.matching import bags
from gleanery.matching.answers import Answers
from gleanery.matching.bags import Flags, Ints
from gleanery.matching.column_worths import weigh_columns
from gleanery.matching.columns import Column
from gleanery.matching.scores import Scores
from gleanery.matching.signals import spoken
from gleanery.matching.variants import without_traits

_PROBES = 3
_CLEARLY = 0.8
_OFTEN = 0.15
_SAMPLE = 5000
_TRAITS = ("size", "colour")
_MEANINGS = {
    "place": (": the branch is the thing", ": the organisation is the thing, not its branch"),
    "occasion": (": each date is a thing", ": the series is the thing, not its date"),
    "details": ("", ": the name alone says which thing is meant"),
    **dict.fromkeys(
        ("variant", *_TRAITS),
        (": the variant is the thing", ": the model is the thing, not its variant"),
    ),
}


class Reading(NamedTuple):
    """How a difference in some columns is taken, throughout the table."""

    columns: tuple[str, ...]
    separates: bool
    """Whether rows that differ in these columns, and are otherwise alike, are different things."""
    answered: bool
    """Whether answers settled it. If not, it was assumed."""
    description: str
    """A sentence for the user, without its full stop."""


@dataclass(frozen=True)
class Difference:
    """One way in which rows of one name differ. Pairs are of records, by `bags.pair_codes`."""

    kind: str
    columns: tuple[str, ...]
    goes_with: frozenset[str]
    """The columns that differ along with these, as a branch's phone does with its address."""
    separates: bool
    """What the scores assume."""
    typical: Ints
    """The pairs on which the scores are clearest about that."""
    probes: Sequence[tuple[int, int]]
    """The typical pairs to ask about."""

    def reading(self, answers: Answers) -> Reading:
        confirmed, is_overturned = self._count(answers)[0], self.is_overturned(answers)
        separates = self.separates != is_overturned
        listed = _listed([spoken(name) for name in self.columns])
        subject = f"Rows of one name that differ in {listed}"
        verdict = "are different things" if separates else "are one thing"
        description = f"{subject} {verdict}{_MEANINGS[self.kind][not separates]}"
        return Reading(self.columns, separates, bool(confirmed) or is_overturned, description)

    def is_overturned(self, answers: Answers) -> bool:
        """One answer will do only on a probe, where the user was told what hangs on it."""
        confirmed, denied = self._count(answers)
        is_probed = any(answers.given.get(pair) == self.separates for pair in self.probes)
        return denied > 2 * confirmed and (is_probed or denied >= _PROBES)

    def open_probes(self, answers: Answers) -> Sequence[tuple[int, int]]:
        """One answer confirms. One that overturns is checked by more, as it may be an exception."""
        confirmed, denied = self._count(answers)
        return () if confirmed or denied >= _PROBES else self.probes

    def _count(self, answers: Answers) -> tuple[int, int]:
        """How many answers on typical pairs bear the assumption out, and how many deny it."""
        apart, together = (
            int(np.isin(bags.pair_codes(*answers.ends(same)), self.typical).sum())
            for same in (False, True)
        )
        return (apart, together) if self.separates else (together, apart)


def find_differences(scores: Scores, speakers: Ints) -> list[Difference]:
    """Those that concern enough of the table to be worth a question."""
    table, evidence = scores.table, scores.evidence
    namesakes = (table.names[evidence.a] == table.names[evidence.b]).sum()
    found = []
    for kind, pairs in _pairs_by_difference(scores):
        places = np.flatnonzero(pairs)
        rows = np.union1d(evidence.a[places], evidence.b[places])
        least = max(8, 0.1 * table.size) if kind == "details" else max(2, 0.01 * table.size)
        if len(rows) < least:
            continue
        odds = scores.odds[places]
        separates = bool(np.median(odds) < 0)
        if not separates and kind != "details" and len(places) < _OFTEN * namesakes:
            continue  # slips among true repeats, which are no question for the whole table
        clearness = -odds if separates else odds
        clearest_first = places[np.argsort(-clearness, kind="stable")]
        typical = clearest_first[: max(int(0.75 * (clearness >= 0).sum()), 1)]
        a, b = np.sort(speakers[[evidence.a[typical], evidence.b[typical]]], axis=0)
        probes = [(int(a[at]), int(b[at])) for at in _spread(table.names[evidence.a[typical]])]
        columns, goes_with = _differing_columns(scores, kind, places)
        found.append(Difference(kind, columns, goes_with, separates, a << 32 | b, probes))
    return found


def pairs_with(scores: Scores, kinds: Sequence[str]) -> Flags:
    """The scored pairs of one name that differ in one of these ways."""
    found = [pairs for kind, pairs in _pairs_by_difference(scores) if kind in kinds]
    return np.asarray(np.any([np.zeros(len(scores.evidence.a), bool), *found], axis=0))


def overlook(differences: Sequence[Difference], columns: list[Column]) -> list[Column]:
    """The columns as they would be if the table did not state these differences."""
    gone = {name for difference in differences for name in difference.goes_with}
    strip = partial(without_traits, kinds=[d.kind for d in differences if d.kind in _TRAITS])
    kept = [column for column in columns if column.role == "label" or column.name not in gone]
    if not strip.keywords["kinds"]:
        return kept
    return [column.rewritten(strip) if column.role == "label" else column for column in kept]


def _pairs_by_difference(scores: Scores) -> Iterator[tuple[str, Flags]]:
    table, evidence, comparison = scores.table, scores.evidence, scores.comparison
    if table.label is None:
        return
    alike = table.names[evidence.a] == table.names[evidence.b]
    for kind in ("occasion", "place", "variant", "details"):
        chosen = [
            signal.column is not None
            and signal.key == f"{table.columns[signal.column].name} differs"
            and _kind_of(table.columns[signal.column], table.label) == kind
            for signal in comparison.signals
        ]
        differs = evidence.values @ np.array(chosen, np.float32) > _CLEARLY
        yield kind, alike & differs
        alike = alike & ~differs
    for kind in _TRAITS:
        yield kind, comparison.values(evidence, f"label {kind} is all") > 0


def _kind_of(column: Column, label: Column) -> str | None:
    if column.role == "occasion":
        return "occasion"
    if column.topic == "volatile" or column.per_row or column.kind == "long_text":
        return None
    is_branch = column.topic == "place" and label.kind != "person"
    return column.topic if is_branch or column.topic == "variant" else "details"


def _differing_columns(
    scores: Scores, kind: str, places: Ints
) -> tuple[tuple[str, ...], frozenset[str]]:
    """The columns of this kind in which the pairs mostly differ, and all in which they often do."""
    table, comparison = scores.table, scores.comparison
    sample = scores.evidence.only(places[:: len(places) // _SAMPLE + 1])
    worths = weigh_columns(table, comparison, sample, comparison.weights)
    differing = (worths.differs > 0.5).sum(axis=1)
    often = differing >= 0.3 * worths.both.sum(axis=1).clip(1)
    own = [
        (count, column.name)
        for column, count in zip(worths.columns, differing.tolist(), strict=True)
        if count and table.label and _kind_of(column, table.label) == kind
    ]
    named = tuple(name for count, name in own if count >= 0.3 * max(own)[0])
    goes_with = {column.name for column, yes in zip(worths.columns, often, strict=True) if yes}
    return named or (kind,), frozenset(goes_with.union(named))


def _spread(names: Ints) -> list[int]:
    """A few places from the middle outwards, of different names."""
    order = np.argsort(np.abs(np.arange(len(names)) - len(names) // 2), kind="stable")
    firsts = np.sort(np.unique(names[order], return_index=True)[1])
    return [int(place) for place in order[firsts[:_PROBES]]]


def _listed(names: Sequence[str]) -> str:
    shown = [*names[:3], "more"] if len(names) > 4 else names
    return " or ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
