"""What counts as one thing, where a table does not say: the firm or the branch, for example.

Each kind of difference among rows of one name is an open question. The scores assume an answer,
and a few answers on typical pairs confirm or overturn it for the whole table.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from gleanery.matching import arrays
from gleanery.matching.arrays import Flags, Ints
from gleanery.matching.columns.column import Column
from gleanery.matching.compare.signals import name_in_words
from gleanery.matching.compare.variants import without_traits
from gleanery.matching.feedback.answers import Answers
from gleanery.matching.must_match import MustMatch
from gleanery.matching.scoring.features import weigh_columns
from gleanery.matching.scoring.scores import Scores

PROBES = 3
TRAITS = ("size", "colour")
"""The kinds of difference that lie within the name. The others lie in columns."""

_MEANINGS = {
    "place": (": the branch is the thing", ": the organisation is the thing, not its branch"),
    "occasion": (": each date is a thing", ": the series is the thing, not its date"),
    "date": (
        ": each payment or visit is a thing",
        ": the person or firm is the thing, not each payment or visit",
    ),
    "maker": (": each maker's is a thing of its own", ": it does not matter who made it"),
    "details": ("", ""),
    **dict.fromkeys(
        ("variant", *TRAITS),
        (": the variant is the thing", ": the model is the thing, not its variant"),
    ),
}

_CLEARLY = 0.8
_RATHER = 0.5  # enough once the user has said that the difference counts
_OFTEN = 0.15
_SAMPLE = 5000
_KINDS = ("occasion", "place", "variant", "maker", "date", "details", *TRAITS)


class TableAnswer(NamedTuple):
    """An answer for the whole table. It names no rows, so it holds however the table changes."""

    columns: tuple[str, ...]
    """The columns in which rows differ, or one of the `TRAITS`."""
    separates: bool

    def names(self, column: str) -> bool:
        """Whether it is about this column, whose header may have been split at a comma."""
        return f", {column}, " in f", {', '.join(self.columns)}, "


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
    """One way in which rows of one name differ. Pairs are of records, by `arrays.pair_codes`."""

    kind: str
    columns: tuple[str, ...]
    goes_with: frozenset[str]
    """The columns that differ along with these, as a branch's phone does with its address."""
    separates: bool
    """Whether the scores take such rows for different things."""
    typical: Ints
    """The pairs on which the scores are clearest about that."""
    probes: Sequence[tuple[int, int]]
    """The typical pairs to ask about."""
    settled: bool | None = None
    """Whether it separates, if that was settled beforehand."""

    def reading(self, answers: Answers) -> Reading:
        verdict = self.verdict(answers)
        separates = self.separates if verdict is None else verdict
        names = [name_in_words(name) for name in self.columns]
        listed = _listed(names, "and" if self.kind == "details" else "or")
        is_strict = self.is_separating(answers) or self.is_overlooked(answers)
        description = (
            f"Rows of one name that differ in {listed} are {'mostly taken for ' * (not is_strict)}"
            f"{'different things' if separates else 'one thing'}"
            f"{_MEANINGS[self.kind][not separates]}"
        )
        return Reading(self.columns, separates, verdict is not None, description)

    def verdict(self, answers: Answers) -> bool | None:
        """Whether the user's answers say that it separates, or None if they do not say.

        A single answer counts only on a probe, where the user was told that it holds for all rows.
        """
        if self.settled is not None:
            return self.settled
        confirmed, denied = self._count(answers)
        probed = {answers.given.get(pair) for pair in self.probes}
        if denied > 2 * confirmed and (self.separates in probed or denied >= PROBES):
            return not self.separates
        return self.separates if (not self.separates) in probed else None

    def is_separating(self, answers: Answers) -> bool:
        """Whether to force all such pairs apart. Merely confirming the scores does not."""
        return bool(self.settled or (self.verdict(answers) and not self.separates))

    def is_overlooked(self, answers: Answers) -> bool:
        """Whether to score without it. Details that separate nothing stay, to part namesakes."""
        if self.settled is False and self.kind not in ("details", "date"):
            return True
        return self.separates and self.verdict(answers) is False

    def open_probes(self, answers: Answers) -> Sequence[tuple[int, int]]:
        """The probes left to ask. An answer against the assumption is checked on the others."""
        verdict = self.verdict(answers)
        is_sure = verdict is not None and self._count(answers)[1] >= PROBES
        return () if verdict == self.separates or is_sure else self.probes

    def _count(self, answers: Answers) -> tuple[int, int]:
        """How many answers on typical pairs bear the assumption out, and how many deny it."""
        apart, together = (
            int(np.isin(arrays.pair_codes(*answers.ends(same)), self.typical).sum())
            for same in (False, True)
        )
        return (apart, together) if self.separates else (together, apart)


