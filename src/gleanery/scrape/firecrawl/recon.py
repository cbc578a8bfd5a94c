"""Recon's trial of clicking and scrolling, where Firecrawl does them."""

from dataclasses import replace

from gleanery.core.errors import FetchError
from gleanery.core.text import counted
from gleanery.extract.pagination.controls import selector_of
from gleanery.fetch.firecrawl_reply import ActionsRefusedError
from gleanery.html.document import Document
from gleanery.scrape.findings import Findings
from gleanery.scrape.firecrawl.pages import FirecrawlPages
from gleanery.scrape.firecrawl.tour import Route, Tour, take_tour
from gleanery.scrape.tab import adds_to


def toured(
    pages: FirecrawlPages, url: str, found: Findings, chosen: str | None
) -> tuple[Findings, Document | None]:
    """The findings after a tour, and its second page. `chosen` is the user's next selector."""
    first = found.first
    control = first.pager.scripted or first.pager.next_link
    selector = chosen or (selector_of(first.document, control) if control else None)
    number = control.number - 1 if control and control.number and not chosen else None
    route = Route(found.plan, selector, number)
    try:
        tour = take_tour(pages, url, route, trust_selector=bool(chosen))
    except ActionsRefusedError:
        raise
    except FetchError as error:
        tour = Tour(route, ending=error)
    route, views = tour.route, tour.views
    attempt = replace(found, confidence="high", strategy="infinite_scroll")
    attempt.navigation = {"next_selector": route.selector, "end_condition": "duplicate_items"}
    if len(views) > 1:
        if tour.actions[1] == "click":
            attempt.strategy = "load_more_button" if adds_to(*views[:2]) else "spa"
        brought = counted(len(views[1].fresh), "new item")
        attempt.reasoning = f"Through Firecrawl, that brought {brought}."
    elif isinstance(tour.ending, FetchError) or not tour.ending.complete:
        if control or chosen:
            attempt.strategy = "spa" if control and not control.loads_more else "load_more_button"
        cause = f": {tour.ending}" if isinstance(tour.ending, FetchError) else ""
        attempt.confidence, attempt.reasoning = "low", f"Page two could not confirm it{cause}."
    else:
        attempt.strategy = "none"
        attempt.reasoning = "Through Firecrawl, neither clicking nor scrolling brought more."
    if attempt.strategy == "infinite_scroll":
        attempt.navigation["scroll_target"] = "window"
    if route.first_number is not None:
        attempt.navigation["start_page"] = route.first_number
    return attempt, views[1].document if len(views) > 1 else None
