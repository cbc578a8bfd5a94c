"""Walks a listing by its Source's strategy, through whichever engine that needs."""

from collections.abc import Callable

from gleanery.core import limits, loop
from gleanery.core.errors import FetchError
from gleanery.extract.listing.extraction import extract
from gleanery.fetch.http import TransientError
from gleanery.html.document import Document
from gleanery.scrape.action_walk import ActionWalk, ShortfallError
from gleanery.scrape.firecrawl.walk import first_page_of, needs_tour, tour_visits
from gleanery.scrape.link_walk import LinkWalk
from gleanery.scrape.listing_status import require_first_page
from gleanery.scrape.pages import Pages
from gleanery.scrape.recipe import ScrapeRequest
from gleanery.scrape.structure import BY_ACTION, Structure
from gleanery.scrape.tab import Tab
from gleanery.scrape.walk import Ending, Position, Visit, Walk


def visits(
    pages: Pages,
    request: ScrapeRequest,
    structure: Structure,
    position: Position,
    on_replay: Callable[[], None],
) -> Walk:
    """The listing's pages from `position` on. `on_replay` is told of each return to page one."""
    if request.is_file:
        document = pages.get(request.url)
        position.page = 1
        yield Visit(document, extract(document, structure.plan), is_last=True)
        return Ending("end_of_file")
    if _is_by_action(pages, request.url, structure):
        return (yield from _by_action(pages, request, structure, position, on_replay))
    return (yield from _by_link(pages, request, structure, position))


def first_page(pages: Pages, url: str, structure: Structure) -> Document:
    """Page one as the Source's engine gets it, whether or not the selectors still fit."""

    def load() -> Document:
        document = _load_first(pages, url, structure)
        rows = extract(document, structure.plan)
        expected = pages.last_landing or url
        require_first_page(document, rows, expected, is_rendered=structure.engine != "http")
        return document

    return pages.judged(url, load)


def _load_first(pages: Pages, url: str, structure: Structure) -> Document:
    if structure.engine == "http":
        return pages.get(url, keep=True)
    if structure.engine == "firecrawl":
        return first_page_of(pages.firecrawl, url, structure)
    return Tab(pages, structure.plan).open(url).document


def _is_by_action(pages: Pages, url: str, structure: Structure) -> bool:
    if structure.engine == "firecrawl":
        return needs_tour(pages.firecrawl, url, structure)
    strategy = structure.pagination.strategy
    # A single page that scripts fill may have grown a pager of any kind since it was learned.
    return strategy in BY_ACTION or (strategy == "none" and structure.engine == "browser")


def _by_link(
    pages: Pages, request: ScrapeRequest, structure: Structure, position: Position
) -> Walk:
    tab = Tab(pages, structure.plan)
    ahead = request.execution.rate_limit.max_concurrent
    limit = request.extraction.page_count or float("inf")

    def load(url: str) -> Document:
        if structure.engine == "browser":
            view = tab.open(url)
            return (tab.load_rest() if structure.navigation.scroll_target else view).document
        if ahead > 1:
            pages.prefetch(walk.upcoming(int(min(ahead, limit - position.page))), structure.engine)
        if structure.engine == "firecrawl":
            return pages.firecrawl.listing(url, structure.plan)
        document = pages.get(url)
        position.had_cookies = pages.fetcher.has_cookies
        return document

    def foresee(url: str) -> None:
        """Unless this page's rows may end the run, the next is fetched while they are typed."""
        asked = request.extraction
        has_room = position.page < (asked.page_count or limits.SAFETY_CAP_PAGES)
        if structure.engine == "http" and has_room and not (asked.item_count or asked.date_range):
            pages.prefetch([url])

    trusted = request.overrides.next_selector is not None
    walk = LinkWalk(pages, structure, position, load, trust_selector=trusted, foresee=foresee)
    if position.had_cookies and position.next_url:
        load(request.url)  # a resumed run needs the session that page one starts
    return (yield from walk.visits())


def _by_action(
    pages: Pages,
    request: ScrapeRequest,
    structure: Structure,
    position: Position,
    on_replay: Callable[[], None],
) -> Walk:
    """A failed click is not repeated, since the page may have moved on: the walk starts again."""
    trusted = request.overrides.next_selector is not None
    failures = failed_at = 0
    while True:
        on_replay()
        if structure.engine == "firecrawl":
            walk = tour_visits(pages.firecrawl, request.url, structure, trust_selector=trusted)
        else:
            tab, total = Tab(pages, structure.plan), request.extraction.check_total
            actions = ActionWalk(
                tab, structure, position, trust_selector=trusted, check_total=total
            )
            walk = actions.visits(request.url)
        step = 0
        try:
            while True:
                visit = next(walk)
                step, position.page = step + 1, position.page + 1
                yield visit
        except StopIteration as stop:
            ending: Ending = stop.value
            return ending
        except FetchError as error:
            failures, failed_at = (failures + 1 if step <= failed_at else 1), max(step, failed_at)
            if given_up := _wait_to_retry(pages, error, failures):
                if isinstance(error, ShortfallError):
                    return error.ending  # and the verdict holds it against the total
                if position.page == 0:
                    raise given_up from error
                position.failures.append(f"Page {step + 1} failed: {given_up}.")
                return Ending("page_not_found" if error.status in (404, 410) else "page_failed")


def _wait_to_retry(pages: Pages, error: FetchError, failures: int) -> FetchError | None:
    """Wait out the backoff, or return the failure if it is final."""
    if not isinstance(error, TransientError):
        return error
    try:
        pages.fetcher.wait(loop.submit(pages.fetcher.back_off(error, failures)))
    except FetchError as final:
        return final
    return None