def overlook(
    differences: Sequence[Difference], separating: Sequence[Difference], columns: list[Column]
) -> list[Column]:
    """The columns as they would be if the table did not state these `differences`."""
    gone = {name for difference in differences for name in difference.goes_with}
    gone -= {name for difference in separating for name in difference.columns}
    kept = [column for column in columns if column.role == "label" or column.name not in gone]
    if traits := [difference.kind for difference in differences if difference.kind in TRAITS]:
        strip = partial(without_traits, kinds=traits)
        return [column.rewritten(strip) if column.role == "label" else column for column in kept]
    return kept


def _listed(names: Sequence[str], conjunction: str) -> str:
    shown = [*names[:3], "more"] if len(names) > 4 else names
    return f" {conjunction} ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def find_differences(
    scores: Scores, representatives: Ints, settled: Sequence[TableAnswer] = ()
) -> list[Difference]:
    """The differences that the user has answered on, and those common enough to ask about.

    Of two answers on one kind of difference, the later holds.
    """
    table, evidence = scores.table, scores.evidence
    if table.label is None:
        return []
    columns = {
        kind: [c.name for c in table.columns if _kind_of(c, table.label) == kind] for kind in _KINDS
    }
    differing = {kind: _differing(scores, kind, columns[kind]) for kind in _KINDS}
    given = _by_kind(scores, settled)
    found: list[Difference] = []
    for kind, pairs in _without_overlap(scores, differing).items():
        if kind in given:
            found.append(_settled_difference(scores, kind, given[kind]))
            continue
        places = np.flatnonzero(pairs)
        if not _is_common(scores, kind, places):
            continue
        separates = bool(np.median(scores.odds[places]) < 0)
        others = [flags for k, flags in differing.items() if k not in (kind, "details")]
        typical = _typical(scores, places, separates, np.any(others, axis=0))
        a, b = np.sort(representatives[[evidence.a[typical], evidence.b[typical]]], axis=0)
        # An answer settles only the difference that its question names.
        free = ~np.isin(a << 32 | b, [x << 32 | y for d in found for x, y in d.probes])
        a, b, typical = a[free], b[free], typical[free]
        probes = [(int(a[at]), int(b[at])) for at in _spread(table.names[evidence.a[typical]])]
        named = _most_differing(scores, kind, columns[kind], places)
        goes_with = _going_with(scores, places).union(named)
        found.append(Difference(kind, named, goes_with, separates, a << 32 | b, probes))
    return found


def pairs_with(scores: Scores, differences: Sequence[Difference]) -> Flags:
    """The scored pairs of one name that differ in one of these ways."""
    table, a, b = scores.table, scores.evidence.a, scores.evidence.b
    found = []
    for difference in differences:
        # That namesakes differ in all their details says nothing of a person who has only moved.
        count = len(difference.columns) if difference.kind == "details" else 1
        found.append(_differing(scores, difference.kind, difference.columns, _RATHER * count))
    # The scores let 1 January stand for any day of its year, which a payment's date does not.
    names = {name for d in differences if d.kind == "date" for name in d.columns}
    dates = MustMatch({c.name: c.cells for c in table.columns if c.name in names}, table.size)
    on_other_days = dates.differ(a, b) & (table.names[a] == table.names[b])
    return np.asarray(np.any([on_other_days, *found], axis=0))


def _kind_of(column: Column, label: Column) -> str | None:
    if column is label or column.per_row or column.kind == "long_text":
        return None
    if column.role == "occasion":
        return "occasion"
    if column.topic == "volatile":
        return "date" if column.kind == "date" else None
    # A person who moves or changes employer is no other branch or work.
    is_asked = column.topic in ("place", "maker") and label.kind != "person"
    return column.topic if is_asked or column.topic == "variant" else "details"


def _differing(
    scores: Scores, kind: str, columns: Collection[str], least: float = _CLEARLY
) -> Flags:
    """The pairs of one name that differ in one of the columns, or else in a trait of this kind."""
    table, evidence, comparison = scores.table, scores.evidence, scores.comparison
    if kind in TRAITS:
        return comparison.values(evidence, f"label {kind} is all") > 0
    keys = {f"{name} differs" for name in columns}
    chosen = [signal.column is not None and signal.key in keys for signal in comparison.signals]
    differs = evidence.total(chosen) > least
    return np.asarray(differs & (table.names[evidence.a] == table.names[evidence.b]))


