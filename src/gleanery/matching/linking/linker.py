"""Links lists: finds them among records, aligns their columns, and checks the outcome."""

import zlib
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from gleanery.core.errors import UsageError
from gleanery.core.notices import Notice
from gleanery.matching.linking.fields import NAME_PARTS, NAMES, ListField, read_fields, unify_dates
from gleanery.matching.linking.likeness import Columns, SharedColumn
from gleanery.matching.linking.pairing import pair_columns, set_aside_repeats
from gleanery.matching.linking.record_lists import (
    MIN_BLOCK,
    RecordList,
    divide_rows,
    find_layouts,
    join_nested,
    read_lists,
)
from gleanery.matching.linking.result import Linking, build_linking
from gleanery.matching.linking.rules import Rule, require_column

_GLANCE = 500


def share_columns(lists: Sequence[RecordList], rules: Sequence[Rule]) -> list[SharedColumn]:
    """Each list in turn, widest first, is aligned with the columns of all those before it."""
    samples = {owner: _shuffle_rows(one) for owner, one in enumerate(lists)}
    fields = [read_fields(owner, list(one.columns.values())) for owner, one in enumerate(lists)]
    barred = {name for rule in rules if len(rule.sides) == 1 for name in rule.sides[0]}
    alone = [SharedColumn((f,), samples) for own in fields for f in own if f.columns[0] in barred]
    fields = [[field for field in own if field.columns[0] not in barred] for own in fields]
    unify_dates(fields)
    sides: list[list[SharedColumn]] = [[] for _ in lists]
    for number, rule in enumerate(rule for rule in rules if len(rule.sides) > 1):
        for owner, named in _take_fields(rule, lists, fields).items():
            sides[owner] += [
                SharedColumn(part, samples, rule=2 * number + half)
                for half, part in enumerate(named)
            ]
    set_aside_repeats(fields, samples)
    for side, own in zip(sides, fields, strict=True):
        side += [SharedColumn((field,), samples) for field in own]
    columns: list[SharedColumn] = []
    for side in sorted(filter(None, sides), key=len, reverse=True):
        columns = pair_columns(columns, side) if columns else side
    return sorted(columns + alone, key=lambda one: min((f.owner, f.place) for f in one.fields))


def _shuffle_rows(one: RecordList) -> list[int]:
    """The rows in an order that looks random, and depends only on what they hold."""
    rows = zip(*(column.cells for column in one.columns.values()), strict=True)
    hashes = [zlib.crc32(repr(row).encode()) for row in rows]
    return sorted(range(len(hashes)), key=hashes.__getitem__)


def _take_fields(
    rule: Rule, lists: Sequence[RecordList], fields: Sequence[list[ListField]]
) -> dict[int, list[tuple[ListField, ...]]]:
    """For each list, the fields that the rule names: one group, or the two halves of a point."""
    named: dict[int, list[ListField]] = {}
    for owner, side in rule.assign([one.columns for one in lists]).items():
        for name in side:
            if not any(name in field.columns for field in fields[owner]):
                raise UsageError(f"Cannot align {rule}: {name} is in another rule as well.")
        found = (field for name in side for field in fields[owner] if name in field.columns)
        named[owner] = list(dict.fromkeys(found))
        fields[owner][:] = [field for field in fields[owner] if field not in named[owner]]
    are_pairs = all(len(own) == 2 for own in named.values())
    if are_pairs and any(own[0].columns == own[1].columns for own in named.values()):
        return {owner: [(field,) for field in own] for owner, own in named.items()}
    return {owner: [tuple(own)] for owner, own in named.items()}


def link_lists(
    records: Sequence[Mapping[str, Any]],
    sources: Sequence[Hashable] | None = None,
    *,
    separate: bool = False,
    align: Sequence[Rule] = (),
) -> Linking | None:
    """The records with shared columns, or None if they are one ordinary table.

    With `separate`, each source is a list even where it has another's headers, as files are.
    """
    known = dict.fromkeys(map(str, dict.fromkeys(key for record in records for key in record)))
    for name in (name for rule in align for side in rule.sides for name in side if records):
        require_column(name, known)
    is_sure = bool(align) or (separate and len(set(sources or ())) > 1)
    # Most tables soon show a row that fills every column.
    if not records or (not is_sure and frozenset(known) in find_layouts(records[:_GLANCE])):
        return None
    layouts = find_layouts(records)
    blocks, are_mixed = divide_rows(layouts, sources)
    owners = blocks if is_sure else join_nested(blocks, layouts)
    if not any(owners):
        if any(len(rule.sides) > 1 for rule in align):
            raise UsageError("There is nothing to align: the rows are all of one list.")
        return None

    lists = read_lists(records, sources, owners)
    columns = share_columns(lists, align)
    if is_sure:
        _require_names(columns, lists, range(len(lists)))
    elif not _confirm_stacked(columns, lists, are_mixed):
        return None
    return build_linking(columns, lists, owners, list(zip(blocks, sources or blocks, strict=True)))


