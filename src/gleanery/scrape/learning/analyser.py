"""Learns a listing's items and paging, with the cheapest engine that gets all of it."""

import re
from collections.abc import Callable
from dataclasses import replace

from gleanery.core.errors import FetchError, MissingPartError, NoListError, UsageError
from gleanery.core.notices import Notice, restate
from gleanery.core.text import counted
from gleanery.core.urls import is_web, without_fragment
from gleanery.extract.listing.analysis import ListingAnalysis, analyse_page
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.later_pages import reconcile_plans
from gleanery.extract.listing.plan import ListPlan
from gleanery.extract.pagination.controls import Control, find_control_selector
from gleanery.extract.pagination.page_urls import find_page_step, parse_page_number
from gleanery.extract.pagination.pager import find_next_option
from gleanery.fetch.errors import ActionsRefusedError, BadPageError
from gleanery.fetch.loader import require_ok
from gleanery.html.document import Document
from gleanery.html.frames import FRAME_URL
from gleanery.html.page_status import Expected
from gleanery.scrape.frames import fetch_frames, find_frame_errors, has_tall_frame
from gleanery.scrape.learning.articles import is_part_of_article
from gleanery.scrape.learning.findings import Findings
from gleanery.scrape.learning.no_list import explain_article, explain_no_list, is_incidental
from gleanery.scrape.learning.scrolling import NO_SCRIPTS, try_scrolling_each_page
from gleanery.scrape.learning.signs import (
    calendar_of,
    has_crowded_days,
    has_events,
    is_in_frame,
    links_to_months,
    may_have_list_in_frame,
    note_what_is_unread,
)
from gleanery.scrape.learning.style_sheets import find_hidden_by_style_sheets
from gleanery.scrape.page_status import are_suggestions, item_texts, require_first_page
from gleanery.scrape.pages import Pages
from gleanery.scrape.paging.by_firecrawl import NO_ACTIONS, ActionBatch, ActionPlan, run_batch
from gleanery.scrape.paging.by_link import find_link, load_listing_page
from gleanery.scrape.paging.divisions import Divider
from gleanery.scrape.paging.listing_tab import HORIZON_MONTHS, ScriptFailedError, Tab
from gleanery.scrape.paging.walk import ListSnapshot
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.structure import (
    Overrides,
    Strategy,
)

_NO_LIMITS = {"page_count": None, "date_range": None}
_MAX_ROWS_OF_A_NOTICE = 6
"""A notice may offer a few links, which look like a list."""
_SCROLL_HINT = re.compile(
    r"infinite[-_ ]?scroll|endless[-_ ]?scroll|hx-trigger=.?revealed|virtual-?(?:list|scroll)", re.I
)


def analyse_listing(
    pages: Pages, request: ScrapeRequest, overrides: Overrides | None = None
) -> Findings:
    """Raises `NoListError` if page one has no list. `overrides` replace the request's."""
    return ListingAnalyser(pages, request, overrides or request.overrides).run()


