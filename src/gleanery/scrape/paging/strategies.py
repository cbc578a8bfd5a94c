"""Chooses the way of paging that a Source's strategy and engine call for."""

from collections.abc import Callable, Generator

from gleanery.core import loop
from gleanery.core.errors import FetchError, MissingPartError
from gleanery.extract.listing.extraction import extract
from gleanery.fetch.errors import TransientError, is_not_found
from gleanery.html.document import Document
from gleanery.scrape.data.discovery import describe_api_failure, may_read_own_api
from gleanery.scrape.ending import StopReason
from gleanery.scrape.page_status import require_first_page
from gleanery.scrape.pages import Pages
from gleanery.scrape.paging import by_firecrawl
from gleanery.scrape.paging.by_api import ApiWalk, split_into_screens
from gleanery.scrape.paging.by_browser import BrowserWalk, ShortfallError
from gleanery.scrape.paging.by_link import LinkWalk, load_listing_page
from gleanery.scrape.paging.walk import ListingPage, Walk, WalkPosition
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.structure import BY_ACTION, Structure


def walk_listing(
    pages: Pages,
    request: ScrapeRequest,
    structure: Structure,
    position: WalkPosition,
    on_replay: Callable[[], None],
) -> Walk:
    """The listing's pages from `position` on. `on_replay` is told of each return to page one."""
    if structure.is_data:
        return (yield from ApiWalk(pages, request.url, structure, position).walk())
    if structure.api and may_read_own_api(request) and not position.api_failure:
        outcome = yield from _walk_own_api(pages, request, structure, position, on_replay)
        if isinstance(outcome, StopReason):
            return outcome
        position.api_failure = describe_api_failure(outcome)
        position.restart(request.url)
        on_replay()
    try:
        return (yield from _walk_pages(pages, request, structure, position, on_replay))
    except (MissingPartError, FetchError) as error:
        if not position.api_failure:
            raise
        position.add_failure(1, error)  # the rows that the API gave are kept
        return StopReason("page_failed")


def _walk_own_api(
    pages: Pages,
    request: ScrapeRequest,
    structure: Structure,
    position: WalkPosition,
    on_replay: Callable[[], None],
) -> Generator[ListingPage, None, StopReason | str]:
    """Returns why the API failed, if it did not give the whole listing."""
    size = structure.content_structure.items_per_page
    counts_screens = bool(request.extraction.page_count and size) and structure.strategy != "none"
    if counts_screens and position.page:  # the last answer may have been stored only in part
        position.restart(request.url)
        on_replay()
    walk = ApiWalk(pages, request.url, structure, position).walk()
    try:
        stop = yield from split_into_screens(walk, size) if counts_screens else walk
    except FetchError as error:
        return str(error)
    if position.failures or stop.is_cut_short:
        return [*position.failures, stop.message][0].rstrip(".")
    if position.is_promised and request.extraction.check_total:
        return f"it ended after {position.records:,} records, though it states more"
    return stop


def _walk_pages(
    pages: Pages,
    request: ScrapeRequest,
    structure: Structure,
    position: WalkPosition,
    on_replay: Callable[[], None],
) -> Walk:
    if request.is_file:
        document = pages.get(request.url)
        position.page = 1
        yield ListingPage(document, extract(document, structure.plan), is_last=True)
        return StopReason("end_of_file")
    if not _needs_actions(pages, request.url, structure):
        return (yield from LinkWalk(pages, request, structure, position).walk())

    def start_walk() -> Walk:
        on_replay()
        if structure.engine == "firecrawl":
            return by_firecrawl.walk(pages.firecrawl, request, structure)
        return BrowserWalk(pages, request, structure, position).walk()

    return (yield from _walk_with_restarts(pages, position, start_walk))


def load_first_page(
    pages: Pages, url: str, structure: Structure, last_landing: str | None = None
) -> Document:
    """Page one as the Source's engine gets it, whether or not the selectors still fit.

    `last_landing` is where it was, after any redirects, in the recipe's last good run.
    """

    def load() -> Document:
        if structure.engine == "firecrawl":
            by_firecrawl.prefetch_first_page(pages.firecrawl, url, structure)
        document = load_listing_page(pages, url, structure.engine, structure.plan, keep=True)
        rows, is_rendered = extract(document, structure.plan), structure.engine != "http"
        require_first_page(document, rows, last_landing or url, is_rendered=is_rendered)
        return document

    return pages.retry_until_ok(url, load)


def _needs_actions(pages: Pages, url: str, structure: Structure) -> bool:
    if structure.strategy != "none":
        return structure.strategy in BY_ACTION
    # A single page that scripts fill may have grown a pager of any kind since it was learned.
    if structure.engine == "firecrawl":
        return by_firecrawl.may_have_scripted_pager(pages.firecrawl, url, structure)
    return structure.engine == "browser"


def _walk_with_restarts(pages: Pages, position: WalkPosition, start: Callable[[], Walk]) -> Walk:
    """A failed click is not repeated, since the page may have moved on: the walk starts again."""
    failures = furthest = 0
    while True:
        walk, pages_read = start(), 0
        try:
            while True:
                page = next(walk)
                pages_read += 1
                position.page += 1
                yield page
        except StopIteration as end:
            stop: StopReason = end.value
            return stop
        except FetchError as error:
            # A walk that got further than the ones before it has all its attempts again.
            failures = 1 if pages_read > furthest else failures + 1
            furthest = max(pages_read, furthest)
            if final := _wait_to_retry(pages, error, failures):
                if isinstance(error, ShortfallError):
                    return error.stop  # and the verdict holds it against the total
                if position.page == 0:
                    raise final from error
                position.add_failure(pages_read + 1, final)
                return StopReason("page_not_found" if is_not_found(error) else "page_failed")


def _wait_to_retry(pages: Pages, error: FetchError, failures: int) -> FetchError | None:
    """Wait out the backoff, or return the failure if it is final."""
    if not isinstance(error, TransientError):
        return error
    try:
        pages.fetcher.wait(loop.submit(pages.fetcher.back_off(error, failures)))
    except FetchError as final:
        return final
    return None