def _confirm_stacked(columns: Columns, lists: Sequence[RecordList], are_mixed: bool) -> bool:
    """Whether the blocks of one table are lists to link. Refuses lists that could never match."""
    if are_mixed:
        return _is_stacked(columns, lists, are_mixed)
    is_stacked = _is_stacked(columns, lists, are_mixed) or _are_named_apart(columns, lists)
    shared = sum(len(column.by_list) > 1 for column in columns)
    if is_stacked or 2 * shared < min(len(one.columns) for one in lists):
        named = {owner for column in columns if column.can_name for owner in column.by_list}
        _require_names(columns, lists, [n for n in sorted(named) if _is_long(lists[n])])
    return is_stacked


def _is_long(one: RecordList) -> bool:
    return len(one.rows) >= MIN_BLOCK


def _is_stacked(columns: Columns, lists: Sequence[RecordList], are_mixed: bool) -> bool:
    """Whether some lists hold one thing under different headers, which no list has together.

    The more the table looks like one with optional columns, the more evidence this takes.
    """
    headers = [set(one.columns) for one in lists]
    shares_nothing = not set.intersection(*headers)
    for column in columns:
        sides = [{n for f in fields for n in f.columns} for fields in column.by_list.values()]
        if all(any(a | b <= own for own in headers) for a in sides for b in sides):
            continue
        if are_mixed:
            is_proven = column.can_name and (shares_nothing or _is_name_by_values(column))
        else:
            is_name = shares_nothing or not column.topics.isdisjoint(NAMES | NAME_PARTS)
            is_proven = "values" in column.bases or (column.can_name and is_name)
            is_proven |= "headers" in column.bases and all(map(_is_long, lists))
        if is_proven:
            return True
    return False


def _are_named_apart(columns: Columns, lists: Sequence[RecordList]) -> bool:
    """Whether each list has its names in a column of its own. People beside firms are one table."""
    names = [c for c in columns if c.form == "words" and c.can_name and "address" not in c.topics]
    if any(len(c.by_list) > 1 or c.topics & {"employer", *NAME_PARTS} for c in names):
        return False
    named = {owner for column in names for owner in column.by_list}
    return len(named) == len(lists) and all(map(_is_long, lists))


def _is_name_by_values(column: SharedColumn) -> bool:
    is_firm_or_person = "employer" in column.topics and bool(column.topics & NAME_PARTS)
    return column.form == "words" and "values" in column.bases and not is_firm_or_person


def _require_names(columns: Columns, lists: Sequence[RecordList], owners: Sequence[int]) -> None:
    """Refuses any of these lists that shares no column which could name a thing."""
    shared = [column for column in columns if len(column.by_list) > 1]
    is_placed = sum(bool(column.topics & {"latitude", "longitude"}) for column in shared) > 1
    naming = [c for c in shared if c.can_name or c.rule is not None or c.form == "id" or is_placed]
    apart = [owner for owner in owners if not any(owner in column.by_list for column in naming)]
    if len(owners) < 2 or not apart:
        return
    if one := next((lists[owner] for owner in apart if not lists[owner].columns), None):
        raise UsageError(
            f"{one.name} has no value in the columns that are compared, so none of its rows could "
            "match. Compare by some of its columns too."
        )
    pair = sorted((apart[-1], next(owner for owner in owners if owner != apart[-1])))
    a, b = (lists[owner] for owner in pair)
    own, other = (_likeliest_name(columns, owner, lists[owner]) for owner in pair)
    message = (
        f"No column that could name a thing is in both {a.name} and {b.name}, so no row of one "
        f"could match a row of the other. {a.name} has: {', '.join(a.columns)}. {b.name} has: "
        f"{', '.join(b.columns)}."
    )
    raise UsageError(Notice(message, "no_shared_column", own=own, other=other))


def _likeliest_name(columns: Columns, owner: int, one: RecordList) -> str:
    found = (c for c in columns if owner in c.by_list and c.form == "words" and c.can_name)
    names = (column.by_list[owner][0].columns[0] for column in found)
    return next(names, None) or next(iter(one.columns))