class ListingAnalyser:
    """Each `_try_*` method tries one way of paging, and confirms it on the second page.

    `plain` is what the HTML as sent shows: None if that has no list.
    """

    def __init__(self, pages: Pages, request: ScrapeRequest, overrides: Overrides) -> None:
        self._pages = pages
        self._url = request.url
        self._extraction = request.extraction
        self._overrides = overrides
        self._hidden_selector: str | None = None
        self._frame_errors: list[str] = []
        self._frames_need_browser = False
        self._article: ListingAnalysis | None = None

    def run(self) -> Findings:
        engine = self._overrides.engine
        if not is_web(self._url):
            return self._analyse_file()
        if engine == "firecrawl":
            return note_what_is_unread(self._analyse_through_firecrawl(), [])
        found = self._analyse_in_browser(None) if engine == "browser" else self._analyse_by_http()
        found = try_scrolling_each_page(self._pages, self._url, found, engine)
        return note_what_is_unread(found, self._frame_errors)

    def _analyse_file(self) -> Findings:
        first = self._read(self._pages.get(self._url, keep=True))
        if first.plan is None:
            raise self._no_list_error(first)
        notes = []
        if first.pager.next_url or first.pager.scripted:
            notes.append(
                "The file is one page of a longer listing. Scrape its URL to get the rest."
            )
        if any(str(row.cells.get("link")).startswith("file:") for row in first.rows):
            notes.append(Notice("The file does not say where it is from.", "no_base_url"))
        note = restate(" ".join(notes), *notes) or None
        return Findings(first, first.plan, "http", reasoning="A saved file is one page.", note=note)

    def _analyse_by_http(self) -> Findings:
        first = self._read_first_page(lambda: self._pages.get(self._url, keep=True))
        first = self._read_frames(first)
        if first.plan:
            fetcher, items = self._pages.fetcher, first.plan.item_selector
            self._hidden_selector = find_hidden_by_style_sheets(fetcher, first.document, items)
            first = self._read(first.document) if self._hidden_selector else first
        plain = Findings(first, first.plan, "http") if first.plan else None
        may_render = self._overrides.engine != "http"
        looks_first = may_render and (self._frames_need_browser or links_to_months(first))
        if not may_render:
            self._require_frames(first)
        if plain and not looks_first and self._try_link(plain):
            return plain
        if not (may_render and self._may_have_more(first)):
            return self._do_without_browser(first, plain, NO_SCRIPTS)
        try:
            return self._analyse_in_browser(plain, has_tried_link=not looks_first)
        except MissingPartError as error:
            self._require_frames(first)
            if plain and looks_first and self._try_link(plain):
                return plain
            if plain is None:
                raise NoListError(
                    f"{self._url} has no list in its HTML, and its scripts may add one. {error}"
                ) from error
            return self._do_without_browser(first, plain, str(error))

    def _read_frames(self, host: ListingAnalysis) -> ListingAnalysis:
        """The page with its frames in it, if one has the better list or could not be read."""
        if not may_have_list_in_frame(host):
            return host
        items = [part for row in host.rows for part in row.parts]
        whole = self._read(fetch_frames(self._pages, host.document, items))
        if is_in_frame(whole):
            return whole
        errors = find_frame_errors(whole.document)
        self._frames_need_browser = bool(errors or whole.document.select(f"[{FRAME_URL}] script"))
        return whole if errors else host

    def _analyse_in_browser(self, plain: Findings | None, has_tried_link: bool = True) -> Findings:
        """Still gives `plain` if the browser shows no more than that."""
        browser = self._pages.browser
        try:
            first = self._read_first_page(self._render_first_list, is_rendered=True)
        except BadPageError:
            if plain is None:
                raise
            first = None
        if first:
            self._require_frames(first)
        is_elsewhere = first and (is_in_frame(first) or calendar_of(first))
        if plain and not (has_tried_link or is_elsewhere) and self._try_link(plain):
            return plain
        if first is None or first.plan is None:
            if plain is None:
                assert first is not None
                raise browser.failure or self._no_list_error(first, is_rendered=True)
            return plain
        self._require_next_control(first.document)
        found = Findings(first, first.plan, "browser", screenshot=browser.screenshot())
        if plain and _has_more_than_shown(plain.first, first):
            plain.screenshot = found.screenshot
            plain.reasoning = "The HTML holds every item, and a script only shows them in parts."
            return plain
        if not links_to_months(first) and self._try_link(found):
            return found
        if by_action := self._try_browser_actions(found):
            return by_action
        if found.strategy == "none":
            found.reasoning = "In a browser, neither clicking nor scrolling brought more items."
        if plain and _has_all_that_is_shown(plain.first, first) and not has_crowded_days(first):
            plain.screenshot, plain.reasoning = found.screenshot, found.reasoning
            return plain
        return found

    def _render_first_list(self) -> Document:
        """Page one in the browser. For a calendar, the first month that has a list."""
        tab = Tab(self._pages, ListPlan(":not(*)", ()))
        first = tab.adopt(self._pages.render(self._url)).document
        for _ in range(HORIZON_MONTHS):
            if tab.calendar is None or has_events(self._read(tab.view.document)):
                return tab.view.document
            if not tab.turn_calendar():
                break
        return first if tab.view.document is first else self._pages.render(self._url)

    def _require_frames(self, first: ListingAnalysis) -> None:
        """A few rows beside a tall frame that is missing are the host's news, not the listing."""
        self._frame_errors = find_frame_errors(first.document)
        if self._may_lack_list(first):
            if errors := find_frame_errors(first.document, only_tall=bool(first.rows)):
                raise FetchError(self._url, errors[0])

    def _analyse_through_firecrawl(self) -> Findings:
        pages, url = self._pages.firecrawl, self._url
        first = self._read_first_page(lambda: pages.get(url, keep=True))
        if first.plan is None and pages.refetch_with_wait(url, first.document):
            first = self._read_first_page(lambda: pages.get(url, keep=True))
        if first.plan is None:
            raise self._no_list_error(first, is_rendered=True)
        self._require_next_control(first.document)
        found = Findings(first, first.plan, "firecrawl")
        if self._try_link(found) or not self._may_have_more(first):
            return found
        try:
            return self._try_firecrawl_actions(found)
        except ActionsRefusedError:
            return self._do_without_browser(first, found, NO_ACTIONS)

    def _do_without_browser(
        self, first: ListingAnalysis, plain: Findings | None, why: str
    ) -> Findings:
        """The findings as they are, with a note if scripts may load more. `why` none can run."""
        if plain is None:
            raise self._no_list_error(first)
        document = first.document
        self._require_next_control(document)
        if self._may_have_more(first):
            has_control = self._overrides.next_selector or first.pager.scripted
            is_calendar = calendar_of(first) or has_crowded_days(first)
            is_hinted = _SCROLL_HINT.search(document.html) or is_calendar
            has_more = has_control or find_next_option(document) or is_hinted
            certainty = "are loaded" if has_more else "may be loaded"
            plain.needs_browser, plain.confidence = bool(has_more), "low"
            plain.note = restate(f"More items {certainty} by the page's scripts. {why}", why)
        return plain

    def _may_have_more(self, first: ListingAnalysis) -> bool:
        """Whether a browser could find more than HTTP has: by a script, or by sending a form."""
        document = first.document
        is_framed = self._frames_need_browser
        if (
            document.has_scripts
            or find_next_option(document)
            or is_framed
            or links_to_months(first)
            or has_crowded_days(first)
        ):
            return True
        has_control = self._overrides.next_selector or first.pager.scripted
        return bool(
            has_control and document.select("form :is(button, [type=submit], [type=image])")
        )

    def _read(self, document: Document) -> ListingAnalysis:
        context = self._extraction.context_for(document)
        return analyse_page(document, context, self._overrides.item_selector, self._hidden_selector)

    def _read_first_page(
        self, load: Callable[[], Document], *, is_rendered: bool = False
    ) -> ListingAnalysis:
        """A notice in place of page one must not be learned as the listing."""

        def attempt() -> ListingAnalysis:
            first = self._read(load())
            is_chosen = self._overrides.item_selector or self._pages.has_form(self._url)
            self._article = first if not is_chosen and is_part_of_article(first) else None
            if self._article or (
                not is_chosen and is_incidental(first.document, first.rows, self._url)
            ):
                first = replace(first, plan=None, rows=[])
            if not self._overrides.item_selector and are_suggestions(first.document, first.rows):
                first = replace(first, plan=None, rows=[])
            if is_rendered and self._pages.browser.failure and self._may_lack_list(first):
                raise self._pages.browser.failure
            is_sure = self._overrides.item_selector or len(first.rows) > _MAX_ROWS_OF_A_NOTICE
            rows = first.rows if is_sure else []
            require_first_page(first.document, rows, self._url, is_rendered=is_rendered)
            return first

        return self._pages.retry_until_ok(self._url, attempt)

    def _may_lack_list(self, first: ListingAnalysis) -> bool:
        """Whether it has no rows, or only a few of its own beside a frame as tall as a page."""
        is_sure = self._overrides.item_selector or first.pager.next_url or is_in_frame(first)
        are_few = len(first.rows) <= _MAX_ROWS_OF_A_NOTICE and not is_sure
        return not first.rows or (are_few and has_tall_frame(first.document))

    def _no_list_error(self, first: ListingAnalysis, *, is_rendered: bool = False) -> NoListError:
        if self._article:
            return explain_article(self._article, self._url)
        return explain_no_list(
            first.document,
            self._url,
            self._overrides.item_selector,
            is_rendered=is_rendered,
            is_search_result=self._pages.has_form(self._url),
        )

    def _require_next_control(self, document: Document) -> None:
        selector = self._overrides.next_selector
        if selector and not document.select(selector):
            raise UsageError(f"The next selector {selector!r} matches nothing on {self._url}.")

    def _try_link(self, found: Findings) -> bool:
        """Follow the link to the next page, and write into `found` what came of it.

        True if it leads on, or fails in a way that the walk should meet again and report.
        """
        first, chosen = found.first, self._overrides.next_selector
        url = find_link(first.document, chosen) if chosen else first.pager.next_url
        if url is None or not is_web(url):
            return False
        url, control = without_fragment(url), first.pager.next_link
        is_number = not chosen and control is not None and control.number is not None
        found.strategy = "numbered_pages" if is_number else "next_link"
        found.navigation = {"next_selector": self._selector_for(found, control)}
        found.navigation |= _find_numbering(first.document.url, url)
        try:
            second = load_listing_page(self._pages, url, found.engine, found.plan, keep=True)
            items = item_texts(extract(second, found.plan))
            require_ok(second, Expected(url, items=items, is_rendered=found.engine != "http"))
        except FetchError as error:
            found.mark_unconfirmed(error)
            return True
        self._learn_from_second_page(found, second)
        if not found.has_new_rows(second):
            found.confidence, found.reasoning = "low", f"{url} has no new items."
            if found.engine == "browser":
                self._pages.render(self._url)  # the next trial starts from page one
            return False
        found.reasoning = f"The link led to {url}, which has new items."
        if not chosen and (third_url := self._read(second).pager.next_url):
            _keep_what_leads_on(found, second, url, third_url)
        return True

    def _try_browser_actions(self, found: Findings) -> Findings | None:
        """None unless an action brings items, or fails in trying."""
        tab = Tab(self._pages, found.plan)
        tab.adopt(self._pages.snapshot())
        trial = replace(found, confidence="high")
        try:
            try:
                after = self._act_once(tab, trial)
            except ScriptFailedError:  # a page that has broken itself may start well a second time
                tab.open(self._url)
                after = self._act_once(tab, trial)
            if after is None:
                return None
            trial.reasoning = f"In a browser, that brought {counted(len(after.fresh), 'new item')}."
            if after.fresh:
                self._learn_from_second_page(trial, after.document)
        except FetchError as error:
            trial.mark_unconfirmed(error)
        trial.navigation["end_condition"] = "duplicate_items"
        return trial

    def _act_once(self, tab: Tab, trial: Findings) -> ListSnapshot | None:
        """Try a click, scrolling, then another tab or month. `trial` has what was tried last."""
        before, chosen = tab.view, self._overrides.next_selector
        divider = Divider(tab, self._extraction.model_copy(update=_NO_LIMITS))
        trial.is_divided = divider.kind is not None
        control = tab.pager.scripted or tab.pager.next_link
        if control and tab.turns_calendar(control.element.node):
            control = None
        selector = chosen or (find_control_selector(before.document, control) if control else None)
        loads_more = control.loads_more if control else not find_next_option(before.document)
        trial.strategy = "load_more_button" if loads_more else "spa"
        trial.navigation = {"next_selector": selector}
        if after := tab.click_next(selector, trust_selector=bool(chosen)):
            trial.strategy = "load_more_button" if after.adds_to(before) else "spa"
            return after
        if not chosen:
            trial.strategy, trial.navigation = "infinite_scroll", {"scroll_target": "window"}
            if after := tab.scroll_on():
                return after
        elif not any(map(tab.turns_calendar, tab.view.document.select(chosen))):
            return None
        trial.strategy, trial.navigation = "spa", {"next_selector": chosen}
        trial.is_only_divided = True
        for view in divider.walk():
            if view.fresh or _has_unopened_pages(tab):
                return view
        # The months to come may be empty today, and not tomorrow.
        return replace(before, fresh=[]) if divider.has_moved else None

    def _try_firecrawl_actions(self, found: Findings) -> Findings:
        """Have Firecrawl click and scroll. Raises `ActionsRefusedError` if it does neither."""
        pages, is_chosen = self._pages.firecrawl, bool(self._overrides.next_selector)
        control = found.first.pager.scripted or found.first.pager.next_link
        number = control.number - 1 if control and control.number and not is_chosen else None
        plan = ActionPlan(found.plan, self._selector_for(found, control), number)
        try:
            batch = run_batch(pages, self._url, plan, trust_selector=is_chosen)
        except ActionsRefusedError:
            raise
        except FetchError as error:
            batch = ActionBatch(plan, stop=error)
        guess: Strategy = "load_more_button" if control or is_chosen else "infinite_scroll"
        if control and not control.loads_more:
            guess = "spa"
        trial = _read_batch(found, batch, guess)
        if len(batch.views) > 1:
            self._learn_from_second_page(trial, batch.views[1].document)
        pages.reuse_actions_for(self._url, ActionPlan.of(trial.structure).moves)  # for the walk
        return trial

    def _selector_for(self, found: Findings, control: Control | None) -> str | None:
        if self._overrides.next_selector or control is None:
            return self._overrides.next_selector
        return find_control_selector(found.first.document, control)

    def _learn_from_second_page(self, found: Findings, second: Document) -> None:
        found.second = second
        if not self._overrides.item_selector or extract(second, found.plan):
            documents = (found.first.document, second)
            context = self._extraction.context_for(second)
            found.plan = reconcile_plans(found.plan, self._read(second).plan, documents, context)


