"""Signals, the pieces of evidence from comparing two rows, and the discounts for redundant ones."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from gleanery.matching import arrays
from gleanery.matching.arrays import Flags, Floats, Ints
from gleanery.matching.columns.column import Column
from gleanery.matching.columns.table import Table

_SAMPLE = 5000
_PRIOR_PAIRS = 3  # so that two or three rows prove no rule
_NEARLY_ALWAYS = 0.7


@dataclass
class Signal:
    """One kind of evidence, over many pairs. A pair's log-odds is the sum of value times weight."""

    key: str
    values: NDArray[Any]
    weight: float
    """What one unit is worth before anything is learned. Its sign never changes."""
    reason: str = ""
    seen: Flags | None = None
    """The pairs in which it could occur. Given only if its weight is learned from its rate."""
    alone: float | None = None
    """For a column's agreement: the share of its weight that remains when the names differ."""
    force: Literal["clash", "veto"] | None = None
    """A clash suggests two different things. A veto proves it, whatever else agrees."""
    separates: bool = False
    """It keeps the pair apart until an answer says otherwise, however much else agrees."""
    doubts: bool = False
    """As `separates`, unless the rows share a place, a contact, a code or a model number."""
    is_fixed: bool = False
    """Answers leave its weight alone, since it only sums up what other signals show."""
    column: int | None = None
    """The index in the table of the column that it is about, unless that is the name."""

    def about(self, column: Column, index: int) -> "Signal":
        """Puts the column's name before a comparer's key, and in place of its reason's braces."""
        reason = self.reason.format(name_in_words(column.name))
        return replace(self, key=f"{column.name} {self.key}", reason=reason, column=index)

    @property
    def is_of_name(self) -> bool:
        return self.column is None and self.key.startswith(("label ", "model "))


class Comparer(Protocol):
    def compare(self, a: Ints, b: Ints) -> list[Signal]: ...

    def terms(self) -> Iterable[Iterable[Hashable]]:
        """For each row, the terms by which to find rows like it."""


def name_in_words(field: str) -> str:
    """A field's name as a reason gives it."""
    words = field.replace("_", " ").split()
    return " ".join(words[:-1] if words[1:] and words[-1] in ("ts", "at") else words).lower()


def distinguishing_signals(table: Table, column: Column, signals: list[Signal]) -> list[Signal]:
    """What a difference in this column means, given its topic: another variant, maker or area."""
    by_key = {signal.key: signal.values for signal in signals}
    if "differs" not in by_key or table.label is None:
        return []
    differs, reason = by_key["differs"] > 0.8, "different {}"
    unrelated = differs & (by_key.get("unrelated", 0) > 0)
    if column.topic == "variant":
        if column.kind == "year":  # the next vintage is no slip
            differs = differs | (by_key["is near"] > 0)
        is_article = column.kind == "code" and bool(column.hints)  # each shop may have its own
        return [Signal("is another variant", differs, -5.0, reason, separates=not is_article)]
    if _is_official_number(column):
        if not table.is_of_people:  # the devices of one batch have nearly the same number
            differs = differs | (by_key["is near"] > 0)
        return [Signal("is another's", differs, -8.0, reason, force="clash", separates=True)]
    if column.role == "identity" and "venue" in column.hints:
        return [Signal("is another venue", unrelated, -0.05, reason, separates=True)]
    if table.is_of_people:  # people move, and change their employer
        return []
    if column.topic == "maker":
        if table.label.hints & {"job", "title"} or column.hints & {"maker", "brand"}:
            return [Signal("is another maker", unrelated, -4.0, reason, separates=True)]
    if "postcode" in column.hints:  # as with "1 High Street" in two towns
        return [Signal("is another postcode", differs, -1.5, reason)]
    if column.topic == "area" and all(other.topic != "place" for other in table.columns):
        return [Signal("is another area", unrelated, -3.5, reason)]
    return []


def _is_official_number(column: Column) -> bool:
    """Such as a serial or tax number, but not a kind of licence, or rows numbered "Serial no"."""
    is_long = column.share(lambda value: len(value) >= 6) >= 0.8
    return "official" in column.hints and column.kind == "code" and is_long and column.variety > 0.5


@dataclass(frozen=True)
class Implication:
    """Rows that agree in one column nearly always agree in another."""

    values: Ints
    """A number for each row's value in the first column, and -1 for a blank."""
    implied: int
    """The index of the other column."""
    strength: float


def find_implications(table: Table) -> list[Implication]:
    """Finds columns that go together, as an agency's name and website do, and so count once.

    It looks only at values that three or more names share, since duplicates seldom have that many.
    """
    values = {
        place: _number_values(column)
        for place, column in enumerate(table.columns)
        if column is not table.label
    }
    varied_first = sorted(values, key=lambda place: -len(table.columns[place].distinct[0]))
    sharing = {place: _sharing_pairs(values[place], table.names) for place in values}
    found = []
    for first, second in combinations(varied_first, 2):
        if {table.columns[first].topic, table.columns[second].topic} == {"place", "contact"}:
            continue  # a site's own phone goes with its address, and yet is a second witness
        x, y = (values[second][rows] for rows in sharing[first])
        both = (x >= 0) & (y >= 0)
        rate = (both & (x == y)).sum() / (both.sum() + _PRIOR_PAIRS)
        if rate > _NEARLY_ALWAYS:
            strength = min((rate - _NEARLY_ALWAYS) / 0.2, 1)
            found.append(Implication(values[first], second, float(strength)))
    return found


def discount_implied(
    signals: list[Signal], implications: list[Implication], a: Ints, b: Ints
) -> list[Signal]:
    """Take from each agreement the part that another column's agreement already implies."""
    implied: dict[int | None, Floats] = {}
    for rule in implications:
        holds: Flags = (rule.values[a] == rule.values[b]) & (rule.values[a] >= 0)
        share = holds * np.float32(rule.strength)
        implied[rule.implied] = np.maximum(implied.get(rule.implied, share), share)
    return [
        replace(signal, values=signal.values * (1 - implied[signal.column]))
        if signal.weight > 0 and signal.column in implied
        else signal
        for signal in signals
    ]


def _number_values(column: Column) -> Ints:
    numbers = arrays.factorize(text.casefold() for text in column.texts)[1]
    return np.where(column.has_value, numbers[column.distinct[1]], -1)


def _sharing_pairs(values: Ints, names: Ints) -> tuple[Ints, Ints]:
    """A sample of pairs of rows with one value and different names."""
    rows = np.flatnonzero(values >= 0)
    rows = rows[np.unique(values[rows] << 32 | names[rows], return_index=True)[1]]
    rows = np.random.default_rng(0).permutation(rows[np.bincount(values[rows])[values[rows]] > 2])
    rows = rows[np.argsort(values[rows], kind="stable")]
    firsts = np.flatnonzero(values[rows[:-1]] == values[rows[1:]])
    firsts = firsts[:: len(firsts) // _SAMPLE + 1]
    return rows[firsts], rows[firsts + 1]
