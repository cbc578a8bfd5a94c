"""Finds out whether each page of a paged listing loads more items as it is scrolled."""

import re
from dataclasses import replace

from gleanery.core.errors import FetchError, MissingPartError
from gleanery.extract.listing.extraction import Row, extract
from gleanery.extract.listing.field_roles import Roles
from gleanery.extract.listing.reader import Reading, remaining_totals
from gleanery.html.document import Document
from gleanery.scrape.findings import Findings
from gleanery.scrape.pages import Pages
from gleanery.scrape.structure import Strategy
from gleanery.scrape.tab import Tab, adds_to

_WATCHES_SCROLLING = re.compile(
    r"onscroll|[\"']scroll[\"']|\.scroll\(|IntersectionObserver"
    r"|hx-trigger=.?(?:revealed|intersect)",
    re.IGNORECASE,
)
_ADDS_CONTENT = re.compile(r"insertAdjacentHTML|append|innerHTML|hx-get", re.IGNORECASE)


def with_scrolling(pages: Pages, url: str, found: Findings, *, may_render: bool) -> Findings:
    """The findings, changed to scroll each page if that brings items which page two lacks."""
    is_paged = found.strategy in ("next_link", "numbered_pages", "spa")
    if not is_paged or found.engine == "firecrawl" or not _may_grow(found.first):
        return found
    if not may_render:
        return _unchecked(found, "The http engine runs no scripts.")
    tab = Tab(pages, found.plan)
    try:
        before = tab.open(url)
    except (MissingPartError, FetchError) as error:
        return _unchecked(found, str(error))
    try:
        after = (tab.scroll_on() or tab.click_more()) if before.rows else None
    except FetchError as error:  # the walk meets it again, and reports it
        return _scrolled(found, found.strategy, f"Scrolling a page failed: {error}.")
    if not after and len(before.rows) <= len(found.first.rows):
        return found
    new = _names(found, (after or before).rows) - _names(found, found.first.rows)
    second = _names(found, _rows_of_page_two(found))
    if not new or len(new & second) * 2 > min(len(new), len(second)):
        return found  # endless scrolling, whose items the pager leads to as well
    # Rows that a page drops as it scrolls are in no one snapshot, so such pages are clicked.
    strategy = found.strategy if not after or adds_to(before, after) else "spa"
    return _scrolled(found, strategy, "Each page loads more items as it is scrolled.")


def _scrolled(found: Findings, strategy: Strategy, why: str) -> Findings:
    return replace(
        found,
        engine="browser",
        strategy=strategy,
        navigation={**found.navigation, "scroll_target": "window"},
        reasoning=f"{found.reasoning} {why}",
    )


def _may_grow(first: Reading) -> bool:
    document = first.document
    has_own_script = document.has_scripts and document.select("script[src]")
    if not (has_own_script or _says_it_grows(first)):
        return False
    stated = remaining_totals(document, first.rows)
    is_whole = stated.items and stated.pages and len(first.rows) * stated.pages >= stated.items
    return not is_whole


def _says_it_grows(first: Reading) -> bool:
    html, control = first.document.html, first.pager.scripted
    has_button = control is not None and control.loads_more
    return has_button or bool(_WATCHES_SCROLLING.search(html))


def _unchecked(found: Findings, why: str) -> Findings:
    """Only a script in the page that adds content on scrolling is worth a warning."""
    if found.engine == "http" and any(map(_loads_on_scrolling, _scripts(found.first.document))):
        found.note = f"Each page may load more items as it is scrolled. {why}"
    return found


def _scripts(document: Document) -> list[str]:
    return [node.html or "" for node in document.select("script:not([src]), [hx-trigger]")]


def _loads_on_scrolling(script: str) -> bool:
    return bool(_WATCHES_SCROLLING.search(script) and _ADDS_CONTENT.search(script))


def _rows_of_page_two(found: Findings) -> list[Row]:
    return extract(found.second, found.plan) if found.second else []


def _names(found: Findings, rows: list[Row]) -> set[str]:
    """By title where there is one, since scripts may rewrite links and dates."""
    title = Roles.of(found.plan.fields).title
    return {str(row.cells.get(title, row.cells)) for row in rows}
