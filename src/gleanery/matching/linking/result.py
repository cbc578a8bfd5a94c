"""How lists were aligned, as records for the matcher and in words."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

_BASES = {"user": "as you said", "values": "by their values", "headers": "by their headers"}


@dataclass(frozen=True)
class AlignedColumn:
    header: str
    """Its key in the records."""
    parts: Mapping[int, Sequence[str]]
    """For each list that has it, the columns that go into it."""
    basis: str


@dataclass(frozen=True)
class Linking:
    records: list[dict[str, Any]]
    sources: list[Hashable]
    owners: list[int]
    """The number of each record's list."""
    names: list[str]
    """Of the lists."""
    aligned: list[AlignedColumn]
    unmatched: list[list[str]]
    """For each list, the columns that it shares with no other."""
    own_ids: list[list[str]]
    """For each list, those of its unmatched columns that only number its rows."""

    def header_of(self, column: str) -> str:
        """The key in the records that holds one of the lists' columns."""
        holders = (a for a in self.aligned if any(column in part for part in a.parts.values()))
        return next((holder.header for holder in holders), column)

    def describe(self) -> list[str]:
        lines = [f"Aligned the columns of {_listed(self.names)}:"]
        for column in self.aligned:
            is_in_all = len(column.parts) == len(self.names)
            sides = [
                " + ".join(part) + ("" if is_in_all else f" ({self.names[owner]})")
                for owner, part in column.parts.items()
            ]
            how = _BASES.get(column.basis, "by the kind of their values")
            lines.append(f"  {' = '.join(sides)}, {how}")
        for name, columns, ids in zip(self.names, self.unmatched, self.own_ids, strict=True):
            if columns:
                said = (column + " (its own ids)" * (column in ids) for column in columns)
                lines.append(f"  Unmatched in {name}: {', '.join(said)}")
        # Two halves of a point come from one column, and lists often have the same header.
        return list(dict.fromkeys(lines))

    def as_json(self) -> dict[str, Any]:
        return {
            "lists": self.names,
            "aligned": [
                {
                    "columns": {self.names[n]: list(part) for n, part in column.parts.items()},
                    "by": column.basis,
                }
                for column in self.aligned
            ],
            "unmatched": dict(zip(self.names, self.unmatched, strict=True)),
        }


def _listed(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}"
