"""Rows of page numbers, and which of them is the current page."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from gleanery.extract.pagination.controls import Control, in_pager, in_slider
from gleanery.extract.pagination.pager_words import PAGE
from gleanery.html.regions import words_of
from gleanery.html.tree import Element, Tree

PAGE_NUMBER = re.compile(
    r"(?:(?:page|seite|página|第)\s*)?[\[(]?(\d{1,5})[\])]?\s*[,.|页頁]?", re.IGNORECASE
)
_CURRENT = frozenset("current active selected cur on now curr sel".split())
_NEXT_BLOCK = re.compile(r"[\[(]?(?:(?:\. ?){2,4}|[…⋯]+|[·•]{3})[\])]?")
_ACTIONS = ("href", "onclick", "name", "id", "formaction", "aria-label", "title")


class _Shown(NamedTuple):
    number: int
    control: Control | None
    is_marked: bool
    element: Element


@dataclass(frozen=True)
class NumberRow:
    element: Element
    current: int
    following: Control | None
    """The next number, or after the last number of a block the dots that lead to the next."""
    length: int
    is_named: bool
    """Whether the markup calls it a pager."""
    highest: int


def number_rows(tree: Tree, controls: list[Control], page: int = 1) -> Iterator[NumberRow]:
    """`page` stands in for the current number where a row of scripted numbers marks none."""
    numbered = {c.element: c for c in controls if PAGE_NUMBER.fullmatch(c.text)}
    inputs = [element.index for element in numbered if element.tag == "input"]

    def holds_several(element: Element) -> bool:
        buttons = bisect_right(inputs, element.end) - bisect_left(inputs, element.index)
        return element.last_leaf - element.first_leaf + buttons > 1

    holders = (next(filter(holds_several, element.ancestors()), None) for element in numbered)
    for row in dict.fromkeys(row for row in holders if row and row.length < 1500):
        shown = sorted(_numbers_in(tree, row, numbered), key=lambda one: one.element.index)
        is_scripted = not any(one.control and one.control.url for one in shown)
        is_named = in_pager(row) or (is_scripted and any(map(_asks_for_page, shown)))
        current = _current(shown, page if is_scripted and is_named else None)
        if current is None or in_slider(row):
            continue
        is_week = row.tag == "tr" and len(row.children) == 7 and not _is_whole_table(row)
        if is_named or not (is_week or 1900 < current < 2100):
            following = next(
                (s.control for s in shown if s.control and s.number == current + 1), None
            )
            following = following or _next_block(row, shown, current, controls)
            highest = max(_in_order(shown, current))
            yield NumberRow(row, current, following, len(shown), is_named, highest)


def _numbers_in(tree: Tree, row: Element, numbered: dict[Element, Control]) -> Iterator[_Shown]:
    inside = [numbered[element] for element in tree.within(row) if element in numbered]
    has_addresses = any(control.url for control in inside)
    texts = [(leaf.holder, leaf.value) for leaf in tree.leaves_of((row,)) if leaf.length]
    buttons = [(c.element, c.text) for c in inside if c.element.tag == "input"]
    for holder, text in texts + buttons:
        found = PAGE_NUMBER.fullmatch(text.strip("|[]«»<>,- "))
        if found is None:
            continue
        holders = [e for e in (holder, *islice(holder.ancestors(), 3)) if e.depth > row.depth]
        control = next((numbered[element] for element in holders if element in numbered), None)
        is_marked = any(
            e.get("aria-current") not in ("", "false") or _CURRENT.intersection(words_of(e.names))
            for e in holders
        )
        is_idle = control is not None and (control.disabled or (has_addresses and not control.url))
        is_idle |= control is not None and _is_bare_anchor(control, inside)
        yield _Shown(int(found[1]), control, is_marked or is_idle, holder)


def _is_bare_anchor(control: Control, others: list[Control]) -> bool:
    """Whether it is the one `a` without an `href`."""
    return sum("href" not in c.element.attributes for c in others) == 1 < len(others) and (
        control.element.tag == "a" and "href" not in control.element.attributes
    )


def _asks_for_page(shown: _Shown) -> bool:
    """Whether the control's script or name speaks of a page, as `Page$2` and `name=page` do."""
    element = shown.control and shown.control.element
    said = " ".join([*map(element.get, _ACTIONS), *element.attributes]) if element else ""
    return PAGE.search(" ".join(words_of(said)).replace("pager", "page")) is not None


def _is_whole_table(row: Element) -> bool:
    return row.parent is not None and len(row.parent.children) == 1


def _current(shown: list[_Shown], presumed: int | None) -> int | None:
    """The marked number, or the one that is no link, so long as a neighbour of it is linked."""
    linked = {s.number for s in shown if s.control and not s.is_marked}
    own = [s.number for s in shown if s.is_marked] or [s.number for s in shown if not s.control]
    beside = [number for number in own if linked & {number - 1, number + 1}]
    if beside:
        return next((number for number in beside if number not in linked), beside[0])
    if not own and presumed and len(linked) > 1 and linked & {presumed, presumed + 1}:
        return presumed
    return 1 if not own and [s.number for s in shown[:2]] == [2, 3] else None


def _next_block(
    row: Element, shown: list[_Shown], current: int, controls: list[Control]
) -> Control | None:
    last = shown[-1]
    if last.number != current:
        return None
    after = (c for c in controls if last.element.index < c.element.index <= row.end)
    return next((c for c in after if _NEXT_BLOCK.fullmatch(c.text) and not c.disabled), None)


def _in_order(shown: list[_Shown], current: int) -> list[int]:
    """The current number and the linked ones that rise after it. Others may be page sizes."""
    numbers = [current]
    for one in shown:
        if one.control and one.number > numbers[-1] and numbers[1:2] in ([], [current + 1]):
            numbers.append(one.number)
    return numbers if numbers[1:2] == [current + 1] else [current]