def _has_unopened_pages(tab: Tab) -> bool:
    """Whether a panel whose rows were in the markup all along has a pager of its own."""
    return bool(tab.pager.scripted or tab.pager.next_number)


def _titles(page: ListingAnalysis) -> set[str]:
    return {str(row.cells.get("title")) for row in page.rows}


def _has_more_than_shown(sent: ListingAnalysis, shown: ListingAnalysis) -> bool:
    """Whether the HTML as sent has the items that the browser shows, and clearly more."""
    return _titles(shown) < _titles(sent) and len(_titles(sent)) > 1.2 * len(_titles(shown))


def _has_all_that_is_shown(sent: ListingAnalysis, shown: ListingAnalysis) -> bool:
    """Whether the HTML as sent has the rows, and nearly all the values, that the browser shows."""
    values_sent, values_shown = (sum(len(row.cells) for row in p.rows) for p in (sent, shown))
    has_rows = len(sent.rows) >= len(shown.rows) and _titles(sent) >= _titles(shown)
    return has_rows and values_sent >= 0.95 * values_shown


def _find_numbering(first_url: str, second_url: str) -> dict[str, object]:
    """The template of the pages' addresses, if the second's number is the first's plus one."""
    step = find_page_step(first_url, second_url)
    if step is None:
        return {}
    old, new = step
    if new.number not in ((1, 2) if old is None else (old + 1,)):
        return {}
    return {
        "href_template": new.template,
        "page_param": new.parameter,
        "start_page": new.number - 1,
    }


