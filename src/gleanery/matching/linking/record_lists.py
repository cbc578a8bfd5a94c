"""Divides records into lists: by their sources, or by the columns that they fill."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from gleanery.matching.blanks import without_blank_words
from gleanery.matching.columns import Column
from gleanery.matching.linking.blocks import Blocks, Layout, find_blocks, renumber
from gleanery.matching.texts import parts_of, texts_of

MIN_BLOCK = 5  # fewer rows with columns of their own may be notes or totals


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
    numbers = renumber(map(repr, sources or [None] * len(layouts)))
    if not any(numbers):
        return find_blocks(layouts)
    inner = [0] * len(layouts)
    # One of the sources may itself be a stack of lists with no column in common.
    for rows in _group_rows(numbers):
        found = find_blocks([layouts[row] for row in rows])
        blocks = _group_rows(found.numbers)
        filled = [set().union(*(layouts[rows[n]] for n in block)) for block in blocks]
        is_stack = not found.are_mixed and not set.intersection(*filled)
        if is_stack and min(map(len, blocks)) >= MIN_BLOCK:
            for row, block in zip(rows, found.numbers, strict=True):
                inner[row] = block
    return Blocks(renumber(zip(numbers, inner, strict=True)), False)


def read_lists(
    records: Sequence[Mapping[str, Any]],
    sources: Sequence[Hashable] | None,
    owners: Sequence[int],
) -> list[RecordList]:
    """`owners` has the number of each record's list."""
    lists: list[RecordList] = []
    for number, rows in enumerate(_group_rows(owners), 1):
        name = " ".join(texts_of(sources[rows[0]])) if sources else ""
        if not name or any(name == other.name for other in lists):
            name = f"list {number}"
        columns = [
            Column(str(key), "text", "detail", [tuple(texts_of(records[n].get(key))) for n in rows])
            for key in dict.fromkeys(key for row in rows for key in records[row])
        ]
        filled = without_blank_words([column for column in columns if column.values])
        lists.append(RecordList(name, rows, {c.name: c for c in filled if c.values}))
    return lists


def _group_rows(numbers: Sequence[int]) -> list[list[int]]:
    groups: list[list[int]] = [[] for _ in set(numbers)]
    for row, number in enumerate(numbers):
        groups[number].append(row)
    return groups
