"""A listing in the browser: does one paging action, and says which rows it brought."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from selectolax.lexbor import LexborNode

from gleanery.core.errors import FetchError
from gleanery.extract.listing.analysis import find_pager
from gleanery.extract.listing.extraction import Row, extract
from gleanery.extract.listing.plan import ListPlan
from gleanery.extract.listing.sections import OpenSections
from gleanery.extract.pagination.controls import Control
from gleanery.extract.pagination.pager import PAGE_NUMBER, Pager, find_next_option
from gleanery.fetch.browser.tab import THOROUGH_WAIT, Target
from gleanery.fetch.errors import GONE_STATUSES, BadPageError
from gleanery.html.document import Document
from gleanery.html.page_status import Judgement
from gleanery.scrape.identity import RowIdentity, digest
from gleanery.scrape.page_status import (
    ActionEffects,
    ListingJudge,
    require_good_answers,
    require_whole_page,
)
from gleanery.scrape.pages import Pages

_MAX_IDLE_SCROLLS = 200
_MAX_ROWS_OF_A_PAGE = 20_000


@dataclass(frozen=True)
class ListSnapshot:
    """A scripted listing at one moment."""

    document: Document
    rows: list[Row]
    keys: list[str]
    fresh: list[Row]
    """The rows that the snapshot before it did not have."""

    @cached_property
    def content(self) -> str:
        """Equal for two snapshots with the same items."""
        return digest(sorted(self.keys))

    def adds_to(self, before: "ListSnapshot") -> bool:
        """Whether most of the earlier rows are still there, and so were not replaced."""
        return len(self.rows) - len(self.fresh) > len(before.rows) / 2


@dataclass
class ActionAttempt:
    """What came of the last click or scroll."""

    made_request: bool = False
    """Whether the site was asked for anything."""
    is_empty: bool = False
    """Whether it left the list without rows."""
    is_repeat: bool = False
    """Whether it led to another page, with no row that the one before lacked."""


def read_snapshot(
    document: Document, plan: ListPlan, keys_before: list[str], rows_before: Sequence[Row] = ()
) -> ListSnapshot:
    """With `rows_before`, a row keeps a heading that has scrolled out of the page."""
    rows = extract(document, plan)
    sections = OpenSections({})
    sections.end_page([row.cells for row in rows_before], plan.fields)
    sections.carry_into([row.cells for row in rows], plan.fields)
    keys = RowIdentity(plan.fields).keys(rows)
    known = Counter(keys_before)
    fresh = []
    for row, key in zip(rows, keys, strict=True):
        known[key] -= 1
        if known[key] < 0:
            fresh.append(row)
    return ListSnapshot(document, rows, keys, fresh)


class Tab:
    def __init__(self, pages: Pages, plan: ListPlan) -> None:
        self._pages = pages
        self._browser = pages.browser
        self._plan = plan
        self._pager: tuple[Document, Pager] | None = None
        self._effects = ActionEffects()
        self.view: ListSnapshot
        self.page = 1
        self.attempt = ActionAttempt()

    def open(self, url: str) -> ListSnapshot:
        view = self.adopt(self._pages.render(url))
        if not view.rows and self._browser.failure:
            raise self._browser.failure
        return view

    def adopt(self, document: Document) -> ListSnapshot:
        """Start from a snapshot of the page that the browser is on."""
        self.view = read_snapshot(document, self._plan, [])
        self._judge = ListingJudge(is_rendered=True)
        self.page = 1
        return self.view

    @property
    def pager(self) -> Pager:
        if self._pager is None or self._pager[0] is not self.view.document:
            document = self.view.document
            self._pager = (document, find_pager(document, extract(document, self._plan), self.page))
        return self._pager[1]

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
        elif view is None and number is not None and self._has_number_failed(before):
            reason = f"the pager shows page {self.page + 1}, but clicking it brings no new items"
            raise BadPageError(before.document.url, Judgement("error", reason))
        return view

    def scroll_on(self) -> ListSnapshot | None:
        """Scroll until more rows come. None if the bottom is reached without any."""
        self.attempt = ActionAttempt()
        for step in range(_MAX_IDLE_SCROLLS):
            heads = [row.parts[0] for row in self.view.rows[-200:] if row.parts]
            moved = self._browser.scroll(_locate_nodes(self.view.document, heads), paced=step == 0)
            # Feeds commonly end by answering 404 to the request for more.
            view = self._read_result(end_statuses=GONE_STATUSES, patient=not moved)
            if view or not moved:
                return view
        return None

    def load_rest(self) -> ListSnapshot:
        """Scroll, and click "load more", until the page is whole. The view has all its rows."""
        rows = list(self.view.rows)
        while rows and (view := self.scroll_on() or self.click_more()):
            rows += view.fresh
            if len(rows) > _MAX_ROWS_OF_A_PAGE:
                raise FetchError(view.document.url, "scrolling brings items without end")
        if len(rows) == len(self.view.rows):  # else the page dropped some as it scrolled
            rows = self.view.rows
        return ListSnapshot(
            self.view.document, rows, RowIdentity(self._plan.fields).keys(rows), rows
        )

    def click_more(self) -> ListSnapshot | None:
        """Click "load more", but no pager."""
        control = self.pager.scripted
        if control is None or not control.loads_more or not self._click([control.element.node]):
            return None
        return self._read_result()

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
            yield document.select(selector)
        if not trust_selector:
            if control := self.pager.scripted or self.pager.next_link:
                yield [control.element.node]
            if option := find_next_option(document):
                yield [option]

    def _click(self, nodes: list[LexborNode]) -> bool:
        # A selector may name the wrapper of the thing to click.
        inner = [node.css_first("a, button, input") or node for node in nodes]
        return bool(nodes) and self._browser.click(_locate_nodes(self.view.document, inner))

    def _read_result(
        self, *, end_statuses: Sequence[int] = (), patient: bool = True
    ) -> ListSnapshot | None:
        """The page after an action, if it has new rows. Raises `FetchError` if that failed."""
        before = self.view
        view = read_snapshot(self._pages.snapshot(), self._plan, before.keys, before.rows)
        if not view.fresh and (patient or self._browser.is_busy):
            self._browser.wait_until_idle(THOROUGH_WAIT)
            view = read_snapshot(self._pages.snapshot(), self._plan, before.keys, before.rows)
        failure = self._browser.failure
        # A lone new row beside a failure is the page's error message.
        if failure and len(view.fresh) <= 1 and failure.status not in end_statuses:
            raise failure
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

    def _was_rebuilt(self, before: ListSnapshot) -> bool:
        """Whether the click led to another page, though one with the same items."""
        if (number := self.pager.current_number) is not None and number != self.page:
            return True
        length = sum(len(part.text(strip=True)) for row in before.rows for part in row.parts)
        return self._effects.navigated or self._effects.removed >= 0.9 * length

    def _has_number_failed(self, before: ListSnapshot) -> bool:
        """Whether a page's number failed. Numbers that only uncover hidden rows have not."""
        parts = before.document.tree.elements_of([p for row in before.rows for p in row.parts])
        has_hidden_rows = any(part.hidden for part in parts)
        return not has_hidden_rows and (self._effects.made_request or self.attempt.is_empty)


def _locate_nodes(document: Document, nodes: Sequence[LexborNode]) -> list[Target]:
    """The snapshot's elements, in the form by which the browser finds them again."""
    places: dict[int, Target] = {}
    wanted = {node.mem_id for node in nodes}
    tags = {node.tag or "" for node in nodes}
    counts: Counter[str] = Counter()
    for node in document.parser.css("*") if nodes else ():
        if (tag := node.tag or "") in tags:
            if node.mem_id in wanted:
                places[node.mem_id] = (tag, counts[tag])
            counts[tag] += 1
    return [places[node.mem_id] for node in nodes]
