"""Rows of page numbers, and which of them is the current page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from gleanery.reading.controls import Control, in_pager, in_slider
from gleanery.reading.regions import words_of
from gleanery.reading.tree import Element, Tree

PAGE_NUMBER = re.compile(
    r"(?:(?:page|seite|página|第)\s*)?[\[(]?(\d{1,5})[\])]?\s*[,.|页頁]?", re.IGNORECASE
)
_CURRENT = frozenset("current active selected cur on now curr sel".split())


class _Shown(NamedTuple):
    number: int
    control: Control | None
    is_marked: bool


@dataclass(frozen=True)
class NumberRow:
    element: Element
    current: int
    following: Control | None
    length: int
    is_named: bool
    """Whether the markup calls it a pager."""


def number_rows(tree: Tree, controls: list[Control]) -> Iterator[NumberRow]:
    numbered = {c.element: c for c in controls if PAGE_NUMBER.fullmatch(c.text)}
    holders = (
        next((e for e in element.ancestors() if e.last_leaf - e.first_leaf > 1), None)
        for element in numbered
    )
    for row in dict.fromkeys(row for row in holders if row and row.length < 1500):
        shown = list(_numbers_in(tree, row, numbered))
        current, is_named = _current(shown), in_pager(row)
        if current is None or in_slider(row):
            continue
        is_week = row.tag == "tr" and len(row.children) == 7
        if is_named or not (is_week or 1900 < current < 2100):
            following = next(
                (s.control for s in shown if s.control and s.number == current + 1), None
            )
            yield NumberRow(row, current, following, len(shown), is_named)


def _numbers_in(tree: Tree, row: Element, numbered: dict[Element, Control]) -> Iterator[_Shown]:
    inside = [numbered[element] for element in tree.within(row) if element in numbered]
    has_addresses = any(control.url for control in inside)
    for leaf in tree.leaves_of((row,)):
        found = PAGE_NUMBER.fullmatch(leaf.value.strip("|[]«»<>,- ")) if leaf.length else None
        if found is None:
            continue
        near = (leaf.holder, *islice(leaf.holder.ancestors(), 3))
        holders = [element for element in near if element.depth > row.depth]
        control = next((numbered[element] for element in holders if element in numbered), None)
        is_marked = any(
            e.get("aria-current") not in ("", "false") or _CURRENT.intersection(words_of(e.names))
            for e in holders
        )
        is_idle = control is not None and (control.disabled or (has_addresses and not control.url))
        yield _Shown(int(found[1]), control, is_marked or is_idle)


def _current(shown: list[_Shown]) -> int | None:
    """The marked number, or the one that is no link, so long as a neighbour of it is linked."""
    linked = {s.number for s in shown if s.control and not s.is_marked}
    own = [s.number for s in shown if s.is_marked] or [s.number for s in shown if not s.control]
    beside = [number for number in own if linked & {number - 1, number + 1}]
    if beside:
        return next((number for number in beside if number not in linked), beside[0])
    return 1 if not own and [s.number for s in shown[:2]] == [2, 3] else None
