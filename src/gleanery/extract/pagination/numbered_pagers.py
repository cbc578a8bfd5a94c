"""Pagers that show page numbers, in a row or in a drop-down menu."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from gleanery.extract.pagination.controls import PAGE_WORD, Control, is_in_pager, is_in_slider
from gleanery.html.boilerplate import PAGER_NAME
from gleanery.html.document import Document
from gleanery.html.tree import Element, Tree, split_words

PAGE_NUMBER = re.compile(
    r"(?:(?:page|seite|página|第)\s*)?[\[(]?(\d{1,5})[\])]?\s*[,.|页頁]?", re.IGNORECASE
)
_CURRENT_NAMES = frozenset("current active selected cur on now curr sel".split())
_ELLIPSIS = re.compile(r"[\[(]?(?:(?:\. ?){2,4}|[…⋯]+|[·•]{3})[\])]?")
_CONTROL_ATTRIBUTES = ("href", "onclick", "name", "id", "formaction", "aria-label", "title")
_MENU_ATTRIBUTES = ("name", "id", "class", "aria-label", "title", "onchange")
_LONGEST_ROW = 1500


class NumberRow(NamedTuple):
    element: Element
    current: int
    following: Control | None
    """The next number, or after the last number of a block the dots that lead to the next."""
    length: int
    is_named: bool
    """Whether the markup calls it a pager."""
    highest: int


class _Number(NamedTuple):
    value: int
    control: Control | None
    is_marked: bool
    """Whether it is marked as the current page, or cannot be clicked as the others can."""
    element: Element


def find_number_rows(tree: Tree, controls: list[Control], page: int = 1) -> Iterator[NumberRow]:
    """`page` stands in for the current number where a row of scripted numbers marks none."""
    numbered = {c.element: c for c in controls if PAGE_NUMBER.fullmatch(c.text)}
    for row in _find_rows(numbered):
        numbers = sorted(_read_numbers(tree, row, numbered), key=lambda n: n.element.index)
        is_scripted = not any(number.control and number.control.url for number in numbers)
        is_named = is_in_pager(row) or (is_scripted and any(map(_mentions_page, numbers)))
        current = _find_current(numbers, page if is_scripted and is_named else None)
        if current is None or is_in_slider(row) or (not is_named and _is_calendar(row, current)):
            continue
        following = _find_following(row, numbers, current, controls)
        highest = _find_highest(numbers, current)
        yield NumberRow(row, current, following, len(numbers), is_named, highest)


def _find_rows(numbered: dict[Element, Control]) -> list[Element]:
    """The smallest element around each numbered control that holds something else too."""
    inputs = [element.index for element in numbered if element.tag == "input"]

    def holds_several(element: Element) -> bool:
        buttons = bisect_right(inputs, element.end) - bisect_left(inputs, element.index)
        return element.last_leaf - element.first_leaf + buttons > 1

    rows = (next(filter(holds_several, element.ancestors()), None) for element in numbered)
    return [row for row in dict.fromkeys(rows) if row and row.length < _LONGEST_ROW]


def _read_numbers(tree: Tree, row: Element, numbered: dict[Element, Control]) -> Iterator[_Number]:
    controls = [numbered[element] for element in tree.within(row) if element in numbered]
    inactive = _find_inactive(controls)
    texts = [(leaf.holder, leaf.value) for leaf in tree.leaves_of((row,)) if leaf.length]
    buttons = [(c.element, c.text) for c in controls if c.element.tag == "input"]
    for holder, text in texts + buttons:
        if found := PAGE_NUMBER.fullmatch(text.strip("|[]«»<>,- ")):
            near = [e for e in (holder, *islice(holder.ancestors(), 3)) if e.depth > row.depth]
            control = next((numbered[element] for element in near if element in numbered), None)
            is_marked = control in inactive or any(map(_is_marked_current, near))
            yield _Number(int(found[1]), control, is_marked, holder)


def _is_marked_current(element: Element) -> bool:
    is_named = not _CURRENT_NAMES.isdisjoint(split_words(element.names))
    return is_named or element.get("aria-current") not in ("", "false")


def _find_inactive(controls: list[Control]) -> set[Control]:
    """The controls that are disabled, or that lack the URL or the `href` that the others have."""
    has_urls = any(control.url for control in controls)
    inactive = {c for c in controls if c.disabled or (has_urls and not c.url)}
    without_href = [control for control in controls if "href" not in control.element.attributes]
    if len(without_href) == 1 < len(controls) and without_href[0].element.tag == "a":
        inactive.update(without_href)
    return inactive


def _mentions_page(number: _Number) -> bool:
    """Whether the control's script or name speaks of a page, as `Page$2` and `name=page` do."""
    if number.control is None:
        return False
    element = number.control.element
    markup = " ".join([*map(element.get, _CONTROL_ATTRIBUTES), *element.attributes])
    return PAGE_WORD.search(" ".join(split_words(markup)).replace("pager", "page")) is not None


def _is_calendar(row: Element, current: int) -> bool:
    """Whether the numbers are years, or the days of one week among several."""
    is_only_row = row.parent is not None and len(row.parent.children) == 1
    return 1900 < current < 2100 or (row.tag == "tr" and len(row.children) == 7 and not is_only_row)


def _find_current(numbers: list[_Number], presumed: int | None) -> int | None:
    """The marked number, or the one that is no link, so long as a neighbour of it is linked."""
    linked = {n.value for n in numbers if n.control and not n.is_marked}
    marked = [n.value for n in numbers if n.is_marked]
    if candidates := marked or [n.value for n in numbers if not n.control]:
        beside_link = (value for value in candidates if linked & {value - 1, value + 1})
        return min(beside_link, key=linked.__contains__, default=None)
    if presumed and len(linked) > 1 and linked & {presumed, presumed + 1}:
        return presumed
    return 1 if [n.value for n in numbers[:2]] == [2, 3] else None


def _find_following(
    row: Element, numbers: list[_Number], current: int, controls: list[Control]
) -> Control | None:
    for number in numbers:
        if number.control and number.value == current + 1:
            return number.control
    last = numbers[-1]
    if last.value != current:
        return None
    after = (c for c in controls if last.element.index < c.element.index <= row.end)
    return next((c for c in after if _ELLIPSIS.fullmatch(c.text) and not c.disabled), None)


def _find_highest(numbers: list[_Number], current: int) -> int:
    """The highest link, if the links go on from the current page. If not, they are page sizes."""
    later = [number.value for number in numbers if number.control and number.value > current]
    return max(later) if later[:1] == [current + 1] else current


def find_next_option(document: Document) -> LexborNode | None:
    """The option after the chosen one, in a menu that is named for pages and counts from 1."""
    if not document.mentions(b"<select"):
        return None
    for menu in document.select("select:not([disabled])"):
        options = menu.css("option")
        numbers = [PAGE_WORD.sub("", option.text()).split()[:1] for option in options]
        if len(options) < 2 or numbers != [[str(n + 1)] for n in range(len(options))]:
            continue
        holder = menu.parent or menu
        names = [node.attributes.get(name) for node in (menu, holder) for name in _MENU_ATTRIBUTES]
        nearby = holder.text(deep=False) + options[0].text()
        words = " ".join((*split_words(" ".join(filter(None, names))), nearby))
        if PAGE_WORD.search(words) or PAGER_NAME.search(words):
            at = next((n for n, one in enumerate(options) if "selected" in one.attributes), 0)
            return options[at + 1] if at + 1 < len(options) else None
    return None
