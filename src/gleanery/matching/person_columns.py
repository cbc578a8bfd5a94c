"""Puts together a person's name that is spread over several columns."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gleanery.matching.columns import Cell, Column, merged
from gleanery.matching.given_names import GIVEN_NAMES
from gleanery.matching.headers import other_words
from gleanery.matching.value_words import VALUE_WORDS
from gleanery.matching.words import plain, words_of

_PARTS = ("given", "middle", "family", "suffix")
_NAME_PART = re.compile(r"[^\W\d_]+(?:[-'’. ]{1,2}[^\W\d_]+){0,2}\.?")
_INITIAL = re.compile(r"[^\W\d_]\.?")


class _Parts(NamedTuple):
    given: Column
    others: list[Column]
    """In the order in which a name is written."""
    whole: Column | None = None
    """A column that holds the full name as well."""


def with_whole_names(columns: list[Column]) -> list[Column]:
    """Each person's parts become one column of kind "person", which remembers the given names."""
    found = list(_headed_parts(columns)) or list(_unheaded_parts(columns))
    for parts in found:
        used = [parts.given, *parts.others]
        cells: list[Cell] = [sum(row, ()) for row in zip(*(c.cells for c in used), strict=True)]
        if parts.whole:
            cells = [own or whole for own, whole in zip(cells, parts.whole.cells, strict=True)]
            used.append(parts.whole)
        owner = _owner(parts.given) if "given" in parts.given.hints else ()
        given = [" ".join(cell) for cell in parts.given.cells]
        whole = Column(" ".join([*owner, "name"]), "person", "detail", cells, given=given)
        columns = merged(columns, used, whole)
    return columns


def _owner(column: Column) -> tuple[str, ...]:
    """Whose name it is: "billing" in "Billing first name"."""
    words = other_words(column.name, *_PARTS, "label", "name_filler")
    return tuple(word for word in words if len(word) > 1)


def _headed_parts(columns: Sequence[Column]) -> Iterator[_Parts]:
    groups: dict[tuple[str, ...], dict[str, list[Column]]] = defaultdict(lambda: defaultdict(list))
    for column in columns:
        parts = [hint for hint in _PARTS if hint in column.hints] or column.hints & {"label"}
        if column.kind == "text" and len(parts) == 1 and "title" not in column.hints:
            groups[_owner(column)][next(iter(parts))].append(column)
    # "Patient first name" may stand beside a bare "Surname".
    halves = [
        owner for owner, group in groups.items() if bool(group["given"]) != bool(group["family"])
    ]
    if len(halves) == 2 and () in halves and not any(groups[owner]["label"] for owner in halves):
        for part, listed in groups.pop(()).items():
            groups[max(halves)][part] += listed
    for group in groups.values():
        given, family, whole = group["given"], group["family"], next(iter(group["label"]), None)
        if whole and bool(given) != bool(family) and not _holds(whole, (given or family)[0]):
            # "Nom" beside "Prénom" is the family name, and "Nombre" beside "Apellidos" the given.
            given, family, whole = given or [whole], family or [whole], None
        if given and family:
            whole = whole if whole and _holds(whole, family[0]) else None
            others = [*given[1:], *group["middle"], *family, *group["suffix"]]
            yield _Parts(given[0], others, whole)


def _holds(whole: Column, part: Column) -> bool:
    rows = [(a[0], b[0]) for a, b in zip(whole.cells, part.cells, strict=True) if a and b]
    rows = sorted(rows)[:: max(1, len(rows) // 200)]
    return sum(plain(b) in plain(a) for a, b in rows) >= 0.5 * len(rows)


def _unheaded_parts(columns: Sequence[Column]) -> Iterator[_Parts]:
    """A column of given names, and the columns of single words beside it."""
    shares = [column.share(_is_given_name) if _may_be_part(column) else 0 for column in columns]
    if max(shares, default=0) < 0.25:
        return
    at = next(place for place, share in enumerate(shares) if share >= 0.6 * max(shares))
    after = list(columns[at + 1 : at + 4])
    middle = []
    if after and _is_middle(after[0], shares[at + 1] / shares[at]):
        middle.append(after.pop(0))
    before = [column for column in columns[max(at - 1, 0) : at] if _may_be_family(column)]
    family = before or [column for column in after[:1] if _may_be_family(column)]
    if not family and middle and _may_be_family(middle[0]):
        family, middle = middle, []
    if family:
        suffixes = [column for column in after if column.share(_is_suffix) >= 0.9]
        yield _Parts(columns[at], [*middle, *family, *suffixes])


def _may_be_part(column: Column) -> bool:
    if column.kind != "text" or column.hints - {"label", "person", "given", "family", "other"}:
        return False
    is_single = column.share(lambda value: " " not in value) >= 0.6
    return is_single and column.share(_NAME_PART.fullmatch) >= 0.85


def _may_be_family(column: Column) -> bool:
    titles = VALUE_WORDS["title"] | VALUE_WORDS["male_title"] | VALUE_WORDS["female_title"]
    is_word = column.share(lambda value: len(value) > 2 and plain(value).strip(".") not in titles)
    is_varied = len(column.tally) >= min(len(column.values) / 3, 20)
    return _may_be_part(column) and is_word >= 0.8 and is_varied and column.filled >= 0.7


def _is_middle(column: Column, given_share: float) -> bool:
    is_sex = {plain(value) for value in column.tally} <= VALUE_WORDS["male"] | VALUE_WORDS["female"]
    is_initial = column.share(_INITIAL.fullmatch) >= 0.5 and not is_sex
    return column.kind == "text" and (is_initial or given_share >= 0.6)


def _is_given_name(value: str) -> bool:
    return not GIVEN_NAMES.isdisjoint(words_of(value)[:1])


def _is_suffix(value: str) -> bool:
    return value.lower().strip(".") in VALUE_WORDS["suffix"]
