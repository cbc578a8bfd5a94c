"""A tour: one request in which Firecrawl clicks or scrolls through a listing, read afterwards."""

from dataclasses import dataclass, field, replace

from gleanery.core import loop
from gleanery.core.errors import FetchError
from gleanery.core.text import counted
from gleanery.core.urls import is_web, resolve, same_site
from gleanery.extract.listing.plan import ListPlan
from gleanery.extract.listing.reader import pager_of
from gleanery.extract.pagination.controls import Control, selector_of
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.firecrawl_reply import Capture, Exchange, Report
from gleanery.fetch.firecrawl_request import MAX_ACTIONS, MAX_WAIT_MS, Moves, Query
from gleanery.fetch.http import TransientError
from gleanery.fetch.loader import BadPageError
from gleanery.fetch.retries import failure_of
from gleanery.html.css import translated
from gleanery.scrape.firecrawl.pages import FirecrawlPages, parsed
from gleanery.scrape.listing_status import ListingJudge
from gleanery.scrape.structure import Structure
from gleanery.scrape.tab import View, view_of
from gleanery.scrape.walk import Ending, digest

_MAX_TOURS = 3
_MAX_IDLE_MOVES = 3
_USE_BROWSER = "--engine browser has no such limit."
_NO_MORE = Ending("no_new_items")


@dataclass(frozen=True)
class Route:
    """What a tour looks for and clicks, in our own selectors."""

    plan: ListPlan
    selector: str | None = None
    first_number: int | None = None

    @classmethod
    def of(cls, structure: Structure) -> "Route":
        navigation = structure.navigation
        by_number = structure.pagination.strategy == "spa" and not navigation.next_selector
        number = navigation.start_page if by_number else None
        return cls(structure.plan, navigation.next_selector, number)

    @property
    def moves(self) -> Moves:
        control = Query(*translated(self.selector)) if self.selector else None
        return Moves(Query(*translated(self.plan.item_selector)), control, self.first_number)


@dataclass
class Tour:
    route: Route
    views: list[View] = field(default_factory=list)
    """Page one, and then each view that brought items."""
    actions: list[str] = field(default_factory=list)
    """What brought each view: open, click or scroll."""
    ending: Ending | FetchError = _NO_MORE
    found_no_control: bool = False
    """Whether it ended with nothing left to click, rather than with a click that was in vain."""


def take_tour(pages: FirecrawlPages, url: str, route: Route, *, trust_selector: bool) -> Tour:
    """Tour the listing, and again if it ends at a control that the route did not name."""
    for _ in range(_MAX_TOURS):
        tour = _read(pages.fetcher, url, pages.tour(url, route.moves), route)
        control = None if trust_selector else _untried_control(tour)
        if control is None:
            return tour
        route = _widened(route, tour, control)
        if route == tour.route:
            break
    note = (
        f"Page {len(tour.views)} has a control for more items that could not be clicked through "
        "Firecrawl. Name it with --next-selector, or use --engine browser."
    )
    return replace(tour, ending=Ending("needs_browser", complete=False, message=note))


def opening_of(url: str, captures: list[Capture]) -> Capture:
    first = next((capture for capture in captures if capture.report), None)
    if first is None:
        raise FetchError(url, "Firecrawl's answer shows no sign that its actions were run")
    return first


