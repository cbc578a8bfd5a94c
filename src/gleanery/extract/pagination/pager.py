"""Finds the way to a listing's next page: a link, or a control that scripts work."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from gleanery.core.urls import is_web, same_site, without_fragment
from gleanery.extract.pagination.controls import Control, controls_of, in_pager, in_slider
from gleanery.extract.pagination.number_rows import PAGE_NUMBER, NumberRow, number_rows
from gleanery.extract.pagination.page_numbers import step_between
from gleanery.html.document import Document
from gleanery.html.tree import Element

_ENOUGH = 3.0


class Pager:
    """The page's paging controls. `items` are the list's elements, which hold none of them."""

    def __init__(self, document: Document, items: Collection[Element] = (), page: int = 1) -> None:
        """`page` is the number that the page is taken to have, if its pager does not show it."""
        self._first_item = min(items, key=lambda item: item.index, default=None)
        self._document = document
        self._items = set(items)
        self._last_item = max(items, key=lambda item: item.index, default=None)
        self._controls = controls_of(document)
        rows = number_rows(document.tree, self._controls, page)
        self._rows = [row for row in rows if not self._in_item(row.element)]
        for row in self._rows:
            self._credit_number(row)
        for control in self._controls:
            control.score += self._judge(control)

    @property
    def current_number(self) -> int | None:
        return next((row.current for row in self._rows if row.is_named or row.following), None)

    @property
    def last_known_page(self) -> int | None:
        """The highest page that a row of numbers, or the dots after them, promises."""
        rows = [row for row in self._rows if row.is_named or self._adjoins_list(row.element)]
        return max((max(r.highest, r.current + bool(r.following)) for r in rows), default=None)

    @cached_property
    def next_number(self) -> Control | None:
        """The next page's number, where a script or a form works it."""
        following = (row.following for row in self._rows if row.following)
        return next((c for c in following if c.url is None and c.score >= _ENOUGH), None)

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
            return worded + numbered + 2 * (url == self._declared_next)

        best = max(by_url, key=support, default=None)
        if best is None or support(best) < _ENOUGH:
            return None
        return max(by_url[best], key=lambda c: (c.number is None and c.score >= 2, c.score))

    @cached_property
    def next_url(self) -> str | None:
        if self.next_link:
            return self.next_link.url
        # Blogs also declare their next article so, which is why the address must agree.
        step = self._declared_next and step_between(self._document.url, self._declared_next)
        return self._declared_next if step and step[1].is_named_page else None

    @cached_property
    def scripted(self) -> Control | None:
        """The control that brings more items through a script."""
        likely = [c for c in self._controls if c.url is None and c.score >= _ENOUGH]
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

    def _in_item(self, element: Element) -> bool:
        """Whether the element is part of an item. An unclosed tag puts the pager in the last."""
        item = next((e for e in (element, *element.ancestors()) if e in self._items), None)
        if item is not self._last_item or item is None:
            return item is not None
        elsewhere = (e for e in self._document.tree.elements if not item.contains(e))
        return not in_pager(element) or any(e.path == element.path for e in elsewhere)

    def _credit_number(self, row: NumberRow) -> None:
        control = row.following
        if control is not None and control.number is None:
            control.number = row.current + 1
            fits = control.url is None or step_between(self._document.url, control.url) is not None
            control.score += 1.5 + row.is_named + 0.5 * (row.length > 2) + 0.5 * fits
            control.score += control.url is None and self._adjoins_list(row.element)

    def _judge(self, control: Control) -> float:
        """The evidence of the control's words, its surroundings and its address."""
        element, score = control.element, 0.0
        if control.number is None:
            if PAGE_NUMBER.fullmatch(control.text) or self._in_item(element):
                return 0
            score = control.wording
            if score <= 0 or control.disabled:
                return 0
            score += 1.5 * (in_pager(element) or self._beside_numbers(element))
            score -= 3 * (in_slider(element) and not (control.url and in_pager(element)))
        follows_list = control.number is None and self._follows_list(element)
        if control.url is not None:
            return score + 0.5 * follows_list + self._judge_address(control.url)
        score += follows_list * (1.5 if control.loads_more else 0.5)
        return score - 3 * element.hidden

    def _judge_address(self, url: str) -> float:
        here = self._document.url
        score = -1.5 if is_web(here) and is_web(url) and not same_site(here, url) else 0.0
        step = step_between(here, url)
        if step is None:
            return score
        old, new = step
        if old is not None and new.number < old:
            return score - 2.5
        is_next = new.number == old + 1 if old is not None else new.number in (1, 2)
        return score + 0.5 * is_next + (0.5 + 0.5 * is_next) * new.is_named_page

    def _beside_numbers(self, element: Element) -> bool:
        holders = (holder for row in self._rows for holder in (row.element, row.element.parent))
        return any(
            holder and holder.length < 300 and holder.contains(element) for holder in holders
        )

    def _adjoins_list(self, element: Element) -> bool:
        """Whether the element stands just below the list, or just above it."""
        first = self._first_item
        if first is None or element.index > first.index:
            return self._follows_list(element)
        between = self._document.tree.leaves[element.last_leaf : first.first_leaf]
        return sum(leaf.length for leaf in between) < 200

    def _follows_list(self, element: Element) -> bool:
        """Whether little stands between the list's last item and the element."""
        last = self._last_item
        if last is None or element.index < last.index:
            return False
        between = self._document.tree.leaves[last.last_leaf : element.first_leaf]
        return sum(leaf.length for leaf in between) < 200
