"""Writes aligned lists as records for the matcher, and describes the alignment."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from gleanery.matching.linking.fields import (
    NAME_PARTS,
    NAMES,
    PLACES,
    ListField,
    topic_of,
    with_clock,
)
from gleanery.matching.linking.likeness import Basis, Columns, SharedColumn
from gleanery.matching.linking.record_lists import RecordList
from gleanery.matching.words import words_of

Values = Sequence[str | list[str]]

_BEYOND_NAMES = PLACES | {"address", "employer"}
_INVERTED = re.compile(r"([^,\d]+), ?([^,\d]+)")
_FORMS_OF_TOPIC = {
    "email": ("email",),
    "url": ("url",),
    "phone": ("phone", "code", "number"),
    "life": ("date", "year", "words"),
    **dict.fromkeys((*NAMES, *NAME_PARTS, "address", "city"), ("words",)),
}

_GROUNDS: dict[Basis, str] = {
    "user": "as you said",
    "values": "by their values",
    "headers": "by their headers",
    "kind": "by the kind of their values",
}
_TELLING = PLACES | set(
    "address latitude longitude life sex middle suffix article model variant start when".split()
)


def choose_headers(columns: Columns) -> dict[SharedColumn, str]:
    """For each, the header that tells the matcher most. No two get the same."""
    headers: dict[SharedColumn, str] = {}
    uses = Counter(header for c in columns for header in {field.header for field in c.fields})
    contested = {header for header, count in uses.items() if count > 1}

    def urgency(column: SharedColumn) -> tuple[bool, float, float]:
        """Where lists have swapped headers, `name` goes to a varied column of several words."""
        return len(column.by_list) == 1, -min(column.variety, 0.4), -min(round(column.length), 2)

    for column in sorted(columns, key=urgency):
        wanted = _headers_for(column, contested)
        wanted += [f"{wanted[0]} {number}" for number in range(2, len(columns) + 2)]
        headers[column] = next(header for header in wanted if header not in headers.values())
    return headers


def write_values(column: SharedColumn) -> dict[int, Values]:
    """For each list that has the column, a value for each of its rows."""
    written: dict[int, Values] = {}
    for owner, fields in column.by_list.items():
        if len(fields) > 1:
            written[owner] = _join(order_parts(column, owner), column)
        elif _is_shared_id(column):
            # The matcher would leave out 1, 2, 3 as row numbers. It ignores the brackets.
            written[owner] = [text and f"[{text}]" for text in fields[0].texts]
        elif _is_joined_name(column):
            written[owner] = [_given_name_first(text) for text in fields[0].texts]
        else:
            written[owner] = fields[0].texts
    return written


def order_parts(column: SharedColumn, owner: int) -> list[ListField]:
    """A list's fields in the order in which another list writes them in one."""
    fields = column.by_list[owner]
    if len(fields) == 1 or column.rule is not None:
        return fields
    if column.form == "date":
        return sorted(fields, key=lambda field: field.form == "clock")
    places: dict[str, list[float]] = {}
    is_name = _is_joined_name(column)
    for row in column.rows:
        if len(column.by_list[row[0]]) == 1:
            text = column.text(row)
            words = words_of(_given_name_first(text) if is_name else text)
            for place, word in enumerate(words):
                places.setdefault(word, []).append((place + 0.5) / len(words))
    usual = {word: fmean(found) for word, found in places.items()}

    def place_of(field: ListField) -> float:
        rows = column.samples[owner][:300]
        tokens = (token for row in rows for token in field.tokens(row))
        found = (usual.get(token) or (is_name and usual.get(token[0])) for token in tokens)
        return fmean([place for place in found if place] or [1.0])

    named = {topic_of(field.header): field for field in fields}
    if not named.keys() <= NAME_PARTS:
        return sorted(fields, key=place_of)
    order = ["given", "middle", "family"]
    if {"given", "family"} <= named.keys():
        is_reversed = place_of(named["family"]) + 0.2 < place_of(named["given"]) < 1
        order = ["family", "given", "middle"] if is_reversed else order
    return sorted(fields, key=lambda field: order.index(topic_of(field.header) or ""))


def _is_shared_id(column: SharedColumn) -> bool:
    is_id = "id" in column.topics or any(field.form == "id" for field in column.fields)
    return is_id and len(column.by_list) > 1


def _is_joined(column: SharedColumn) -> bool:
    return any(len(fields) > 1 for fields in column.by_list.values())


def _is_joined_name(column: SharedColumn) -> bool:
    if not _is_joined(column) or column.form != "words" or column.topics & _BEYOND_NAMES:
        return False
    is_short = column.length <= 3.5 and column.topics <= {"label", "person"}
    return bool(column.topics & NAME_PARTS) or (is_short and column.are_people)


