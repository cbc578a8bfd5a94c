"""Finds a page's pager, worded or numbered, and chooses the way to the next page."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property, partial
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from gleanery.core.urls import is_web, same_site, without_fragment
from gleanery.extract.pagination.controls import (
    PAGE_WORD,
    Control,
    find_controls,
    find_direction,
    is_in_pager,
    is_in_slider,
    score_wording,
)
from gleanery.extract.pagination.icons import find_icon_row, is_icon
from gleanery.extract.pagination.page_urls import find_page_step
from gleanery.extract.weights import sum_weights
from gleanery.html.boilerplate import PAGER_NAME
from gleanery.html.document import Document
from gleanery.html.frames import FRAME_URL, frame_around
from gleanery.html.tree import Element, Tree, split_words

_MIN_SCORE = 3.0
_NEAR_LIST = 200
"""The most text between the list and a pager that is next to it."""
# A control's score is that of its wording, plus the weight of each feature that it has.
_WEIGHTS = {
    # Of the number after the current one
    "next_number": 1.5,
    "row_named_pager": 1.0,
    "long_row": 0.5,
    "url_may_be_a_page": 0.5,
    "scripted_row_near_list": 1.0,
    # Of a worded control
    "in_pager": 1.5,
    "in_slider": -3.0,
    "below_list": 0.5,
    "load_more_below_list": 1.0,
    "next_by_place": 3.0,
    # Of either
    "hidden_button": -3.0,
    "url_on_other_site": -1.5,
    "url_goes_back": -2.5,
    "url_goes_one_on": 0.5,
    "url_names_a_page": 0.5,
    "url_names_next_page": 0.5,
    # Of a URL, whichever controls lead to it
    "declared_as_next": 2.0,
}
_weigh = partial(sum_weights, _WEIGHTS)
PAGE_NUMBER = re.compile(
    r"(?:(?:page|seite|página|第)\s*)?[\[(]?(\d{1,5})[\])]?\s*[,.|页頁]?", re.IGNORECASE
)
_CURRENT_NAMES = frozenset("current active selected cur on now curr sel".split())
_ELLIPSIS = re.compile(r"[\[(]?(?:(?:\. ?){2,4}|[…⋯]+|[·•]{3})[\])]?")
_CONTROL_ATTRIBUTES = ("href", "onclick", "name", "id", "formaction", "aria-label", "title")
_MENU_ATTRIBUTES = ("name", "id", "class", "aria-label", "title", "onchange")
_COUNTER = re.compile(r"\d ?(?:/|[^\W\d]{1,3}) ?\d")
"""As in "1 / 6" and "1-20 of 120"."""
_LONGEST_ROW = 1500


class _NumberRow(NamedTuple):
    element: Element
    current: int
    following: Control | None
    """The next number, or after the last number of a block the dots that lead to the next."""
    length: int
    is_named: bool
    """Whether the markup calls it a pager."""
    highest: int


class Pager:
    """The page's paging controls. `items` are the list's elements, which hold none of them."""

    def __init__(self, document: Document, items: Collection[Element] = (), page: int = 1) -> None:
        """`page` is the number that the page is taken to have, if its pager does not show it."""
        self._document = document
        self._items = set(items)
        self._first_item = min(items, key=lambda item: item.index, default=None)
        self._last_item = max(items, key=lambda item: item.index, default=None)
        link = document.parser.css_first("link[rel~=next i][href]")
        declared = link and document.link(link.attributes["href"])
        self._declared_next = without_fragment(declared) if declared else None
        frame = self._first_item and frame_around(self._first_item)
        self._url = frame.get(FRAME_URL) if frame else document.url
        self._controls = find_controls(document)
        if items and document.mentions(FRAME_URL.encode()):  # each frame's list has its own pager
            self._controls = [c for c in self._controls if frame_around(c.element) is frame]
        self._icons = [c for c in self._controls if c.url is None and _is_bare_button(c)]
        rows = _find_number_rows(document.tree, self._controls, page)
        self._rows = [row for row in rows if not self._is_in_item(row.element)]
        for row in self._rows:
            if row.following is not None and row.following.number is None:
                row.following.number = row.current + 1
                row.following.score = self._score_numbered(row.following, row)
        for control in self._controls:
            if control.number is None:
                control.score = self._score_worded(control)

    @property
    def current_number(self) -> int | None:
        return next((row.current for row in self._rows if row.is_named or row.following), None)

    @property
    def last_known_page(self) -> int | None:
        """The highest page that a row of numbers, or the dots after them, promises."""
        rows = [row for row in self._rows if row.is_named or self._is_near_list(row.element)]
        return max((max(r.highest, r.current + bool(r.following)) for r in rows), default=None)

    @cached_property
    def next_number(self) -> Control | None:
        """The next page's number, where a script or a form works it."""
        following = (row.following for row in self._rows if row.following)
        return next((c for c in following if c.url is None and c.score >= _MIN_SCORE), None)

    @cached_property
    def next_link(self) -> Control | None:
        """The link to the next page. A "next" link and a number that agree support each other."""
        by_url: defaultdict[str, list[Control]] = defaultdict(list)
        for control in self._controls:
            if control.url and control.score > 0:
                by_url[without_fragment(control.url)].append(control)

        def support(url: str) -> float:
            worded = max((c.score for c in by_url[url] if c.number is None), default=0)
            numbered = max((c.score for c in by_url[url] if c.number is not None), default=0)
            return worded + numbered + _weigh(declared_as_next=url == self._declared_next)

        best = max(by_url, key=support, default=None)
        if best is None or support(best) < _MIN_SCORE:
            return None
        return max(by_url[best], key=lambda c: (c.number is None and c.score >= 2, c.score))

    @cached_property
    def next_url(self) -> str | None:
        if self.next_link:
            return self.next_link.url
        # Blogs also declare their next article with `rel=next`, so the URL must name a page.
        step = self._declared_next and find_page_step(self._document.url, self._declared_next)
        return self._declared_next if step and step[1].is_named_page else None

    @cached_property
    def scripted(self) -> Control | None:
        """The control that brings more items through a script."""
        likely = [c for c in self._controls if c.url is None and c.score >= _MIN_SCORE]
        outer = {holder for control in likely for holder in control.element.ancestors()}
        innermost = (control for control in likely if control.element not in outer)
        return max(innermost, key=lambda c: (c.number is None, c.score), default=None)

    def _score_numbered(self, control: Control, row: _NumberRow) -> float:
        url = control.url
        return self._score_target(control) + _weigh(
            next_number=True,
            row_named_pager=row.is_named,
            long_row=row.length > 2,
            url_may_be_a_page=url is None or bool(find_page_step(self._url, url)),
            scripted_row_near_list=url is None and self._is_near_list(row.element),
        )

    def _score_worded(self, control: Control) -> float:
        element = control.element
        if PAGE_NUMBER.fullmatch(control.text) or self._is_in_item(element):
            return 0.0
        wording = score_wording(control)
        is_placed = wording >= 0 and self._is_next_by_place(control)
        if (wording <= 0 and not is_placed) or control.disabled:
            return 0.0
        is_below_list = self._is_below_list(element) or self._ends_a_section(control)
        surroundings = _weigh(
            in_pager=is_in_pager(element) or self._is_beside_numbers(element),
            in_slider=is_in_slider(element) and not (control.url and is_in_pager(element)),
            below_list=is_below_list,
            next_by_place=is_placed,
            load_more_below_list=is_below_list and control.url is None and control.loads_more,
        )
        return wording + surroundings + self._score_target(control)

    def _is_next_by_place(self, control: Control) -> bool:
        """Whether it is the first of the forward half of a row of icons, and the row is a pager."""
        if control not in self._icons or not self._is_near_list(control.element):
            return False
        by_element = {icon.element: icon for icon in self._icons}
        row = [by_element[e] for e in find_icon_row(control.element, list(by_element))]
        if not row or control is not row[len(row) // 2]:
            return False
        back, holder = row[len(row) // 2 - 1], row[0].element.common_ancestor(row[-1].element)
        if any(icon.label and not find_direction(icon) for icon in (back, control)):
            return False
        counter = any(e.length < 100 and _COUNTER.search(e.text) for e in holder.with_ancestors(1))
        is_first_page = back.disabled and self._is_below_list(control.element)
        are_arrows = (back.icon, control.icon) == ("back", "forward")
        return is_in_pager(control.element) or counter or is_first_page or are_arrows

    def _score_target(self, control: Control) -> float:
        here, url = self._url, control.url
        if url is None:
            return _weigh(hidden_button=control.element.hidden)
        score = _weigh(url_on_other_site=is_web(here) and is_web(url) and not same_site(here, url))
        if (step := find_page_step(here, url)) is None:
            return score
        old, new = step
        if old is not None and new.number < old:
            return score + _weigh(url_goes_back=True)
        is_next = new.number in (1, 2) if old is None else new.number == old + 1
        return score + _weigh(
            url_goes_one_on=is_next,
            url_names_a_page=new.is_named_page,
            url_names_next_page=is_next and new.is_named_page,
        )

    def _is_in_item(self, element: Element) -> bool:
        """Whether the element is part of an item. An unclosed tag puts the pager in the last."""
        item = next((e for e in element.with_ancestors() if e in self._items), None)
        if item is None or item is not self._last_item:
            return item is not None
        elsewhere = (e for e in self._document.tree.elements if not item.contains(e))
        return not is_in_pager(element) or any(e.path == element.path for e in elsewhere)

    def _is_beside_numbers(self, element: Element) -> bool:
        holders = (e for row in self._rows for e in (row.element, row.element.parent) if e)
        return any(holder.length < 300 and holder.contains(element) for holder in holders)

    def _is_near_list(self, element: Element) -> bool:
        first = self._first_item
        if first is None or element.index > first.index:
            return self._is_below_list(element)
        return self._are_near(element, first)

    def _is_below_list(self, element: Element) -> bool:
        last = self._last_item
        return last is not None and element.index >= last.index and self._are_near(last, element)

    def _ends_a_section(self, control: Control) -> bool:
        """Whether it is a "Show more" right after an item, as each section of a list may have."""
        if control.url or not control.loads_more or not self._first_item:
            return False
        element, leaves = control.element, self._document.tree.leaves
        if element.index < self._first_item.index or not element.first_leaf:
            return False
        return any(e in self._items for e in leaves[element.first_leaf - 1].holder.with_ancestors())

    def _are_near(self, upper: Element, lower: Element) -> bool:
        between = self._document.tree.leaves[upper.last_leaf : lower.first_leaf]
        return sum(leaf.length for leaf in between) < _NEAR_LIST


def _is_bare_button(control: Control) -> bool:
    element = control.element
    is_button = element.tag in ("button", "a") or element.get("role") == "button"
    shows_pointer = "pointer" in element.get("style") + element.get("class")
    is_clickable = is_button or shows_pointer or "onclick" in element.attributes
    return is_clickable and is_icon(control.text) and not element.hidden


# Page numbers, in a row or in a drop-down menu


class _Number(NamedTuple):
    value: int
    control: Control | None
    is_marked: bool
    """Whether it is marked as the current page, or cannot be clicked as the others can."""
    element: Element


def _find_number_rows(tree: Tree, controls: list[Control], page: int) -> Iterator[_NumberRow]:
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
        later = [number.value for number in numbers if number.control and number.value > current]
        # Links that do not go on from the current page are page sizes.
        highest = max(later) if later[:1] == [current + 1] else current
        yield _NumberRow(row, current, following, len(numbers), is_named, highest)


def _find_rows(numbered: dict[Element, Control]) -> list[Element]:
    """The smallest element around each numbered control that holds something else too."""
    inputs = [element.index for element in numbered if element.tag == "input"]

    def holds_several(element: Element) -> bool:
        buttons = bisect_right(inputs, element.end) - bisect_left(inputs, element.index)
        return element.leaf_count + buttons > 1

    rows = (next(filter(holds_several, element.ancestors()), None) for element in numbered)
    return [row for row in dict.fromkeys(rows) if row and row.length < _LONGEST_ROW]


def _read_numbers(tree: Tree, row: Element, numbered: dict[Element, Control]) -> Iterator[_Number]:
    controls = [numbered[element] for element in tree.within(row) if element in numbered]
    inactive = _find_inactive(controls)
    texts = [(leaf.holder, leaf.value) for leaf in tree.leaves_of((row,)) if leaf.length]
    buttons = [(c.element, c.text) for c in controls if c.element.tag == "input"]
    for holder, text in texts + buttons:
        if found := PAGE_NUMBER.fullmatch(text.strip("|[]«»<>,- ")):
            near = [e for e in holder.with_ancestors(3) if e.depth > row.depth]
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
