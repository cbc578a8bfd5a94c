"""Divides records into lists: by their sources, or by the columns that they fill."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from gleanery.matching.arrays import factorize
from gleanery.matching.clustering import group_members
from gleanery.matching.columns.column import Column
from gleanery.matching.values.cells import drop_blank_words, parts_of, texts_of

Layout = frozenset[str]
"""The columns that a row or a list fills."""

_MAX_BLOCKS = 50
_SURELY_APART = 3  # by chance alone, this many rows would be expected to fill both columns

MIN_BLOCK = 5  # fewer rows with columns of their own may be notes or totals


class Blocks(NamedTuple):
    numbers: list[int]
    """For each row, from 0 in order of appearance."""
    are_mixed: bool
    """Whether their rows alternate, as they do where columns are merely optional."""


def find_blocks(layouts: Sequence[Layout]) -> Blocks:
    """Rows are in different blocks if they fill columns that no row fills together."""
    tally = Counter(layouts)
    excluded = _exclusions(tally)
    blocks: list[set[str]] = []
    for layout in sorted(tally, key=lambda one: (-len(one), -tally[one], sorted(one))):
        barred = set().union(*(excluded[column] for column in layout))
        fitting = [block for block in blocks if barred.isdisjoint(block)]
        if fitting:
            max(fitting, key=lambda block: len(block & layout)).update(layout)
        elif len(blocks) < _MAX_BLOCKS:
            blocks.append(set(layout))
        else:
            return Blocks([0] * len(layouts), False)
    homes = {one: [n for n, block in enumerate(blocks) if one <= block] for one in tally}
    # A row that fits several blocks stays with the rows above it.
    last = next((homes[one][0] for one in layouts if len(homes[one]) == 1), 0)
    numbers = [last := last if last in homes[one] else homes[one][0] for one in layouts]
    if _are_mixed(numbers):
        joined = _join_overlapping(blocks, numbers)
        numbers = joined if len(set(joined)) > 1 and not _are_mixed(joined) else numbers
    return Blocks(_renumber(numbers), _are_mixed(numbers))


def join_nested(numbers: Sequence[int], layouts: Sequence[Layout]) -> list[int]:
    """Puts each group of rows with a group that fills all of its columns, if there is one."""
    filled: dict[int, set[str]] = {}
    for number, layout in set(zip(numbers, layouts, strict=True)):
        filled.setdefault(number, set()).update(layout)
    widest: list[int] = []
    homes = {}
    for number in sorted(filled, key=lambda n: (-len(filled[n]), n)):
        homes[number] = next((n for n in widest if filled[number] <= filled[n]), number)
        if homes[number] == number:
            widest.append(number)
    return _renumber(homes[number] for number in numbers)


def _renumber(labels: Iterable[Hashable]) -> list[int]:
    return list(factorize(labels)[1].tolist())


def _exclusions(tally: Counter[Layout]) -> dict[str, set[str]]:
    """For each column, those never filled with it, where that is more than chance."""
    rows = tally.total()
    counts: Counter[str] = Counter()
    companions: dict[str, set[str]] = {}
    for layout, count in tally.items():
        for column in layout:
            counts[column] += count
            companions.setdefault(column, set()).update(layout)
    return {
        column: {
            other
            for other in counts.keys() - companions[column]
            if counts[column] + counts[other] >= rows / 2
            or counts[column] * counts[other] >= _SURELY_APART * rows
        }
        for column in counts
    }


def _are_mixed(numbers: Sequence[int]) -> bool:
    return sum(a != b for a, b in pairwise(numbers)) >= max(len(set(numbers)), 1)


def _join_overlapping(blocks: Sequence[set[str]], numbers: Sequence[int]) -> list[int]:
    """Joins blocks whose rows alternate: one list may fill a person's name or a firm's."""
    first = {number: row for row, number in reversed(list(enumerate(numbers)))}
    last = {number: row for row, number in enumerate(numbers)}
    homes: dict[int, int] = {}
    for number in sorted(first, key=first.__getitem__):
        around = (n for n in homes if last[n] > first[number] and blocks[n] & blocks[number])
        homes[number] = next((homes[n] for n in around), number)
    return [homes[number] for number in numbers]


@dataclass(frozen=True)
class RecordList:
    name: str
    rows: list[int]
    """The places of its records among all."""
    columns: dict[str, Column]
    """Those that it fills."""


def find_layouts(records: Sequence[Mapping[str, Any]]) -> list[Layout]:
    """The columns that each record fills."""
    is_text_filled = lru_cache(maxsize=20_000)(lambda text: bool(parts_of(text)))
    known: dict[Layout, Layout] = {}
    layouts = (
        frozenset(
            str(key)
            for key, value in record.items()
            if (is_text_filled(value) if type(value) is str else parts_of(value))
        )
        for record in records
    )
    return [known.setdefault(layout, layout) for layout in layouts]


def divide_rows(layouts: Sequence[Layout], sources: Sequence[Hashable] | None) -> Blocks:
    """By source if there are several, and else by layout."""
    numbers = _renumber(map(repr, sources or [None] * len(layouts)))
    if not any(numbers):
        return find_blocks(layouts)
    inner = [0] * len(layouts)
    # One of the sources may itself be a stack of lists with no column in common.
    for rows in group_members(numbers):
        found = find_blocks([layouts[row] for row in rows])
        blocks = group_members(found.numbers)
        filled = [set().union(*(layouts[rows[n]] for n in block)) for block in blocks]
        is_stack = not found.are_mixed and not set.intersection(*filled)
        if is_stack and min(map(len, blocks)) >= MIN_BLOCK:
            for row, block in zip(rows, found.numbers, strict=True):
                inner[row] = block
    return Blocks(_renumber(zip(numbers, inner, strict=True)), False)


def read_lists(
    records: Sequence[Mapping[str, Any]],
    sources: Sequence[Hashable] | None,
    owners: Sequence[int],
) -> list[RecordList]:
    """`owners` has the number of each record's list."""
    lists: list[RecordList] = []
    for number, rows in enumerate(group_members(owners), 1):
        name = " ".join(texts_of(sources[rows[0]])) if sources else ""
        if not name or any(name == other.name for other in lists):
            name = f"list {number}"
        columns = [
            Column(str(key), "text", "detail", [tuple(texts_of(records[n].get(key))) for n in rows])
            for key in dict.fromkeys(key for row in rows for key in records[row])
        ]
        filled = drop_blank_words([column for column in columns if column.values])
        lists.append(RecordList(name, rows, {c.name: c for c in filled if c.values}))
    return lists
