"""Divides records into lists, and aligns the lists' columns."""

import zlib
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from gleanery.core.errors import UsageError
from gleanery.matching.blanks import without_blank_words
from gleanery.matching.columns import Column
from gleanery.matching.linking.blocks import Layout, find_blocks, join_nested, renumber
from gleanery.matching.linking.dates import unify_dates
from gleanery.matching.linking.fields import Field, read_fields
from gleanery.matching.linking.pairing import pair_columns
from gleanery.matching.linking.result import AlignedColumn, Linking
from gleanery.matching.linking.rules import Rule, require_column
from gleanery.matching.linking.shared import Shared
from gleanery.matching.linking.topics import NAME_PARTS, NAMES, topic_of
from gleanery.matching.linking.writing import choose_headers, order_parts, write_values
from gleanery.matching.texts import parts_of, texts_of

Columns = dict[str, Column]
"""The columns that one list fills."""

_MIN_BLOCK = 5  # fewer rows with columns of their own may be notes or totals
_BASES = ("user", "values", "headers", "kind")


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
    keys = {str(key): key for record in records for key in record}
    for name in (name for rule in align for side in rule.sides for name in side):
        require_column(name, keys)
    layouts = _layouts(records)
    blocks, are_mixed = _find_blocks(layouts, sources)
    is_sure = separate and len(set(sources or ())) > 1
    owners = blocks if is_sure or align else join_nested(blocks, layouts)
    members: list[list[int]] = [[] for _ in set(owners)]
    for row, owner in enumerate(owners):
        members[owner].append(row)
    lists = [_read_columns(records, rows, layouts, keys) for rows in members if len(members) > 1]
    if sum(map(bool, lists)) < 2:
        if any(len(rule.sides) > 1 for rule in align):
            raise UsageError("There is nothing to align: the rows are all of one list.")
        return None

    columns = _align(lists, align)
    names = _name_lists(members, sources)
    is_sure = is_sure or bool(align)
    if not is_sure and not _is_stacked(columns, lists, are_mixed):
        if not are_mixed and _share_little(columns, lists):
            _require_names(columns, lists, names)
        return None
    if is_sure or not are_mixed:
        _require_names(columns, lists, names, least=1 if is_sure else _MIN_BLOCK)
    origins = zip(blocks, sources or blocks, strict=True)
    return _write(columns, lists, members, names, owners, list(origins))


def _layouts(records: Sequence[Mapping[str, Any]]) -> list[Layout]:
    known: dict[Layout, Layout] = {}
    layouts = (frozenset(str(k) for k, v in r.items() if v != "" and parts_of(v)) for r in records)
    return [known.setdefault(layout, layout) for layout in layouts]


def _find_blocks(
    layouts: Sequence[Layout], sources: Sequence[Hashable] | None
) -> tuple[list[int], bool]:
    """A number for each source or block, and whether they may be only optional columns."""
    numbers = renumber(map(repr, sources or [None] * len(layouts)))
    if not any(numbers):
        return find_blocks(layouts)
    rows: dict[int, list[int]] = {}
    for row, number in enumerate(numbers):
        rows.setdefault(number, []).append(row)
    inner = [0] * len(layouts)
    # One of the sources may itself be a stack of lists with no column in common.
    for members in rows.values():
        found = find_blocks([layouts[row] for row in members])
        filled: dict[int, set[str]] = {}
        for row, block in zip(members, found.numbers, strict=True):
            filled.setdefault(block, set()).update(layouts[row])
        is_stack = not found.are_mixed and not set.intersection(*filled.values())
        if is_stack and min(map(found.numbers.count, filled)) >= _MIN_BLOCK:
            for row, block in zip(members, found.numbers, strict=True):
                inner[row] = block
    return renumber(zip(numbers, inner, strict=True)), False


def _read_columns(
    records: Sequence[Mapping[str, Any]],
    rows: Sequence[int],
    layouts: Sequence[Layout],
    keys: Mapping[str, Any],
) -> Columns:
    filled = set().union(*{layouts[row] for row in rows})
    columns = [
        Column(name, "text", "detail", [tuple(texts_of(records[row].get(key))) for row in rows])
        for name, key in keys.items()
        if name in filled
    ]
    return {column.name: column for column in without_blank_words(columns) if column.values}


def _name_lists(members: Sequence[Sequence[int]], sources: Sequence[Hashable] | None) -> list[str]:
    names: list[str] = []
    for number, rows in enumerate(members, 1):
        name = " ".join(parts_of(sources[rows[0]])) if sources else ""
        names.append(name if name and name not in names else f"list {number}")
    return names


def _align(lists: Sequence[Columns], rules: Sequence[Rule]) -> list[Shared]:
    """Each list in turn, widest first, against the columns of all those before it."""
    samples = {owner: _shuffle(columns) for owner, columns in enumerate(lists)}
    fields = [read_fields(owner, list(columns.values())) for owner, columns in enumerate(lists)]
    barred = {name for rule in rules if len(rule.sides) == 1 for name in rule.sides[0]}
    alone = [Shared((f,), samples) for own in fields for f in own if f.columns[0] in barred]
    fields = [[field for field in own if field.columns[0] not in barred] for own in fields]
    unify_dates(fields)
    sides: list[list[Shared]] = [[] for _ in lists]
    for number, rule in enumerate(rule for rule in rules if len(rule.sides) > 1):
        for owner, named in _take_fields(rule, lists, fields).items():
            sides[owner] += [
                Shared(part, samples, rule=2 * number + half) for half, part in enumerate(named)
            ]
    for side, own in zip(sides, fields, strict=True):
        side += [Shared((field,), samples) for field in own]
    columns: list[Shared] = []
    for side in sorted(filter(None, sides), key=len, reverse=True):
        columns = pair_columns(columns, side) if columns else side
    places = {name: n for n, name in enumerate(dict.fromkeys(n for own in lists for n in own))}
    return sorted(
        columns + alone, key=lambda one: min((f.owner, places[f.columns[0]]) for f in one.fields)
    )


