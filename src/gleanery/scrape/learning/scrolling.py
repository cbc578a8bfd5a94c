"""Finds out whether each page of a pager also loads more items as it is scrolled."""

import re
from dataclasses import replace

from gleanery.core.errors import FetchError, MissingPartError
from gleanery.core.options import Engine
from gleanery.extract.listing.analysis import ListingAnalysis, find_remaining_totals
from gleanery.extract.listing.extraction import Row, extract
from gleanery.extract.listing.plan import Roles
from gleanery.scrape.learning.findings import Findings
from gleanery.scrape.pages import Pages
from gleanery.scrape.paging.listing_tab import Tab
from gleanery.scrape.structure import Strategy

NO_SCRIPTS = "The http engine runs no scripts."
_WATCHES_SCROLLING = re.compile(
    r"onscroll|[\"']scroll[\"']|\.scroll\(|IntersectionObserver"
    r"|hx-trigger=.?(?:revealed|intersect)",
    re.IGNORECASE,
)
_ADDS_CONTENT = re.compile(r"insertAdjacentHTML|append|innerHTML|hx-get", re.IGNORECASE)


def try_scrolling_each_page(
    pages: Pages, url: str, found: Findings, engine: Engine | None
) -> Findings:
    """Have each page of a pager scrolled, if that brings items which page two lacks."""
    has_pager = found.strategy in ("next_link", "numbered_pages", "spa")
    if not (has_pager and _may_grow(found.first)) or found.is_only_divided:
        return found
    if engine == "http":
        return _warn_of_scrolling(found, NO_SCRIPTS)
    tab = Tab(pages, found.plan)
    try:
        before = tab.open(url)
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
