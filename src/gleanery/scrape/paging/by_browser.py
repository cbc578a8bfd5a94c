"""Pages through a listing by clicking or scrolling in the browser, always from page one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from gleanery.core.errors import FetchError
from gleanery.extract.listing.analysis import find_pager, find_remaining_totals
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.plan import ListPlan
from gleanery.extract.pagination.controls import Control
from gleanery.extract.pagination.pager import PAGE_NUMBER, Pager, find_next_option
from gleanery.fetch.browser.tab import THOROUGH_WAIT, Target
from gleanery.fetch.errors import GONE_STATUSES, BadPageError
from gleanery.html.document import Document
from gleanery.html.page_status import Judgement
from gleanery.scrape.ending import NO_RESULTS, StopReason, is_stuck, require_true_end
from gleanery.scrape.identity import RowIdentity
from gleanery.scrape.page_status import (
    ActionEffects,
    ListingJudge,
    require_good_answers,
    require_whole_page,
)
from gleanery.scrape.pages import Pages
from gleanery.scrape.paging.walk import ListingPage, ListSnapshot, Walk, WalkPosition, read_snapshot
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.structure import Structure

_STATUSES_PAST_END = ("blank", "error", "not_found")
"""What a site may answer when it is asked for the page after its last."""
_MAX_IDLE_SCROLLS = 200
_MAX_ROWS_OF_A_PAGE = 20_000


class ShortfallError(BadPageError):
    """The walk ended below the listing's stated total. If no retry does better, `stop` stands."""

    def __init__(self, url: str, stop: StopReason) -> None:
        super().__init__(url, Judgement("error", "it has fewer items than it states"))
        self.stop = stop


class BrowserWalk:
    """Raises `BadPageError` at an apparent end that something speaks against."""

    def __init__(
        self, pages: Pages, request: ScrapeRequest, structure: Structure, position: WalkPosition
    ) -> None:
        self._tab = Tab(pages, structure.plan)
        self._request = request
        self._position = position
        self._strategy = structure.strategy
        self._navigation = structure.navigation
        self._trust_selector = request.overrides.next_selector is not None
        self._contents: set[str] = set()
        self._repeats: list[str] = []
        """The contents of the pages since the last one with new items."""
        self._keys: set[str] = set()
        self._rows = 0
        self._stated_rows: int | None = None
        self._last_known_page = 0
        """The highest page that the latest row of numbers showed."""
        self._made_request = False
        self._stop = StopReason("no_new_items")

    def walk(self) -> Walk:
        first = self._tab.open(self._request.url)
        if not first.rows:
            ListingJudge(is_rendered=True).require_listing(first.document, [], first.document.url)
            return StopReason("empty_page", NO_RESULTS)
        self._position.sizes = []
        if self._request.extraction.check_total:
            self._stated_rows = find_remaining_totals(first.document, first.rows).items
        view: ListSnapshot | None = self._scroll_to_end(first)
        while view is not None:
            rows = view.rows if self._strategy == "spa" else view.fresh
            self._record_visit(view, len(rows))
            yield ListingPage(view.document, rows)
            view = self._next_new_view()
        if self._stated_rows and self._rows < self._stated_rows:
            raise ShortfallError(self._request.url, self._stop)
        return self._stop

    def _scroll_to_end(self, view: ListSnapshot) -> ListSnapshot:
        """The whole page, where each page of a pager also grows as it is scrolled."""
        is_scrolled = self._strategy == "spa" and self._navigation.scroll_target
        return self._tab.load_rest() if is_scrolled else view

    def _record_visit(self, view: ListSnapshot, size: int) -> None:
        self._contents.add(view.content)
        self._rows += sum(key not in self._keys for key in view.keys)
        self._keys.update(view.keys)
        self._repeats = []
        self._position.add_size(size)

    def _next_new_view(self) -> ListSnapshot | None:
        """Passes over pages that repeat earlier ones, as when new items push the list along."""
        while True:
            try:
                view = self._act()
            except BadPageError as error:
                if error.judgement.status in _STATUSES_PAST_END and self._is_at_end():
                    return None
                raise
            if view is None:
                self._require_end("it brings no new items")
                return None
            view = self._scroll_to_end(view)
            if view.content not in self._contents:
                return view
            self._stop = StopReason("duplicate_items")
            leads_nowhere = is_stuck(view.content, self._repeats, len(self._contents))
            if self._strategy != "spa" or leads_nowhere or self._is_at_end():
                self._require_end("it repeats an earlier page")
                return None
            self._repeats.append(view.content)

    def _act(self) -> ListSnapshot | None:
        """Feeds mix the two actions: a few scrolls and then a button, or the other way round."""
        tab, self._made_request = self._tab, False
        actions = {"spa": [self._turn_page], "load_more_button": [self._click, tab.scroll_on]}
        for action in actions.get(self._strategy, [tab.scroll_on, self._click]):
            if view := action():
                return view
            self._made_request |= tab.attempt.had_effect
        return None

    def _click(self) -> ListSnapshot | None:
        selector = self._navigation.next_selector
        return self._tab.click_next(selector, trust_selector=self._trust_selector)

    def _turn_page(self) -> ListSnapshot | None:
        tab = self._tab
        if not self._trust_selector:
            self._last_known_page = tab.pager.last_known_page or self._last_known_page
        if self._click() or tab.attempt.is_repeat:
            return tab.view
        if tab.attempt.made_request and not tab.attempt.is_empty and not self._is_at_end():
            # The page may count the click though it drew nothing, so only a new walk loses none.
            if self._click():
                reason = "it did not load, though the page after it does"
                raise BadPageError(tab.view.document.url, Judgement("error", reason))
            tab.attempt.made_request = True
        return None

    def _is_at_end(self) -> bool:
        """Whether the pages so far show by themselves that there are no more."""
        if self._stated_rows:
            return self._rows >= self._stated_rows
        return self._position.last_page_was_short and self._last_known_page <= self._tab.page

    def _require_end(self, finding: str) -> None:
        if self._is_at_end():
            return
        url, earlier = self._tab.view.document.url, self._position.earlier_pages
        if self._last_known_page > self._tab.page and not self._tab.view.has_hidden_rows:
            require_true_end(url, finding, pager_shows=self._last_known_page)
        if (self._made_request or self._repeats) and earlier > len(self._contents):
            require_true_end(url, finding, last_run_had=earlier)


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
        self.view = read_snapshot(document, self._plan)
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
        elif view is None and number and self.attempt.had_effect and not before.has_hidden_rows:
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