def _headers_for(column: SharedColumn, contested: set[str]) -> list[str]:
    """The headers that it could have, best first."""
    if len(column.by_list) == 1:
        return [column.fields[0].header]
    if _is_shared_id(column):
        return ["shared code"]
    if _is_joined(column) and column.form == "words":
        if _is_joined_name(column):
            return ["person name"]
        if column.topics & NAME_PARTS:
            return ["name"]
        if "address" in column.topics or len(column.topics & PLACES) > 1:
            return ["address"]

    def worth(field: ListField) -> tuple[bool, ...]:
        topic = topic_of(field.header)
        fits = column.form in _FORMS_OF_TOPIC.get(topic or "", (column.form,))
        is_whole = len(column.by_list[field.owner]) == 1
        is_telling = topic in ("life", "given", "family", "person", "start")
        is_telling &= field.header not in contested
        return fits, is_telling, topic in NAMES, topic is not None, is_whole

    ranked = sorted(sorted(column.fields, key=lambda f: f.owner), key=worth, reverse=True)
    headers = [field.header for field in ranked if worth(field)[0]]
    is_phone = any(field.form == "phone" for field in column.fields) and column.form != "words"
    if is_phone and "phone" not in column.topics and len({f.form for f in column.fields}) > 1:
        return ["phone"]
    return headers or [column.form]


def _join(fields: Sequence[ListField], column: SharedColumn) -> Values:
    rows = zip(*(field.texts for field in fields), strict=True)
    if [field.form for field in fields] == ["date", "clock"]:
        return [with_clock(*row) for row in rows]
    if column.form != "words" and any(f.form in ("email", "phone", "url") for f in column.fields):
        return [[text for text in row if text] for row in rows]
    marks = [" "] * len(fields) if _is_joined_name(column) else _marks_after(fields, column)
    return [
        "".join(text + mark for text, mark in zip(row, marks, strict=True) if text).rstrip(", ")
        for row in rows
    ]


def _marks_after(fields: Sequence[ListField], column: SharedColumn) -> list[str]:
    """A comma after each part that has one in the lists which write the parts as one."""
    commas: dict[str, list[bool]] = {}
    for row in column.rows:
        if len(column.by_list[row[0]]) == 1:
            pieces = [words_of(piece) for piece in column.text(row).split(",")]
            for words in pieces:
                for place, word in enumerate(words, 1):
                    commas.setdefault(word, []).append(place == len(words) and len(pieces) > 1)

    def has_comma(field: ListField) -> bool:
        ends = (words_of(field.texts[row])[-1:] for row in column.samples[field.owner][:300])
        shares = [fmean(commas[end[0]]) for end in ends if end and end[0] in commas]
        return fmean(shares or [0]) > 0.5

    return [", " if has_comma(field) else " " for field in fields]


def _given_name_first(name: str) -> str:
    found = _INVERTED.fullmatch(name)
    is_inverted = found and words_of(found[2]) not in (["jr"], ["sr"])
    return _INVERTED.sub(r"\2 \1", name) if is_inverted else name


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
        for list_name, columns, ids in zip(self.names, self.unmatched, self.own_ids, strict=True):
            if columns:
                said = (f"{name} (its own ids)" if name in ids else name for name in columns)
                lines.append(f"  Unmatched in {list_name}: {', '.join(said)}")
        return list(dict.fromkeys(lines))  # both halves of two lists' points read the same

    def as_json(self) -> dict[str, Any]:
        aligned = [
            {"columns": {self.names[n]: list(part) for n, part in c.parts.items()}, "by": c.basis}
            for c in self.aligned
        ]
        unmatched = dict(zip(self.names, self.unmatched, strict=True))
        return {"lists": self.names, "aligned": aligned, "unmatched": unmatched}


def build_linking(
    columns: Columns, lists: Sequence[RecordList], owners: list[int], sources: list[Hashable]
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
            aligned.append(_describe_alignment(column, header))
            for field in column.fields:
                holders[field.owner] |= dict.fromkeys(field.columns + field.repeats, header)
    own_ids: list[set[str]] = [set() for _ in lists]
    for field in (f for column in columns for f in column.fields if f.form == "id"):
        own_ids[field.owner].update(field.columns)
    return Linking(records, sources, owners, [one.name for one in lists], aligned, holders, own_ids)


def _describe_alignment(column: SharedColumn, header: str) -> AlignedColumn:
    parts = {
        owner: [name for field in order_parts(column, owner) for name in field.columns]
        for owner in column.by_list
    }
    return AlignedColumn(header, parts, next(basis for basis in _GROUNDS if basis in column.bases))


def _is_evidence(column: SharedColumn, columns: Columns) -> bool:
    """Whether an unmatched column is worth comparing within its own list.

    Columns that only one list has mislead the matcher, so only those that tell things apart stay.
    """
    if column.topics & {"given", "family"}:  # the two together would be taken for the name
        others = (c for c in columns if c is not column and len(c.by_list) == 1)
        return not any(other.topics & {"given", "family"} for other in others)
    is_telling = column.form in ("email", "phone") or bool(column.topics & _TELLING)
    return is_telling and column.form != "id"
