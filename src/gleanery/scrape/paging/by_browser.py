"""Pages through a listing by clicking or scrolling in the browser, always from page one."""

from collections.abc import Iterator

from gleanery.extract.listing.analysis import find_remaining_totals
from gleanery.fetch.errors import BadPageError
from gleanery.html.page_status import Judgement
from gleanery.scrape.ending import NO_RESULTS, StopReason, is_stuck, require_true_end
from gleanery.scrape.page_status import ListingJudge, are_suggestions
from gleanery.scrape.pages import Pages
from gleanery.scrape.paging.crowded_days import DayOpener
from gleanery.scrape.paging.divisions import Divider
from gleanery.scrape.paging.listing_tab import Tab, shown_rows
from gleanery.scrape.paging.walk import ListingPage, ListSnapshot, Walk, WalkPosition
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.structure import Structure

_STATUSES_PAST_END = ("blank", "error", "not_found")
"""What a site may answer when it is asked for the page after its last."""
_SHORT_OF_TOTAL = Judgement("error", "it has fewer items than it states")


class ShortfallError(BadPageError):
    """The walk ended below the listing's stated total. If no retry does better, `stop` stands."""

    def __init__(self, url: str, stop: StopReason) -> None:
        super().__init__(url, _SHORT_OF_TOTAL)
        self.stop = stop


class BrowserWalk:
    """Raises `BadPageError` at an apparent end that something speaks against."""

    def __init__(
        self, pages: Pages, request: ScrapeRequest, structure: Structure, position: WalkPosition
    ) -> None:
        self._tab = Tab(pages, structure.plan)
        self._day_opener = DayOpener(pages, self._tab, request)
        self._request = request
        self._position = position
        self._strategy = structure.strategy
        self._navigation = structure.navigation
        self._trust_selector = request.overrides.next_selector is not None
        self._made_request = False
        self._stop = StopReason("no_new_items")
        self._divider: Divider | None = None
        self._given: set[str] = set()
        """The keys of the rows that have been yielded, in any division."""
        self._start_division()

    def walk(self) -> Walk:
        first = self._tab.open(self._request.url)
        if not first.rows:
            ListingJudge(is_rendered=True).require_listing(first.document, [], first.document.url)
            return StopReason("empty_page", NO_RESULTS)
        if self._request.extraction.urls and are_suggestions(first.document, first.rows):
            return StopReason("no_results", NO_RESULTS)
        self._divider = self._find_divider()
        yield from self._walk_division(first)
        stated, found = self._stated_rows or 0, self._rows
        if self._divider:
            divisions = self._divider.walk()
            try:
                while True:
                    yield from self._walk_later_division(next(divisions), stated)
            except StopIteration as end:
                self._stop = end.value or self._stop
            # The first division may state its own total, or that of them all.
            if found < stated < len(self._given):
                raise BadPageError(self._request.url, _SHORT_OF_TOTAL)
            found = len(self._given)
        if found < stated and self._stop.reason not in ("page_limit", "date_range"):
            raise ShortfallError(self._request.url, self._stop)
        return self._stop

    def _find_divider(self) -> Divider | None:
        """The user's own control is the only one that is clicked."""
        tab, selector = self._tab, self._navigation.next_selector
        if self._trust_selector and selector:
            if not any(map(tab.turns_calendar, tab.view.document.select(selector))):
                return None
        divider = Divider(tab, self._request.extraction)
        return divider if divider.kind else None

    def _start_division(self) -> None:
        self._contents: set[str] = set()
        self._repeats: list[str] = []
        """The contents of the pages since the last one with new items."""
        self._keys: set[str] = set()
        self._rows = 0
        self._stated_rows: int | None = None
        self._last_known_page = 0
        """The highest page that the latest row of numbers showed."""

    def _walk_later_division(self, first: ListSnapshot, first_total: int) -> Iterator[ListingPage]:
        self._start_division()
        yield from self._walk_division(first)
        if self._stated_rows and self._rows < self._stated_rows != first_total:
            raise BadPageError(self._request.url, _SHORT_OF_TOTAL)

    def _walk_division(self, first: ListSnapshot) -> Iterator[ListingPage]:
        """The pages of one tab or month, or of the whole listing if nothing divides it."""
        self._position.sizes = []
        if self._request.extraction.check_total:
            self._stated_rows = find_remaining_totals(first.document, shown_rows(first)).items
        view: ListSnapshot | None = self._day_opener.complete(self._scroll_to_end(first))
        while view is not None:
            rows = view.rows if self._strategy == "spa" else view.fresh
            self._record_visit(view, len(rows))
            if self._divider:
                self._divider.note_shown(shown_rows(view))
                pairs = zip(view.rows, view.keys, strict=True)
                rows = [row for row, key in pairs if key not in self._given]
                self._given.update(view.keys)
            if rows:
                yield ListingPage(view.document, rows)
            view = self._next_new_view()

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
        if self._divider and self._divider.kind == "tabs" and not self._navigation.scroll_target:
            actions["spa"].append(tab.scroll_on)  # a later tab may be longer than the first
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
        is_short = earlier > len(self._contents) and not self._divider
        if (self._made_request or self._repeats) and is_short:
            require_true_end(url, finding, last_run_had=earlier)
