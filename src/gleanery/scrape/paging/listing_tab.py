"""A listing in the browser's tab: does one paging action at a time, and reads what came of it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from gleanery.core.errors import FetchError
from gleanery.extract.listing.analysis import find_pager
from gleanery.extract.listing.extraction import Row, elements_of_rows, heads_of_rows
from gleanery.extract.listing.plan import ListPlan
from gleanery.extract.pagination.calendars import Calendar, find_calendar
from gleanery.extract.pagination.controls import Control
from gleanery.extract.pagination.pager import PAGE_NUMBER, Pager, find_next_option
from gleanery.fetch.browser.tab import THOROUGH_WAIT, Target
from gleanery.fetch.errors import GONE_STATUSES, BadPageError
from gleanery.fetch.loader import require_ok
from gleanery.html.aria import tab_panel_around
from gleanery.html.document import Document
from gleanery.html.page_status import Expected, Judgement
from gleanery.scrape.frames import require_frames
from gleanery.scrape.identity import RowIdentity
from gleanery.scrape.page_status import (
    ActionEffects,
    ListingJudge,
    find_alert,
    require_good_answers,
    require_whole_page,
)
from gleanery.scrape.pages import Pages
from gleanery.scrape.paging.targets import locate_nodes
from gleanery.scrape.paging.walk import ListSnapshot, read_snapshot

HORIZON_MONTHS = 12
"""How far a calendar is read beyond its first month, unless the user sets a limit."""
MAX_CALENDAR_TURNS = 1000
_MAX_IDLE_SCROLLS = 200
_MAX_ROWS_OF_A_PAGE = 20_000


class ScriptFailedError(BadPageError):
    """The page put up a message of failure in answer to an action."""


@dataclass
class ActionAttempt:
    """What came of the last click or scroll."""

    made_request: bool = False
    """Whether the site was asked for anything."""
    is_empty: bool = False
    """Whether it left the list without rows."""
    is_repeat: bool = False
    """Whether it led to another page, with no row that the one before lacked."""

    @property
    def had_effect(self) -> bool:
        return self.made_request or self.is_empty


class Tab:
    """A listing in the browser: does one paging action, and says which rows it brought."""

    def __init__(self, pages: Pages, plan: ListPlan) -> None:
        self._pages = pages
        self._browser = pages.browser
        self._browser.reads_frames = True
        self.plan = plan
        self._pager: tuple[Document, Pager] | None = None
        self._calendar: tuple[Document, Calendar | None] | None = None
        self._effects = ActionEffects()
        self.view: ListSnapshot
        self.page = 1
        self.attempt = ActionAttempt()

    def open(self, url: str) -> ListSnapshot:
        """A calendar is moved on to its first month that has items, if one is near."""
        view = self.adopt(self._pages.render(url))
        if not view.rows and self._browser.failure:
            raise self._browser.failure
        for _ in range(HORIZON_MONTHS):
            if self.view.rows or not self.turn_calendar():
                break
        if self.view.rows:
            return self.view
        require_frames(view.document)
        return view

    def adopt(self, document: Document) -> ListSnapshot:
        """Start from a snapshot of the page that the browser is on."""
        self.view = read_snapshot(document, self.plan)
        self._judge = ListingJudge(is_rendered=True)
        self.page = 1
        return self.view

    @property
    def pager(self) -> Pager:
        if self._pager is None or self._pager[0] is not self.view.document:
            document = self.view.document
            self._pager = (document, find_pager(document, shown_rows(self.view), self.page))
        return self._pager[1]

    @property
    def calendar(self) -> Calendar | None:
        document = self.view.document
        if self._calendar is None or self._calendar[0] is not document:
            items = elements_of_rows(document, shown_rows(self.view))
            self._calendar = (document, find_calendar(document, items))
        return self._calendar[1]

    def turn_calendar(self) -> bool:
        """Go to the next month, which may be empty. False if the calendar goes no further."""
        before, calendar = self.view, self.calendar
        if calendar is None or calendar.forward.disabled:
            return False
        if not self.switch(calendar.forward.element.node):
            return False
        if before.rows and self.view.content == before.content:
            return False  # it is stuck, or is only a date picker beside the list
        has_moved = self.calendar is None or self.calendar.caption != calendar.caption
        return has_moved or bool(self.view.rows or before.rows)

    def press_escape(self) -> None:
        """Close a popup."""
        self._browser.perform(lambda page: page.keyboard.press("Escape"), paced=False)
        self.view = read_snapshot(self._pages.snapshot(), self.plan)

    def switch(self, control: LexborNode) -> bool:
        """Click a tab or a month's arrow, which need bring no items. False if it is off."""
        before, self.attempt = self.view, ActionAttempt()
        if not self._click([control]):
            return False
        view = read_snapshot(self._pages.snapshot(), self.plan, before.keys)
        if not view.fresh or self._browser.is_busy:
            self._browser.wait_until_idle(THOROUGH_WAIT)
            view = read_snapshot(self._pages.snapshot(), self.plan, before.keys)
        if self._browser.failure and len(view.fresh) <= 1:
            raise self._browser.failure
        self._require_no_alert(before, view)
        if not view.fresh:
            effects = ActionEffects(**self._browser.effects())
            require_good_answers(effects, before.document, view.document)
            if effects.navigated:
                require_ok(view.document, Expected(view.document.url, is_rendered=True))
        self.view, self.page = view, 1
        return True

    def click_next(self, selector: str | None, *, trust_selector: bool) -> ListSnapshot | None:
        """Click the control for more. None if there is none, or if it brings nothing new."""
        before, self.attempt = self.view, ActionAttempt()
        self.page = self.pager.current_number or self.page
        number = None if trust_selector else self._next_number()
        if not any(map(self._click, self._candidate_controls(selector, number, trust_selector))):
            return None
        view = self._read_result()
        is_new_page = self.view is not before and (view is None or not view.adds_to(before))
        if view is None and number is not None and not PAGE_NUMBER.fullmatch(number.text):
            following = self.pager.next_number  # the dots may only have shown the next numbers
            if following and following.text == str(self.page + 1):
                return self.click_next(selector, trust_selector=trust_selector)
        if view is None and is_new_page:
            self.attempt.is_repeat = self._was_rebuilt(before)
        if is_new_page and (view or self.attempt.is_repeat):
            self.page, self._pager = self.page + 1, None
        elif view is None and number and self.attempt.had_effect and not before.has_hidden_rows:
            reason = f"the pager shows page {self.page + 1}, but clicking it brings no new items"
            raise BadPageError(before.document.url, Judgement("error", reason))
        return view

    def scroll_on(self) -> ListSnapshot | None:
        """Scroll until more rows come. None if the bottom is reached without any."""
        self.attempt = ActionAttempt()
        for step in range(_MAX_IDLE_SCROLLS):
            moved = self._browser.scroll(self._locate_rows(), paced=step == 0)
            # Feeds commonly end by answering 404 to the request for more.
            view = self._read_result(end_statuses=GONE_STATUSES, patient=not moved)
            if view or not moved:
                return view
        return None

    def load_rest(self) -> ListSnapshot:
        """Scroll, and click "load more", until the page is whole. The view has all its rows."""
        top = self.rewind()
        rows, taken = list(top.rows), Counter(top.keys)
        while rows and (view := self.scroll_on() or self.click_more()):
            rows += _take_new_rows(view, taken)
            if len(rows) > _MAX_ROWS_OF_A_PAGE:
                raise FetchError(view.document.url, "scrolling brings items without end")
        # A page that drops rows as it scrolls is in no one snapshot. Its top states the totals.
        is_whole = len(rows) == len(self.view.rows)
        document, rows = (self.view.document, self.view.rows) if is_whole else (top.document, rows)
        return ListSnapshot(document, rows, RowIdentity(self.plan.fields).keys(rows), rows)

    def rewind(self) -> ListSnapshot:
        """Go to the top of a list that is still scrolled, and so may be drawn only in part."""
        if self.view.rows and self._browser.rewind(self._locate_rows()):
            self.view = read_snapshot(self._pages.snapshot(), self.plan)
        return self.view

    def click_more(self) -> ListSnapshot | None:
        """Click "load more", but no pager."""
        control = self.pager.scripted
        if control is None or not control.loads_more or not self._click([control.element.node]):
            return None
        return self._read_result()

    def _locate_rows(self) -> list[Target]:
        heads = [row.parts[0] for row in shown_rows(self.view)[-200:] if row.parts]
        return locate_nodes(self.view.document, heads)

    def _next_number(self) -> Control | None:
        """A number is surer than "next", which in some pagers leads to the next block."""
        worded = self.pager.scripted
        return None if worded and worded.loads_more else self.pager.next_number

    def _candidate_controls(
        self, selector: str | None, number: Control | None, trust_selector: bool
    ) -> Iterator[list[LexborNode]]:
        """What to try clicking, the surest first."""
        document = self.view.document
        if number is not None:
            yield [number.element.node]
        if selector:
            yield [node for node in document.select(selector) if not self.turns_calendar(node)]
        if not trust_selector:
            control = self.pager.scripted or self.pager.next_link
            if control and not self.turns_calendar(control.element.node):
                yield [control.element.node]
            if option := find_next_option(document):
                yield [option]

    def turns_calendar(self, node: LexborNode) -> bool:
        """Whether the node is the calendar's arrow, which unlike a pager may bring nothing."""
        if self.calendar is None:
            return False
        arrow, elements = self.calendar.forward.element, self.view.document.tree.elements_of([node])
        return any(arrow.contains(element) or element.contains(arrow) for element in elements)

    def _click(self, nodes: list[LexborNode]) -> bool:
        # A selector may name the wrapper of the thing to click.
        inner = [node.css_first("a, button, input") or node for node in nodes]
        return bool(nodes) and self._browser.click(locate_nodes(self.view.document, inner))

    def _read_result(
        self, *, end_statuses: Sequence[int] = (), patient: bool = True
    ) -> ListSnapshot | None:
        """The page after an action, if it has new rows. Raises `FetchError` if that failed."""
        before = self.view
        view = read_snapshot(self._pages.snapshot(), self.plan, before.keys, before.rows)
        if not view.fresh and (patient or self._browser.is_busy):
            self._browser.wait_until_idle(THOROUGH_WAIT)
            view = read_snapshot(self._pages.snapshot(), self.plan, before.keys, before.rows)
        failure = self._browser.failure
        # A lone new row beside a failure is the page's error message.
        if failure and len(view.fresh) <= 1 and failure.status not in end_statuses:
            raise failure
        self._require_no_alert(before, view)
        self._effects = effects = ActionEffects(**self._browser.effects())
        self.attempt.made_request |= effects.made_request
        if not view.rows:
            self.attempt.is_empty = True
            self._judge.add_good_page(before.document)
        if not view.rows or effects.navigated:
            self._judge.require_listing(view.document, view.rows, view.document.url)
        if view.rows and effects.navigated:
            require_whole_page(before.document, before.rows, view.document, view.rows)
        if not view.fresh:
            require_good_answers(effects, before.document, view.document)
        if view.rows:
            self.view = view
        return view if view.fresh else None

    def _require_no_alert(self, before: ListSnapshot, view: ListSnapshot) -> None:
        """A script that fails by itself asks the site for nothing, and only its message tells."""
        if len(view.fresh) <= 1 and (alert := find_alert(before.document, view.document)):
            self._browser.delay_data()
            raise ScriptFailedError(view.document.url, Judgement("error", f"it says {alert!r}"))

    def _was_rebuilt(self, before: ListSnapshot) -> bool:
        """Whether the click led to another page, though one with the same items."""
        if (number := self.pager.current_number) is not None and number != self.page:
            return True
        length = sum(len(part.text(strip=True)) for row in before.rows for part in row.parts)
        return self._effects.navigated or self._effects.removed >= 0.9 * length


def shown_rows(view: ListSnapshot) -> list[Row]:
    """Without those in the panels of other tabs."""
    if not view.document.select("[hidden]:is([role=tabpanel], [class*=tab i])"):
        return view.rows
    heads = heads_of_rows(view.document, view.rows)
    closed = {e.node.mem_id for e in heads if (panel := tab_panel_around(e)) and panel.hidden}
    return [row for row in view.rows if not (row.parts and row.parts[0].mem_id in closed)]


def _take_new_rows(view: ListSnapshot, taken: Counter[str]) -> list[Row]:
    """A virtual list may draw a row again. Only equal rows that show together are several."""
    shown: Counter[str] = Counter()
    new = []
    for row, key in zip(view.rows, view.keys, strict=True):
        shown[key] += 1
        if shown[key] > taken[key]:
            taken[key] += 1
            new.append(row)
    return new
