"""Recon: learns a listing's items and paging, and confirms the guess on its second page."""

import re
from collections.abc import Callable
from dataclasses import replace

from gleanery.core.errors import FetchError, MissingPartError, NoListError, UsageError
from gleanery.core.records import utc_now
from gleanery.core.text import counted
from gleanery.core.urls import is_web, without_fragment
from gleanery.core.values.context import Context, DateOrder
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.reader import Reading, read_page
from gleanery.extract.listing.second_page import reconciled
from gleanery.extract.pagination.controls import selector_of
from gleanery.extract.pagination.page_menus import next_option
from gleanery.extract.pagination.page_numbers import number_in, step_between
from gleanery.fetch.browser import THOROUGH
from gleanery.fetch.firecrawl_reply import ActionsRefusedError
from gleanery.fetch.loader import BadPageError, require_ok
from gleanery.html.document import Document
from gleanery.html.page_status import Expected, says_no_results
from gleanery.scrape.findings import Findings
from gleanery.scrape.firecrawl.recon import toured
from gleanery.scrape.firecrawl.tour import Route
from gleanery.scrape.firecrawl.walk import NO_ACTIONS
from gleanery.scrape.identity import Identity
from gleanery.scrape.link_walk import link_at
from gleanery.scrape.linked_styles import hidden_by_linked_sheets
from gleanery.scrape.listing_status import require_first_page, texts_in
from gleanery.scrape.pages import Pages
from gleanery.scrape.scrolling import with_scrolling
from gleanery.scrape.structure import Overrides
from gleanery.scrape.tab import Tab, adds_to

__all__ = ["Findings", "Recon"]

_ROWS_OF_A_NOTICE = 6
"""A notice may offer a few links, which look like a list."""
_SCROLL_HINT = re.compile(
    r"infinite[-_ ]?scroll|endless[-_ ]?scroll|hx-trigger=.?revealed|virtual-?(?:list|scroll)", re.I
)


