"""Learns a listing's items and paging, with the cheapest engine that gets all of it."""

import re
from collections.abc import Callable

from gleanery.core.errors import FetchError, MissingPartError, NoListError, UsageError
from gleanery.core.notices import Notice, restate
from gleanery.core.urls import is_web, same_site
from gleanery.extract.listing.analysis import ListingAnalysis, analyse_page
from gleanery.extract.pagination.pager import find_next_option
from gleanery.fetch.errors import ActionsRefusedError, BadPageError
from gleanery.fetch.fetcher import Fetcher
from gleanery.html.document import Document
from gleanery.html.page_status import says_no_results
from gleanery.html.visibility import applies_to_screen, find_hiding_selectors
from gleanery.scrape.learning.findings import Findings
from gleanery.scrape.learning.paging_trials import PagingTrials
from gleanery.scrape.page_status import require_first_page
from gleanery.scrape.pages import Pages
from gleanery.scrape.paging.by_firecrawl import NO_ACTIONS
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.structure import Overrides

_NO_SCRIPTS = "The http engine runs no scripts."
_MAX_ROWS_OF_A_NOTICE = 6
"""A notice may offer a few links, which look like a list."""
_MAX_STYLE_SHEETS = 4
_MAX_HIDING_SELECTORS = 20
_SCROLL_HINT = re.compile(
    r"infinite[-_ ]?scroll|endless[-_ ]?scroll|hx-trigger=.?revealed|virtual-?(?:list|scroll)", re.I
)


def analyse_listing(
    pages: Pages, request: ScrapeRequest, overrides: Overrides | None = None
) -> Findings:
    """Raises `NoListError` if page one has no list. `overrides` replace the request's."""
    return ListingAnalyser(pages, request, overrides or request.overrides).run()