def _shuffle(columns: Columns) -> list[int]:
    """The rows in an order that looks random, and depends only on what they hold."""
    rows = zip(*(column.cells for column in columns.values()), strict=True)
    hashes = [zlib.crc32(repr(row).encode()) for row in rows]
    return sorted(range(len(hashes)), key=hashes.__getitem__)


def _take_fields(
    rule: Rule, lists: Sequence[Columns], fields: Sequence[list[Field]]
) -> dict[int, list[tuple[Field, ...]]]:
    """For each list, the fields that the rule names: one group, or the two halves of a point."""
    named: dict[int, list[Field]] = {}
    for owner, side in rule.assign(lists).items():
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


def _is_stacked(columns: Sequence[Shared], lists: Sequence[Columns], are_mixed: bool) -> bool:
    """Whether some lists hold one thing under different headers, which no list has together."""
    shares_nothing = not set(lists[0]).intersection(*lists[1:])
    is_plain = not are_mixed and all(_length(own) >= _MIN_BLOCK for own in lists)
    for column in columns:
        sides = [{n for f in fields for n in f.columns} for fields in column.by_list.values()]
        if all(any((a | b) <= own.keys() for own in lists) for a in sides for b in sides):
            continue
        is_named = bool(column.topics & (NAMES | NAME_PARTS)) and not are_mixed
        if column.can_name and (shares_nothing or is_named or _is_name_by_values(column)):
            return True
        if (not are_mixed and "values" in column.bases) or (is_plain and "headers" in column.bases):
            return True
    return False


def _length(columns: Columns) -> int:
    return max((len(column.cells) for column in columns.values()), default=0)


def _is_name_by_values(column: Shared) -> bool:
    is_firm_or_person = "employer" in column.topics and bool(column.topics & NAME_PARTS)
    return column.form == "words" and "values" in column.bases and not is_firm_or_person


def _share_little(columns: Sequence[Shared], lists: Sequence[Columns]) -> bool:
    shared = [column for column in columns if len(column.by_list) > 1]
    return 2 * len(shared) < min(len(own) for own in lists if own)


def _require_names(
    columns: Sequence[Shared],
    lists: Sequence[Columns],
    names: Sequence[str],
    least: int = _MIN_BLOCK,
) -> None:
    """Refuses lists that could be compared by nothing that names a thing."""
    counted = [n for n, own in enumerate(lists) if _length(own) >= least]
    if least > 1:
        counted = [n for n in counted if any(n in c.by_list and c.can_name for c in columns)]
    shared = [column for column in columns if len(column.by_list) > 1]
    is_placed = sum(bool(column.topics & {"latitude", "longitude"}) for column in shared) > 1
    naming = [c for c in shared if c.can_name or c.rule is not None or c.form == "id" or is_placed]
    apart = [n for n in counted if not any(n in column.by_list for column in naming)]
    if len(counted) < 2 or not apart:
        return
    first, second = sorted((apart[-1], next(n for n in counted if n != apart[-1])))
    own, other = (_likeliest_name(columns, n) or next(iter(lists[n])) for n in (first, second))
    raise UsageError(
        f"No column that could name a thing is in both {names[first]} and {names[second]}, so no "
        f"row could match. {names[first]} has: {', '.join(lists[first])}. {names[second]} has: "
        f"{', '.join(lists[second])}. Say which columns hold the same thing, as in "
        f"--align '{own}={other}', or in Python align={{{own!r}: {other!r}}}."
    )


def _likeliest_name(columns: Sequence[Shared], owner: int) -> str | None:
    found = (c for c in columns if owner in c.by_list and c.form == "words" and c.can_name)
    return next((column.by_list[owner][0].columns[0] for column in found), None)


def _write(
    columns: Sequence[Shared],
    lists: Sequence[Columns],
    members: Sequence[Sequence[int]],
    names: list[str],
    owners: list[int],
    sources: list[Hashable],
) -> Linking:
    kept = [
        column for column in columns if len(column.by_list) > 1 or _is_evidence(column, columns)
    ]
    headers = choose_headers(kept)
    records: list[dict[str, Any]] = [{} for _ in owners]
    for column in kept:
        for owner, values in write_values(column).items():
            for row, value in zip(members[owner], values, strict=True):
                records[row][headers[column]] = value
    aligned = [
        AlignedColumn(
            headers[column],
            {
                n: [name for field in order_parts(column, n) for name in field.columns]
                for n in column.by_list
            },
            next(basis for basis in _BASES if basis in column.bases),
        )
        for column in columns
        if len(column.by_list) > 1
    ]
    unmatched = [
        [name for name in own if not any(name in one.parts.get(n, ()) for one in aligned)]
        for n, own in enumerate(lists)
    ]
    ids = {(f.owner, f.header) for column in columns for f in column.fields if f.form == "id"}
    own_ids = [[name for name in own if (n, name) in ids] for n, own in enumerate(unmatched)]
    return Linking(records, sources, owners, names, aligned, unmatched, own_ids)


def _is_evidence(column: Shared, columns: Sequence[Shared]) -> bool:
    """An unmatched column tells its own list's rows apart, but must not be taken for their name."""
    topic = topic_of(column.fields[0].header)
    if topic in NAME_PARTS:
        return not any(
            c.topics & NAME_PARTS for c in columns if c is not column and len(c.by_list) == 1
        )
    return column.form != "id" and topic not in ("label", "thing", "id")
