"""What counts as one thing, where a table does not say: the firm or the branch, for example.

Each kind of difference among rows of one name is an open question. The scores assume an answer,
and a few answers on typical pairs confirm or overturn it for the whole table.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from gleanery.matching import bags
from gleanery.matching.answers import Answers
from gleanery.matching.bags import Ints
from gleanery.matching.columns import Column
from gleanery.matching.signals import spoken
from gleanery.matching.variants import without_traits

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


class Settled(NamedTuple):
    """A user's word on a difference. It names no rows, so it holds however the table changes."""

    columns: tuple[str, ...]
    """Or one of the `TRAITS`."""
    separates: bool

    def names(self, column: str) -> bool:
        """A header may hold a comma, and so have been read back in parts."""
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
    settled: bool | None = None
    """Whether it separates, if that was settled beforehand."""

    def reading(self, answers: Answers) -> Reading:
        verdict = self.verdict(answers)
        separates = self.separates if verdict is None else verdict
        listed = _listed([spoken(name) for name in self.columns])
        is_strict = self.is_separating(answers) or self.is_overlooked(answers)
        description = (
            f"Rows of one name that differ in {listed} are {'mostly taken for ' * (not is_strict)}"
            f"{'different things' if separates else 'one thing'}"
            f"{_MEANINGS[self.kind][not separates]}"
        )
        return Reading(self.columns, separates, verdict is not None, description)

    def verdict(self, answers: Answers) -> bool | None:
        """Whether it separates by the user's word, or None if that is open.

        One answer will do only on a probe, where the user was told what hangs on it.
        """
        if self.settled is not None:
            return self.settled
        confirmed, denied = self._count(answers)
        probed = {answers.given.get(pair) for pair in self.probes}
        if denied > 2 * confirmed and (self.separates in probed or denied >= PROBES):
            return not self.separates
        return self.separates if (not self.separates) in probed else None

    def is_separating(self, answers: Answers) -> bool:
        """Whether it parts every such pair. A mere answer that agrees leaves the scores alone."""
        return bool(self.settled or (self.verdict(answers) and not self.separates))

    def is_overlooked(self, answers: Answers) -> bool:
        """Details that the scores already forgive are kept, as they still tell namesakes apart."""
        if self.settled is False and self.kind not in ("details", "date"):
            return True
        return self.separates and self.verdict(answers) is False

    def open_probes(self, answers: Answers) -> Sequence[tuple[int, int]]:
        """One answer confirms. One that overturns is checked by more, as it may be an exception."""
        verdict = self.verdict(answers)
        is_sure = verdict is not None and self._count(answers)[1] >= PROBES
        return () if verdict == self.separates or is_sure else self.probes

    def _count(self, answers: Answers) -> tuple[int, int]:
        """How many answers on typical pairs bear the assumption out, and how many deny it."""
        apart, together = (
            int(np.isin(bags.pair_codes(*answers.ends(same)), self.typical).sum())
            for same in (False, True)
        )
        return (apart, together) if self.separates else (together, apart)


def overlook(
    differences: Sequence[Difference], separating: Sequence[Difference], columns: list[Column]
) -> list[Column]:
    """The columns as they would be if the table did not state these `differences`."""
    gone = {name for difference in differences for name in difference.goes_with}
    gone -= {name for difference in separating for name in difference.columns}
    strip = partial(without_traits, kinds=[d.kind for d in differences if d.kind in TRAITS])
    kept = [column for column in columns if column.role == "label" or column.name not in gone]
    if not strip.keywords["kinds"]:
        return kept
    return [column.rewritten(strip) if column.role == "label" else column for column in kept]


def _listed(names: Sequence[str]) -> str:
    shown = [*names[:3], "more"] if len(names) > 4 else names
    return " or ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
