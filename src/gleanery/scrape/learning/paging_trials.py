"""Finds a listing's way of paging by trying each, and confirms it on the second page."""

import re
from collections.abc import Callable
from dataclasses import replace

from gleanery.core.errors import FetchError, MissingPartError
from gleanery.core.text import counted
from gleanery.core.urls import is_web, without_fragment
from gleanery.extract.listing.analysis import ListingAnalysis, find_remaining_totals
from gleanery.extract.listing.extraction import Row, extract
from gleanery.extract.listing.later_pages import reconcile_plans
from gleanery.extract.listing.plan import Roles
from gleanery.extract.pagination.controls import Control, find_control_selector
from gleanery.extract.pagination.page_urls import find_page_step, parse_page_number
from gleanery.extract.pagination.pager import find_next_option
from gleanery.fetch.errors import ActionsRefusedError
from gleanery.fetch.loader import require_ok
from gleanery.html.document import Document
from gleanery.html.page_status import Expected
from gleanery.scrape.learning.findings import Findings
from gleanery.scrape.page_status import item_texts
from gleanery.scrape.pages import Pages
from gleanery.scrape.paging.by_firecrawl import ActionBatch, ActionPlan, run_batch
from gleanery.scrape.paging.by_link import find_link, load_listing_page
from gleanery.scrape.paging.tab import Tab
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.structure import Overrides, Strategy

_WATCHES_SCROLLING = re.compile(
    r"onscroll|[\"']scroll[\"']|\.scroll\(|IntersectionObserver"
    r"|hx-trigger=.?(?:revealed|intersect)",
    re.IGNORECASE,
)
_ADDS_CONTENT = re.compile(r"insertAdjacentHTML|append|innerHTML|hx-get", re.IGNORECASE)


class PagingTrials:
    def __init__(
        self,
        pages: Pages,
        request: ScrapeRequest,
        overrides: Overrides,
        read: Callable[[Document], ListingAnalysis],
    ) -> None:
        """`read` analyses a page as page one was analysed."""
        self._pages = pages
        self._url = request.url
        self._extraction = request.extraction
        self._overrides = overrides
        self._user_selector = overrides.next_selector
        self._read = read

    def try_link(self, found: Findings) -> bool:
        """Follow the link to the next page, and write into `found` what came of it.

        True if it leads on, or fails in a way that the walk should meet again and report.
        """
        first, chosen = found.first, self._user_selector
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

    def try_browser_actions(self, found: Findings) -> Findings | None:
        """Try a click, then scrolling. None unless either brings items, or fails in trying."""
        control = found.first.pager.scripted or found.first.pager.next_link
        selector = self._selector_for(found, control)
        tab = Tab(self._pages, found.plan)
        before = tab.adopt(self._pages.snapshot())
        trial = replace(found, confidence="high", navigation={"next_selector": selector})
        loads_more = control.loads_more if control else not find_next_option(found.first.document)
        trial.strategy = "load_more_button" if loads_more else "spa"
        try:
            after = tab.click_next(selector, trust_selector=bool(self._user_selector))
            if after is not None:
                trial.strategy = "load_more_button" if after.adds_to(before) else "spa"
            elif not self._user_selector:
                trial.strategy, trial.navigation = "infinite_scroll", {"scroll_target": "window"}
                after = tab.scroll_on()
            if after is None:
                return None
            trial.reasoning = f"In a browser, that brought {counted(len(after.fresh), 'new item')}."
            self._learn_from_second_page(trial, after.document)
        except FetchError as error:
            trial.mark_unconfirmed(error)
        trial.navigation["end_condition"] = "duplicate_items"
        return trial

    def try_firecrawl_actions(self, found: Findings) -> Findings:
        """Have Firecrawl click and scroll. Raises `ActionsRefusedError` if it does neither."""
        pages, is_chosen = self._pages.firecrawl, bool(self._user_selector)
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

    def try_scrolling_each_page(self, found: Findings, why_not: str | None) -> Findings:
        """Have each page of a pager scrolled, if that brings items which page two lacks.

        `why_not` says why no browser may be used to find out, if none may.
        """
        if found.strategy not in ("next_link", "numbered_pages", "spa") or not _may_grow(
            found.first
        ):
            return found
        if why_not:
            return _warn_of_scrolling(found, why_not)
        tab = Tab(self._pages, found.plan)
        try:
            before = tab.open(self._url)
        except (MissingPartError, FetchError) as error:
            return _warn_of_scrolling(found, str(error))
        try:
            after = (tab.scroll_on() or tab.click_more()) if before.rows else None
        except FetchError as error:  # the walk meets it again, and reports it
            return _with_scrolling(found, found.strategy, f"Scrolling a page failed: {error}.")
        if not after and len(before.rows) <= len(found.first.rows):
            return found
        new = _row_names(found, (after or before).rows) - _row_names(found, found.first.rows)
        second = _row_names(found, extract(found.second, found.plan) if found.second else [])
        if not new or len(new & second) * 2 > min(len(new), len(second)):
            return found  # endless scrolling, whose items the pager leads to as well
        # Rows that a page drops as it scrolls are in no one snapshot, so such pages are clicked.
        strategy = found.strategy if not after or after.adds_to(before) else "spa"
        return _with_scrolling(found, strategy, "Each page loads more items as it is scrolled.")

    def _selector_for(self, found: Findings, control: Control | None) -> str | None:
        if self._user_selector or control is None:
            return self._user_selector
        return find_control_selector(found.first.document, control)

    def _learn_from_second_page(self, found: Findings, second: Document) -> None:
        found.second = second
        if not self._overrides.item_selector or extract(second, found.plan):
            documents = (found.first.document, second)
            context = self._extraction.context_for(second)
            found.plan = reconcile_plans(found.plan, self._read(second).plan, documents, context)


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


def _may_grow(first: ListingAnalysis) -> bool:
    """Whether the page has the means to load more, and its stated totals leave room for that."""
    document, control = first.document, first.pager.scripted
    has_own_script = document.has_scripts and document.select("script[src]")
    has_button = control is not None and control.loads_more
    if not (has_own_script or has_button or _WATCHES_SCROLLING.search(document.html)):
        return False
    stated = find_remaining_totals(document, first.rows)
    is_whole = stated.items and stated.pages and len(first.rows) * stated.pages >= stated.items
    return not is_whole


def _with_scrolling(found: Findings, strategy: Strategy, why: str) -> Findings:
    return replace(
        found,
        engine="browser",
        strategy=strategy,
        navigation={**found.navigation, "scroll_target": "window"},
        reasoning=f"{found.reasoning} {why}",
    )


def _warn_of_scrolling(found: Findings, why_unchecked: str) -> Findings:
    """Only a script in the page that adds content on scrolling is worth a warning."""
    nodes = found.first.document.select("script:not([src]), [hx-trigger]")
    scripts = (node.html or "" for node in nodes)
    loads_more = any(_WATCHES_SCROLLING.search(s) and _ADDS_CONTENT.search(s) for s in scripts)
    if found.engine == "http" and loads_more:
        found.note = f"Each page may load more items as it is scrolled. {why_unchecked}"
    return found


def _row_names(found: Findings, rows: list[Row]) -> set[str]:
    """By title where there is one, since scripts may rewrite links and dates."""
    title = Roles.of(found.plan.fields).title
    return {str(row.cells.get(title, row.cells)) for row in rows}