def _keep_what_leads_on(found: Findings, second: Document, second_url: str, third_url: str) -> None:
    """Drop the selector or the template, if it does not lead from page two to page three."""
    selector = found.navigation["next_selector"]
    if selector and find_link(second, str(selector)) != third_url:
        found.navigation["next_selector"] = None
    template = str(found.navigation.get("href_template"))
    if parse_page_number(third_url, template) != (parse_page_number(second_url, template) or 0) + 1:
        found.navigation = {"next_selector": found.navigation["next_selector"]}


def _read_batch(found: Findings, batch: ActionBatch, guess: Strategy) -> Findings:
    """What Firecrawl's actions show of the paging. `guess` stands if they failed."""
    views, error = batch.views, batch.stop if isinstance(batch.stop, FetchError) else None
    trial = replace(found, confidence="high", strategy=guess)
    trial.navigation = {"next_selector": batch.plan.selector, "end_condition": "duplicate_items"}
    if len(views) > 1:
        trial.strategy = "infinite_scroll"
        if batch.actions[1] == "click":
            trial.strategy = "load_more_button" if views[1].adds_to(views[0]) else "spa"
        brought = counted(len(views[1].fresh), "new item")
        trial.reasoning = f"Through Firecrawl, that brought {brought}."
    elif isinstance(batch.stop, FetchError) or batch.stop.is_cut_short:
        trial.mark_unconfirmed(error)
    else:
        trial.strategy = "none"
        trial.reasoning = "Through Firecrawl, neither clicking nor scrolling brought more."
    if trial.strategy == "infinite_scroll":
        trial.navigation["scroll_target"] = "window"
    if batch.plan.first_number is not None:
        trial.navigation["start_page"] = batch.plan.first_number
    return trial
