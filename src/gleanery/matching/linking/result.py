"""How lists were aligned, as records for the matcher and in words."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gleanery.matching.linking.record_lists import RecordList
from gleanery.matching.linking.shared import Basis, Shared
from gleanery.matching.linking.topics import PLACES
from gleanery.matching.linking.writing import choose_headers, order_parts, write_values

_GROUNDS: dict[Basis, str] = {
    "user": "as you said",
    "values": "by their values",
    "headers": "by their headers",
    "kind": "by the kind of their values",
}
_TELLING = PLACES | set(
    "address latitude longitude life sex middle suffix article model variant start when".split()
)


@dataclass(frozen=True)
class AlignedColumn:
    header: str
    """Its key in the records."""
    parts: Mapping[int, Sequence[str]]
    """For each list that has it, the columns that go into it."""
    basis: Basis


@dataclass(frozen=True)
class Linking:
    records: list[dict[str, Any]]
    sources: list[Hashable]
    owners: list[int]
    """The number of each record's list."""
    names: list[str]
    """Of the lists."""
    aligned: list[AlignedColumn]
    holders: list[dict[str, str | None]]
    """For each list, its columns with the header of the aligned column that holds each."""
    own_ids: list[set[str]]
    """For each list, the columns that only number its rows."""

    @property
    def unmatched(self) -> list[list[str]]:
        """For each list, the columns that it shares with no other."""
        return [[name for name, holder in own.items() if holder is None] for own in self.holders]

    def describe(self) -> list[str]:
        lines = [f"Aligned the columns of {', '.join(self.names[:-1])} and {self.names[-1]}:"]
        same: list[str] = []
        for column in self.aligned:
            sides = [" + ".join(part) for part in column.parts.values()]
            if len(set(sides)) == 1 and column.basis != "user":
                same.append(sides[0])
                continue
            if len(sides) < len(self.names):
                sides = [f"{s} ({self.names[n]})" for s, n in zip(sides, column.parts, strict=True)]
            lines.append(f"  {' = '.join(sides)}, {_GROUNDS[column.basis]}")
        if same:
            lines.append(f"  Under the same header: {', '.join(dict.fromkeys(same))}")
        for name, columns, ids in zip(self.names, self.unmatched, self.own_ids, strict=True):
            if columns:
                said = (column + " (its own ids)" * (column in ids) for column in columns)
                lines.append(f"  Unmatched in {name}: {', '.join(said)}")
        return list(dict.fromkeys(lines))  # both halves of two lists' points read the same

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


def build_linking(
    columns: Sequence[Shared],
    lists: Sequence[RecordList],
    owners: list[int],
    sources: list[Hashable],
) -> Linking:
    kept = [c for c in columns if len(c.by_list) > 1 or _is_evidence(c, columns)]
    headers = choose_headers(kept)
    records: list[dict[str, Any]] = [{} for _ in owners]
    holders: list[dict[str, str | None]] = [dict.fromkeys(one.columns) for one in lists]
    aligned = []
    for column in kept:
        header = headers[column]
        for owner, values in write_values(column).items():
            for row, value in zip(lists[owner].rows, values, strict=True):
                records[row][header] = value
        if len(column.by_list) > 1:
            parts = {
                owner: [name for field in order_parts(column, owner) for name in field.columns]
                for owner in column.by_list
            }
            basis = next(basis for basis in _GROUNDS if basis in column.bases)
            aligned.append(AlignedColumn(header, parts, basis))
            for field in column.fields:
                holders[field.owner] |= dict.fromkeys(field.columns + field.repeats, header)
    own_ids: list[set[str]] = [set() for _ in lists]
    for field in (f for column in columns for f in column.fields if f.form == "id"):
        own_ids[field.owner].update(field.columns)
    return Linking(records, sources, owners, [one.name for one in lists], aligned, holders, own_ids)


def _is_evidence(column: Shared, columns: Sequence[Shared]) -> bool:
    """Whether an unmatched column is worth comparing within its own list.

    Columns that only one list has mislead the matcher, so only those that tell things apart stay.
    """
    if column.topics & {"given", "family"}:  # the two together would be taken for the name
        others = (c for c in columns if c is not column and len(c.by_list) == 1)
        return not any(other.topics & {"given", "family"} for other in others)
    is_telling = column.form in ("email", "phone") or bool(column.topics & _TELLING)
    return is_telling and column.form != "id"
