"""Finds the columns that only repeat parts of another, as in the merged rows of two lists."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from gleanery.matching.linking.fields import Field

_ROWS = 60


def set_aside_repeats(lists: Sequence[list[Field]], samples: Mapping[int, Sequence[int]]) -> None:
    """Takes out `given` and `family` beside a full name that some rows have without them."""
    headers = [{field.header for field in fields} for fields in lists]
    for owner, fields in enumerate(lists):
        for whole in [field for field in fields if field.form == "words"]:
            rows = [row for row in samples[owner][: 5 * _ROWS] if whole.texts[row]]
            others = [own for own in headers if whole.header in own]
            parts = _find_parts(whole, fields, rows[:_ROWS]) if whole in fields else []
            names = {part.header for part in parts}
            bare = sum(not any(part.texts[row] for part in parts) for row in rows)
            if parts and (bare > len(rows) / 10 or any(map(names.isdisjoint, others))):
                whole.repeats = tuple(name for part in parts for name in part.columns)
                fields[:] = [field for field in fields if field not in parts]


def _find_parts(whole: Field, fields: Sequence[Field], rows: Sequence[int]) -> list[Field]:
    """The fields that together say most of what `whole` says, if there are two or more."""

    def share_within(part: Field) -> float:
        pairs = ((part.tokens(row), whole.tokens(row)) for row in rows)
        return fmean([len(a & b) / len(a) for a, b in pairs if a] or [0])

    parts = [field for field in fields if field is not whole and share_within(field) >= 0.7]
    said = ((whole.tokens(row), set().union(*(p.tokens(row) for p in parts))) for row in rows)
    covered = fmean([len(a & b) / len(a) for a, b in said if a and b] or [0])
    return parts if len(parts) > 1 and covered >= 0.6 else []