class Recon:
    def __init__(
        self, pages: Pages, url: str, overrides: Overrides, date_order: DateOrder | None
    ) -> None:
        self._pages = pages
        self._url = url
        self._overrides = overrides
        self._date_order = date_order
        self._hidden: str | None = None

    def run(self) -> Findings:
        may_render = self._overrides.engine != "http"
        return with_scrolling(self._pages, self._url, self._find_paging(), may_render=may_render)

    def _find_paging(self) -> Findings:
        if self._overrides.engine == "browser" and is_web(self._url):
            return self._in_browser(None)
        if self._overrides.engine == "firecrawl" and is_web(self._url):
            return self._through_firecrawl()
        first = self._read_first(lambda: self._pages.get(self._url, keep=True))
        if first.plan and is_web(self._url):
            items = first.plan.item_selector
            self._hidden = hidden_by_linked_sheets(self._pages.fetcher, first.document, items)
            first = self._read(first.document) if self._hidden else first
        plain = Findings(first, first.plan, "http") if first.plan else None
        if not is_web(self._url):
            return self._of_file(first, plain)
        if plain and self._follow_link(plain):
            return plain
        if self._overrides.engine == "http" or not self._may_have_more(first):
            return self._without_browser(first, plain, "The http engine runs no scripts.")
        try:
            return self._in_browser(plain)
        except MissingPartError as error:
            if plain is None:
                raise NoListError(
                    f"{self._url} has no list in its HTML, and its scripts may add one. {error}"
                ) from error
            return self._without_browser(first, plain, str(error))

    def _may_have_more(self, first: Reading) -> bool:
        """Whether a browser could find more than HTTP has: by a script, or by sending a form."""
        has_control = self._overrides.next_selector or first.pager.scripted
        if next_option(first.document):
            return True
        return first.document.has_scripts or bool(
            has_control and first.document.select("form :is(button, [type=submit], [type=image])")
        )

    def _context(self, document: Document) -> Context:
        return Context(document.culture, utc_now(), self._date_order)

    def _read(self, document: Document) -> Reading:
        selector = self._overrides.item_selector
        return read_page(document, self._context(document), selector, self._hidden)

    def _read_first(self, load: Callable[[], Document], *, is_rendered: bool = False) -> Reading:
        """A notice in place of page one must not be learned as the listing."""

        def attempt() -> Reading:
            first = self._read(load())
            is_sure = self._overrides.item_selector or len(first.rows) > _ROWS_OF_A_NOTICE
            if is_rendered and not first.rows and self._pages.browser.failure:
                raise self._pages.browser.failure
            rows = first.rows if is_sure else []
            require_first_page(first.document, rows, self._url, is_rendered=is_rendered)
            return first

        return self._pages.judged(self._url, attempt) if is_web(self._url) else self._read(load())

    def _render(self) -> Document:
        self._pages.browser.open(self._url)
        self._pages.browser.settle(THOROUGH)
        return self._pages.snapshot()

    def _no_list(self, first: Reading) -> NoListError:
        if says_no_results(first.document):
            return NoListError(
                f"{self._url} says that it has no results, so there is no list to learn from. "
                "Scrape it when it has some."
            )
        if selector := self._overrides.item_selector:
            return NoListError(f"The item selector {selector!r} matches no items on {self._url}.")
        return NoListError(
            f"No list was found on {self._url}. If it has one, name its items with --item-selector."
        )

    def _require_next_control(self, document: Document) -> None:
        selector = self._overrides.next_selector
        if selector and not document.select(selector):
            raise UsageError(f"The next selector {selector!r} matches nothing on {self._url}.")

    def _of_file(self, first: Reading, plain: Findings | None) -> Findings:
        if plain is None:
            raise self._no_list(first)
        plain.reasoning = "A saved file is one page."
        notes = []
        if first.pager.next_url or first.pager.scripted:
            notes.append(
                "The file is one page of a longer listing. Scrape its URL to get the rest."
            )
        if any(str(row.cells.get("link")).startswith("file:") for row in first.rows):
            notes.append("The file does not say where it is from: pass --base-url for its links.")
        plain.note = " ".join(notes) or None
        return plain

    def _without_browser(self, first: Reading, plain: Findings | None, why: str) -> Findings:
        if plain is None:
            raise self._no_list(first)
        document = first.document
        self._require_next_control(document)
        if self._may_have_more(first):
            has_control = self._overrides.next_selector or first.pager.scripted
            has_more = has_control or next_option(document) or _SCROLL_HINT.search(document.html)
            plain.needs_browser = bool(has_more)
            certainty = "are loaded" if plain.needs_browser else "may be loaded"
            plain.confidence, plain.note = (
                "low",
                f"More items {certainty} by the page's scripts. {why}",
            )
        return plain

    def _in_browser(self, plain: Findings | None) -> Findings:
        browser = self._pages.browser
        try:
            first = self._read_first(self._render, is_rendered=True)
        except BadPageError:
            if plain is None:
                raise
            return plain
        if first.plan is None:
            if plain is None:
                raise browser.failure or self._no_list(first)
            return plain
        self._require_next_control(first.document)
        found = Findings(first, first.plan, "browser", screenshot=browser.screenshot())
        if plain and self._has_all_already(plain, found):
            plain.screenshot = found.screenshot
            plain.reasoning = "The HTML holds every item, and a script only shows them in parts."
            return plain
        if self._follow_link(found):
            return found
        if by_action := self._act(found):
            return by_action
        if found.strategy == "none":
            found.reasoning = "In a browser, neither clicking nor scrolling brought more items."
        if plain and _says_as_much(plain, found):
            plain.screenshot = found.screenshot
            plain.reasoning = found.reasoning
            return plain
        return found

    @staticmethod
    def _has_all_already(plain: Findings, rendered: Findings) -> bool:
        shown = {str(row.cells.get("title")) for row in rendered.first.rows}
        sent = {str(row.cells.get("title")) for row in plain.first.rows}
        return shown < sent and len(sent) > 1.2 * len(shown)

    def _follow_link(self, found: Findings) -> bool:
        """Try the link to the next page. True if it leads on, or fails in a way worth reporting."""
        first, chosen = found.first, self._overrides.next_selector
        url = link_at(first.document, chosen) if chosen else first.pager.next_url
        if url is None or not is_web(url):
            return False
        url = without_fragment(url)
        control = first.pager.next_link
        selector = chosen or (selector_of(first.document, control) if control else None)
        is_number = not chosen and control is not None and control.number is not None
        found.strategy = "numbered_pages" if is_number else "next_link"
        found.navigation = {"next_selector": selector, **_numbering(first.document.url, url)}
        try:
            second = self._load(found, url)
            self._require_second_page(found, second, url)
        except FetchError as error:
            found.confidence, found.reasoning = "low", f"Page two could not confirm it: {error}."
            return True
        self._learn_from(found, second)
        if not self._has_new_rows(found, second):
            found.confidence, found.reasoning = "low", f"{url} has no new items."
            if found.engine == "browser":
                self._render()
            return False
        found.reasoning = f"The link led to {url}, which has new items."
        third = chosen or self._read(second).pager.next_url
        if third and not chosen:
            if selector and link_at(second, selector) != third:
                found.navigation["next_selector"] = None
            template = str(found.navigation.get("href_template"))
            if number_in(third, template) != (number_in(url, template) or 0) + 1:
                found.navigation = {"next_selector": found.navigation["next_selector"]}
        return True

    def _require_second_page(self, found: Findings, second: Document, url: str) -> None:
        """A bad page says nothing of the listing. The walk tries it again, and reports it."""
        items = texts_in(extract(second, found.plan))
        require_ok(second, Expected(url, items=items, is_rendered=found.engine != "http"))

    def _load(self, found: Findings, url: str) -> Document:
        if found.engine == "http":
            return self._pages.get(url, keep=True)
        if found.engine == "firecrawl":
            return self._pages.firecrawl.listing(url, found.plan, keep=True)
        return Tab(self._pages, found.plan).open(url).document

    def _learn_from(self, found: Findings, second: Document) -> None:
        found.second = second
        if not self._overrides.item_selector or extract(second, found.plan):
            documents = (found.first.document, second)
            found.plan = reconciled(
                found.plan, self._read(second).plan, documents, self._context(second)
            )

    @staticmethod
    def _has_new_rows(found: Findings, second: Document) -> bool:
        identity = Identity(found.plan.fields)
        known = set(identity.keys(extract(found.first.document, found.plan)))
        return not known.issuperset(identity.keys(extract(second, found.plan)))

    def _act(self, found: Findings) -> Findings | None:
        """Try a click, then scrolling. None unless either brings items, or fails in trying."""
        pager, chosen = found.first.pager, self._overrides.next_selector
        control = pager.scripted or pager.next_link
        selector = chosen or (selector_of(found.first.document, control) if control else None)
        tab = Tab(self._pages, found.plan)
        before = tab.adopt(self._pages.snapshot())
        attempt = replace(found, confidence="high", navigation={"next_selector": selector})
        loads_more = control.loads_more if control else not next_option(found.first.document)
        attempt.strategy = "load_more_button" if loads_more else "spa"
        try:
            after = tab.click_next(selector, trust_selector=bool(chosen))
            if after is not None:
                attempt.strategy = "load_more_button" if adds_to(before, after) else "spa"
            elif not chosen:
                attempt.strategy, attempt.navigation = (
                    "infinite_scroll",
                    {"scroll_target": "window"},
                )
                after = tab.scroll_on()
            if after is None:
                return None
            attempt.reasoning = (
                f"In a browser, that brought {counted(len(after.fresh), 'new item')}."
            )
            self._learn_from(attempt, after.document)
        except FetchError as error:
            attempt.confidence, attempt.reasoning = (
                "low",
                f"Page two could not confirm it: {error}.",
            )
        attempt.navigation["end_condition"] = "duplicate_items"
        return attempt

    def _through_firecrawl(self) -> Findings:
        pages, url = self._pages.firecrawl, self._url
        first = self._read_first(lambda: pages.get(url, keep=True))
        if first.plan is None and pages.ask_again_patiently(url, first.document):
            first = self._read_first(lambda: pages.get(url, keep=True))
        if first.plan is None:
            raise self._no_list(first)
        self._require_next_control(first.document)
        found = Findings(first, first.plan, "firecrawl")
        if self._follow_link(found) or not self._may_have_more(first):
            return found
        try:
            found, second = toured(pages, url, found, self._overrides.next_selector)
        except ActionsRefusedError:
            return self._without_browser(first, found, NO_ACTIONS)
        if second is not None:
            self._learn_from(found, second)
        pages.let_tour_stand_for(url, Route.of(found.structure).moves)  # the walk reads it too
        return found


def _says_as_much(plain: Findings, rendered: Findings) -> bool:
    """Whether the HTML as sent has the rows and values that the browser shows."""
    sent, shown = (f.first.rows for f in (plain, rendered))
    titles = [{str(row.cells.get("title")) for row in rows} for rows in (sent, shown)]
    values = [sum(len(row.cells) for row in rows) for rows in (sent, shown)]
    return len(sent) >= len(shown) and titles[0] >= titles[1] and values[0] >= 0.95 * values[1]


def _numbering(first_url: str, second_url: str) -> dict[str, object]:
    """The template of the pages' addresses, if the second's number is the first's plus one."""
    step = step_between(first_url, second_url)
    if step is None:
        return {}
    old, new = step
    if not (new.number == old + 1 if old is not None else new.number in (1, 2)):
        return {}
    return {
        "href_template": new.template,
        "page_param": new.parameter,
        "start_page": new.number - 1,
    }
