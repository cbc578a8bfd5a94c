"""A listing in the browser: does one paging action, and says which rows it brought."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from gleanery.fetch.browser import THOROUGH
from gleanery.reading.document import Document
from gleanery.reading.extraction import Row, extract
from gleanery.reading.listing import pager_of
from gleanery.reading.plan import ListPlan
from gleanery.recipes.identity import Identity
from gleanery.recipes.pages import Pages, targets_of

_MAX_IDLE_SCROLLS = 200


@dataclass(frozen=True)
class View:
    """The page at one moment."""

    document: Document
    rows: list[Row]
    keys: list[str]
    fresh: list[Row]
    """The rows that the view before it did not have."""


def view_of(document: Document, plan: ListPlan, keys_before: list[str]) -> View:
    rows = extract(document, plan)
    keys = Identity(plan.fields).keys(rows)
    known = Counter(keys_before)
    fresh = []
    for row, key in zip(rows, keys, strict=True):
        known[key] -= 1
        if known[key] < 0:
            fresh.append(row)
    return View(document, rows, keys, fresh)


def adds_to(before: View, after: View) -> bool:
    return len(after.rows) - len(after.fresh) > len(before.rows) / 2


class Tab:
    def __init__(self, pages: Pages, plan: ListPlan) -> None:
        self._pages = pages
        self._browser = pages.browser
        self._plan = plan
        self.view: View

    def open(self, url: str) -> View:
        self._browser.open(url)
        self._browser.settle(THOROUGH)
        view = self.adopt(self._pages.snapshot())
        if not view.rows and self._browser.failure:
            raise self._browser.failure
        return view

    def adopt(self, document: Document) -> View:
        """Start from a snapshot of the page that the browser is on."""
        self.view = view_of(document, self._plan, [])
        return self.view

    def click_next(self, selector: str | None, *, trust_selector: bool) -> View | None:
        """Click the control for more. None if there is none, or if it brings nothing."""
        document = self.view.document
        named = document.select(selector) if selector else []
        clicked = self._click(named)
        if not clicked and not trust_selector:
            pager = pager_of(document, self.view.rows)
            control = pager.scripted or pager.next_link
            clicked = control is not None and self._click([control.element.node])
        return self._outcome(is_end=lambda status: False) if clicked else None

    def scroll_on(self) -> View | None:
        """Scroll until more rows come. None if the bottom is reached without any."""
        for step in range(_MAX_IDLE_SCROLLS):
            heads = [row.parts[0] for row in self.view.rows[-200:] if row.parts]
            moved = self._browser.scroll(targets_of(self.view.document, heads), paced=step == 0)
            # Feeds commonly end by answering 404 to the request for more.
            view = self._outcome(is_end=lambda status: status in (404, 410), patient=not moved)
            if view or not moved:
                return view
        return None

    def _click(self, nodes: list[LexborNode]) -> bool:
        # A selector may name the wrapper of the thing to click.
        inner = [node.css_first("a, button, input") or node for node in nodes]
        return bool(nodes) and self._browser.click(targets_of(self.view.document, inner))

    def _outcome(
        self, is_end: Callable[[int | None], bool], *, patient: bool = True
    ) -> View | None:
        view = view_of(self._pages.snapshot(), self._plan, self.view.keys)
        if not view.fresh and (patient or self._browser.is_busy):
            self._browser.settle(THOROUGH)
            view = view_of(self._pages.snapshot(), self._plan, self.view.keys)
        failure = self._browser.failure
        # A lone new row beside a failure is the page's error message.
        if failure and len(view.fresh) <= 1 and not is_end(failure.status):
            raise failure
        if view.rows:
            self.view = view
        return view if view.fresh else None
