"""Signals, the pieces of evidence that comparing two rows yields."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from gleanery.matching.arrays import Flags, Ints
from gleanery.matching.columns.column import Column
from gleanery.matching.columns.table import Table


@dataclass
class Signal:
    """One kind of evidence, over many pairs. A pair's log-odds is the sum of value times weight."""

    key: str
    values: NDArray[Any]
    weight: float
    """What one unit is worth before anything is learned. Its sign never changes."""
    reason: str = ""
    seen: Flags | None = None
    """The pairs in which it could have shown, if its weight is to be learned from how often."""
    alone: float | None = None
    """For a field's agreement: the part of its worth that holds when the names differ."""
    force: Literal["clash", "veto"] | None = None
    """A clash speaks for two things. A veto settles it, whatever else agrees."""
    parts: bool = False
    """It keeps the pair apart until an answer says otherwise, however much else agrees."""
    doubts: bool = False
    """As `parts`, unless the rows share a place, a contact, a code or a model number."""
    column: int | None = None
    """The place in the table of the column that it is about, unless that is the name."""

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


def distinctions(table: Table, column: Column, signals: list[Signal]) -> list[Signal]:
    """Further signals for a column, from those that its comparer gave."""
    by_key = {signal.key.removeprefix(f"{column.name} "): signal.values for signal in signals}
    if "differs" not in by_key or table.label is None:
        return []
    nothing = np.zeros(len(by_key["differs"]), bool)
    differs = by_key["differs"] > 0.8
    unrelated = differs & (by_key.get("unrelated", nothing) > 0)
    is_thing = table.label.kind != "person"  # people move, and change their employer

    def signal(what: str, values: Flags, weight: float, *, parts: bool) -> list[Signal]:
        reason, key = f"different {name_in_words(column.name)}", f"{column.name} is another {what}"
        return [Signal(key, values, weight, reason, parts=parts)]

    if column.topic == "variant":
        if column.kind == "year":  # the next vintage is no slip
            differs = differs | (by_key["is near"] > 0)
        # Each shop may have its own codes.
        return signal("variant", differs, -5.0, parts=column.kind != "code")
    if column.topic == "maker" and is_thing:
        is_of_jobs = bool(table.label.hints & {"job", "title"})
        if is_of_jobs or column.hints & {"maker", "brand"}:
            return signal("maker", unrelated, -4.0, parts=True)
    if "postcode" in column.hints and is_thing:  # as with "1 High Street" in two towns
        return signal("postcode", differs, -1.5, parts=False)
    if column.topic == "area" and is_thing and all(c.topic != "place" for c in table.columns):
        return signal("area", unrelated, -3.5, parts=False)
    return []