def _without_overlap(scores: Scores, differing: dict[str, Flags]) -> dict[str, Flags]:
    """A pair that differs in several columns counts for the first kind."""
    pairs, taken = dict(differing), np.zeros(len(scores.evidence.a), bool)
    for kind in _KINDS:
        if kind == "date":  # such a date parts no rows by itself, so only joins are in question
            pairs[kind] = differing[kind] & ~taken & (scores.odds >= 0)
        elif kind not in TRAITS:
            pairs[kind], taken = differing[kind] & ~taken, taken | differing[kind]
    return pairs


def _is_common(scores: Scores, kind: str, places: Ints) -> bool:
    table, evidence = scores.table, scores.evidence
    least = max(8, 0.1 * table.size) if kind == "details" else max(2, 0.01 * table.size)
    if len(np.union1d(evidence.a[places], evidence.b[places])) < least:
        return False
    if kind == "details" or np.median(scores.odds[places]) < 0:
        return True
    # Slips among true repeats are no question for the whole table.
    return bool(len(places) >= _OFTEN * (table.names[evidence.a] == table.names[evidence.b]).sum())


def _typical(scores: Scores, places: Ints, separates: bool, differs_otherwise: Flags) -> Ints:
    """The pairs on which the scores are surest, preferring those that differ in no other way."""
    clearness = -scores.odds if separates else scores.odds
    clear = places[clearness[places] >= 0]
    if not differs_otherwise[clear].all():
        clear = clear[~differs_otherwise[clear]]
    clearest_first = clear[np.argsort(-clearness[clear], kind="stable")]
    return clearest_first[: max(int(0.75 * len(clear)), 1)]


def _by_kind(scores: Scores, settled: Sequence[TableAnswer]) -> dict[str, TableAnswer]:
    """The answers by kind of difference, each with only the columns that the table still has."""
    table = scores.table
    found: dict[str, TableAnswer] = {}
    for one in settled:
        named: dict[str, list[str]] = {}
        for column in table.columns:
            if table.label and column is not table.label and one.names(column.name):
                named.setdefault(_kind_of(column, table.label) or "details", []).append(column.name)
        for trait in TRAITS:
            if one.columns == (trait,) and (not named or _differing(scores, trait, ()).any()):
                named[trait] = [trait]
        found |= {kind: TableAnswer(tuple(names), one.separates) for kind, names in named.items()}
    return found


def _settled_difference(scores: Scores, kind: str, settled: TableAnswer) -> Difference:
    places = np.flatnonzero(_differing(scores, kind, settled.columns))
    goes_with = frozenset(settled.columns)
    if len(places):
        goes_with |= _going_with(scores, places)
    elif kind == "place":  # no pair shows what else a branch has of its own
        goes_with |= {
            c.name for c in scores.table.columns if c.topic == "area" or c.kind == "phone"
        }
    separates = bool(len(places) and np.median(scores.odds[places]) < 0)
    columns, answer = settled
    return Difference(kind, columns, goes_with, separates, places[:0], (), answer)


def _most_differing(
    scores: Scores, kind: str, columns: Sequence[str], places: Ints
) -> tuple[str, ...]:
    counts = {name: _differing(scores, kind, [name])[places].sum() for name in columns}
    named = (name for name, count in counts.items() if count >= 0.3 * max(counts.values()))
    return tuple(named) or (kind,)


def _going_with(scores: Scores, places: Ints) -> frozenset[str]:
    """The columns in which these pairs often differ."""
    comparison = scores.comparison
    sample = scores.evidence.only(places[:: len(places) // _SAMPLE + 1])
    worths = weigh_columns(comparison, sample, comparison.weights)
    often = (worths.differs > 0.5).sum(axis=1) >= 0.3 * worths.both.sum(axis=1).clip(1)
    return frozenset(column.name for column, yes in zip(worths.columns, often, strict=True) if yes)


def _spread(names: Ints) -> list[int]:
    """The indexes of a few pairs with different names, from the middle of the list outwards."""
    order = np.argsort(np.abs(np.arange(len(names)) - len(names) // 2), kind="stable")
    firsts = np.sort(np.unique(names[order], return_index=True)[1])
    return [int(place) for place in order[firsts[:PROBES]]]