def _read(fetcher: Fetcher, url: str, captures: list[Capture], route: Route) -> Tour:
    tour, idle = Tour(route), 0
    seen: set[str] = set()
    for capture in captures[captures.index(opening_of(url, captures)) :]:
        if (report := capture.report) is None:
            continue
        before = tour.views[-1].keys if tour.views else []
        try:
            view = view_of(parsed(capture), route.plan, before)
            _check(fetcher, capture.url, report, view, is_first=not tour.views)
        except FetchError as error:
            return replace(tour, ending=error)
        if view.fresh:
            if (content := digest(sorted(view.keys))) in seen:
                return replace(tour, ending=Ending("duplicate_items"))
            seen.add(content)
            tour.views.append(view)
            tour.actions.append(report.outcome)
            idle = 0
        elif report.outcome in ("click", "scroll"):
            idle += 1  # the script saw a change that is none, such as a countdown in a row
        if idle == _MAX_IDLE_MOVES or (report.outcome == "end" and not view.fresh):
            if failure := _failure_at_end(tour, view):
                return replace(tour, ending=failure)
            return replace(tour, found_no_control=report.outcome == "end" and not report.clicked)
        if report.outcome == "end":
            note = f"Items were still coming when Firecrawl stopped. {_USE_BROWSER}"
            return replace(tour, ending=Ending("action_limit", complete=False, message=note))
        if report.outcome == "halt":
            break
    note = (
        f"Stopped after {counted(len(tour.views), 'page')}, and the listing may have more: one "
        f"request to Firecrawl holds at most {MAX_ACTIONS} actions and {MAX_WAIT_MS // 1000} s of "
        f"waiting, and another would start from page one. {_USE_BROWSER}"
    )
    return replace(tour, ending=Ending("action_limit", complete=False, message=note))


def _check(fetcher: Fetcher, url: str, report: Report, view: View, *, is_first: bool) -> None:
    """Raise if the step failed, or made a request that robots.txt forbids."""
    if report.outcome == "error":
        raise FetchError(url, f"the paging script failed in Firecrawl ({report.error[:200]!r})")
    requests = [r for r in report.requests if is_web(r.url) and resolve(url, r.url) == r.url]
    for request in requests:
        if request.action != "open" and same_site(request.url, url):
            fetcher.wait(loop.submit(fetcher.permit(request.url)))
    failure = next(filter(None, (_failure_of(request, url) for request in requests)), None)
    if is_first and not view.rows:
        raise failure or FetchError(url, "it has none of the listing's items")
    # A lone new row beside a failure is the page's error message.
    if failure and not is_first and len(view.fresh) <= 1:
        raise failure


def _failure_at_end(tour: Tour, last: View) -> BadPageError | None:
    """A tour that ends on a page with no items is complete only if that page is a true end."""
    if last.rows:
        return None
    judge = ListingJudge(is_rendered=True)
    judge.note(tour.views[-1].document)
    try:
        judge.require_listing(last.document, [], last.document.url)
    except BadPageError as error:
        return error
    return None


def _failure_of(request: Exchange, page_url: str) -> FetchError | None:
    is_own = same_site(request.url, page_url)
    if not request.status:
        cause = "no answer in time" if request.status is None else "the request broke off"
        return TransientError(request.url, cause) if is_own else None
    if request.action == "scroll" and request.status in (404, 410):
        return None  # feeds commonly end so
    failure = failure_of(request.url, request.status, {})
    # Another site's refusal is usually a tracker's, but its outage may be an API's.
    return failure if is_own or isinstance(failure, TransientError) else None


def _untried_control(tour: Tour) -> Control | None:
    """A selector that stops matching must not pass for the end."""
    if tour.ending != _NO_MORE or not tour.found_no_control:
        return None
    last, selector = tour.views[-1], tour.route.selector
    pager = pager_of(last.document, last.rows)
    control = pager.scripted or pager.next_link
    if control is None or selector is None:
        return control
    named = last.document.tree.elements_of(last.document.select(selector))
    is_named = any(e.contains(control.element) or control.element.contains(e) for e in named)
    return None if is_named else control


def _widened(route: Route, tour: Tour, control: Control) -> Route:
    if control.number is not None:
        first = tour.views[0]
        number = pager_of(first.document, first.rows).current_number
        return replace(route, first_number=1 if number is None else number)
    selector = selector_of(tour.views[-1].document, control)
    return replace(route, selector=", ".join(filter(None, (route.selector, selector))) or None)
