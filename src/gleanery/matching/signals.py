"""What a comparison of two rows yields."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from numpy.typing import NDArray

from gleanery.matching.bags import Flags, Ints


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


def spoken(field: str) -> str:
    """A field's name as a reason gives it."""
    words = field.replace("_", " ").split()
    return " ".join(words[:-1] if words[1:] and words[-1] in ("ts", "at") else words).lower()
