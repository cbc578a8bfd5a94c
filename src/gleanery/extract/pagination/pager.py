"""Weighs the controls of every kind of pager, and chooses the way to the next page."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property, partial

from gleanery.core.urls import is_web, same_site, without_fragment
from gleanery.extract.pagination.controls import Control, find_controls, is_in_pager, is_in_slider
from gleanery.extract.pagination.numbered_pagers import PAGE_NUMBER, NumberRow, find_number_rows
from gleanery.extract.pagination.page_urls import find_page_step
from gleanery.extract.pagination.worded_pagers import score_wording
from gleanery.extract.weights import sum_weights
from gleanery.html.document import Document
from gleanery.html.tree import Element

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


class Pager:
    """The page's paging controls. `items` are the list's elements, which hold none of them."""

    def __init__(self, document: Document, items: Collection[Element] = (), page: int = 1) -> None:
        """`page` is the number that the page is taken to have, if its pager does not show it."""
        self._document = document
        self._items = set(items)
        self._first_item = min(items, key=lambda item: item.index, default=None)
        self._last_item = max(items, key=lambda item: item.index, default=None)
        self._controls = find_controls(document)
        rows = find_number_rows(document.tree, self._controls, page)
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
        innermost = (
            control
            for control in likely
            if not any(control is not o and control.element.contains(o.element) for o in likely)
        )
        return max(innermost, key=lambda c: (c.number is None, c.score), default=None)

    @cached_property
    def _declared_next(self) -> str | None:
        link = self._document.parser.css_first("link[rel~=next i][href]")
        url = link and self._document.link(link.attributes["href"])
        return without_fragment(url) if url else None

    def _score_numbered(self, control: Control, row: NumberRow) -> float:
        url = control.url
        return self._score_target(control) + _weigh(
            next_number=True,
            row_named_pager=row.is_named,
            long_row=row.length > 2,
            url_may_be_a_page=url is None or bool(find_page_step(self._document.url, url)),
            scripted_row_near_list=url is None and self._is_near_list(row.element),
        )

    def _score_worded(self, control: Control) -> float:
        element = control.element
        if PAGE_NUMBER.fullmatch(control.text) or self._is_in_item(element):
            return 0.0
        wording = score_wording(control)
        if wording <= 0 or control.disabled:
            return 0.0
        is_below_list = self._is_below_list(element)
        surroundings = _weigh(
            in_pager=is_in_pager(element) or self._is_beside_numbers(element),
            in_slider=is_in_slider(element) and not (control.url and is_in_pager(element)),
            below_list=is_below_list,
            load_more_below_list=is_below_list and control.url is None and control.loads_more,
        )
        return wording + surroundings + self._score_target(control)

    def _score_target(self, control: Control) -> float:
        here, url = self._document.url, control.url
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
        item = next((e for e in (element, *element.ancestors()) if e in self._items), None)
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

    def _are_near(self, upper: Element, lower: Element) -> bool:
        between = self._document.tree.leaves[upper.last_leaf : lower.first_leaf]
        return sum(leaf.length for leaf in between) < _NEAR_LIST