class ListingAnalyser:
    """Below, `plain` is what the HTML as sent shows: None if that has no list."""

    def __init__(self, pages: Pages, request: ScrapeRequest, overrides: Overrides) -> None:
        self._pages = pages
        self._url = request.url
        self._extraction = request.extraction
        self._overrides = overrides
        self._trials = PagingTrials(pages, request, overrides, self._read)
        self._hidden_selector: str | None = None

    def run(self) -> Findings:
        engine = self._overrides.engine
        if not is_web(self._url):
            return self._analyse_file()
        if engine == "firecrawl":
            return self._analyse_through_firecrawl()
        found = self._analyse_in_browser(None) if engine == "browser" else self._analyse_by_http()
        return self._trials.try_scrolling_each_page(
            found, _NO_SCRIPTS if engine == "http" else None
        )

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
        if first.plan:
            fetcher, items = self._pages.fetcher, first.plan.item_selector
            self._hidden_selector = _find_hidden_by_style_sheets(fetcher, first.document, items)
            first = self._read(first.document) if self._hidden_selector else first
        plain = Findings(first, first.plan, "http") if first.plan else None
        if plain and self._trials.try_link(plain):
            return plain
        if self._overrides.engine == "http" or not self._may_have_more(first):
            return self._do_without_browser(first, plain, _NO_SCRIPTS)
        try:
            return self._analyse_in_browser(plain)
        except MissingPartError as error:
            if plain is None:
                raise NoListError(
                    f"{self._url} has no list in its HTML, and its scripts may add one. {error}"
                ) from error
            return self._do_without_browser(first, plain, str(error))

    def _analyse_in_browser(self, plain: Findings | None) -> Findings:
        """Still gives `plain` if the browser shows no more than that."""
        browser = self._pages.browser
        try:
            first = self._read_first_page(lambda: self._pages.render(self._url), is_rendered=True)
        except BadPageError:
            if plain is None:
                raise
            return plain
        if first.plan is None:
            if plain is None:
                raise browser.failure or self._no_list_error(first)
            return plain
        self._require_next_control(first.document)
        found = Findings(first, first.plan, "browser", screenshot=browser.screenshot())
        if plain and _has_more_than_shown(plain.first, first):
            plain.screenshot = found.screenshot
            plain.reasoning = "The HTML holds every item, and a script only shows them in parts."
            return plain
        if self._trials.try_link(found):
            return found
        if by_action := self._trials.try_browser_actions(found):
            return by_action
        if found.strategy == "none":
            found.reasoning = "In a browser, neither clicking nor scrolling brought more items."
        if plain and _has_all_that_is_shown(plain.first, first):
            plain.screenshot, plain.reasoning = found.screenshot, found.reasoning
            return plain
        return found

    def _analyse_through_firecrawl(self) -> Findings:
        pages, url = self._pages.firecrawl, self._url
        first = self._read_first_page(lambda: pages.get(url, keep=True))
        if first.plan is None and pages.refetch_with_wait(url, first.document):
            first = self._read_first_page(lambda: pages.get(url, keep=True))
        if first.plan is None:
            raise self._no_list_error(first)
        self._require_next_control(first.document)
        found = Findings(first, first.plan, "firecrawl")
        if self._trials.try_link(found) or not self._may_have_more(first):
            return found
        try:
            return self._trials.try_firecrawl_actions(found)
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
            has_more = (
                has_control or find_next_option(document) or _SCROLL_HINT.search(document.html)
            )
            certainty = "are loaded" if has_more else "may be loaded"
            plain.needs_browser, plain.confidence = bool(has_more), "low"
            plain.note = restate(f"More items {certainty} by the page's scripts. {why}", why)
        return plain

    def _may_have_more(self, first: ListingAnalysis) -> bool:
        """Whether a browser could find more than HTTP has: by a script, or by sending a form."""
        document = first.document
        if document.has_scripts or find_next_option(document):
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
            if is_rendered and not first.rows and self._pages.browser.failure:
                raise self._pages.browser.failure
            is_sure = self._overrides.item_selector or len(first.rows) > _MAX_ROWS_OF_A_NOTICE
            rows = first.rows if is_sure else []
            require_first_page(first.document, rows, self._url, is_rendered=is_rendered)
            return first

        return self._pages.retry_until_ok(self._url, attempt)

    def _no_list_error(self, first: ListingAnalysis) -> NoListError:
        if says_no_results(first.document):
            return NoListError(
                f"{self._url} says that it has no results, so there is no list to learn from. "
                "Scrape it when it has some."
            )
        if selector := self._overrides.item_selector:
            return NoListError(f"The item selector {selector!r} matches no items on {self._url}.")
        return NoListError(Notice(f"No list was found on {self._url}.", "no_list"))

    def _require_next_control(self, document: Document) -> None:
        selector = self._overrides.next_selector
        if selector and not document.select(selector):
            raise UsageError(f"The next selector {selector!r} matches nothing on {self._url}.")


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


def _find_hidden_by_style_sheets(fetcher: Fetcher, document: Document, items: str) -> str | None:
    """A selector of the text within the items that the site's linked sheets hide.

    It is stored with the Source, so that no run has to fetch the sheets.
    """
    sheets = []
    for url in _style_sheet_urls(document)[:_MAX_STYLE_SHEETS]:
        try:
            sheets.append(fetcher.get(url).body.decode("utf-8-sig", "replace"))
        except FetchError:  # a visitor, too, then gets the page without these rules
            continue
    if not sheets:
        return None
    copy = Document(document.html, document.url, has_columns=False)
    found = find_hiding_selectors(copy.parser, copy.html, sheets, copy.select(items))
    return ", ".join(found[:_MAX_HIDING_SELECTORS]) or None


def _style_sheet_urls(document: Document) -> list[str]:
    links = document.select("link[rel~=stylesheet i][href]:not([rel~=alternate i], noscript *)")
    shown = (link for link in links if applies_to_screen(link.attributes.get("media") or ""))
    urls = dict.fromkeys(document.link(link.attributes["href"]) for link in shown)
    return [url for url in urls if url and is_web(url) and same_site(url, document.url)]
