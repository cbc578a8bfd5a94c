"""Pages through a listing by Firecrawl's clicks and scrolls. It always starts from page one."""

from gleanery.core.errors import FetchError
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.reader import pager_of
from gleanery.fetch.firecrawl_reply import ActionsRefusedError
from gleanery.html.document import Document
from gleanery.scrape.firecrawl.pages import FirecrawlPages, parsed
from gleanery.scrape.firecrawl.tour import Route, opening_of, take_tour
from gleanery.scrape.structure import BY_ACTION, Structure
from gleanery.scrape.walk import Ending, Visit, Walk

NO_ACTIONS = (
    "This Firecrawl does not click or scroll, as a self-hosted one cannot. --engine browser can."
)


def first_page_of(pages: FirecrawlPages, url: str, structure: Structure) -> Document:
    """Page one, from the request that the walk will need in any case."""
    if not pages.has(url) and structure.pagination.strategy in (*BY_ACTION, "none"):
        try:
            captures = pages.tour(url, Route.of(structure).moves)
        except ActionsRefusedError:
            return pages.listing(url, structure.plan, keep=True)
        pages.keep(url, parsed(opening_of(url, captures)))
    return pages.listing(url, structure.plan, keep=True)


def needs_tour(pages: FirecrawlPages, url: str, structure: Structure) -> bool:
    """A single page may have grown a pager of any kind since it was learned."""
    if structure.pagination.strategy != "none":
        return structure.pagination.strategy in BY_ACTION
    document = first_page_of(pages, url, structure)
    pager = pager_of(document, extract(document, structure.plan))
    return not pager.next_url and (document.has_scripts or pager.scripted is not None)


def tour_visits(
    pages: FirecrawlPages, url: str, structure: Structure, *, trust_selector: bool
) -> Walk:
    try:
        tour = take_tour(pages, url, Route.of(structure), trust_selector=trust_selector)
    except ActionsRefusedError:
        return (yield from _without_actions(pages, url, structure))
    except FetchError:
        if pages.has(url):  # page one is paid for
            yield _page_one(pages, url, structure)
        raise
    finally:
        pages.forget_tour(url)
    for view in tour.views:
        yield Visit(
            view.document, view.rows if structure.pagination.strategy == "spa" else view.fresh
        )
    if isinstance(tour.ending, FetchError):
        raise tour.ending
    return tour.ending


def _without_actions(pages: FirecrawlPages, url: str, structure: Structure) -> Walk:
    visit = _page_one(pages, url, structure)
    yield visit
    if structure.pagination.strategy in BY_ACTION or pager_of(visit.document, visit.rows).scripted:
        note = f"More items are loaded by the page's scripts. {NO_ACTIONS}"
        return Ending("needs_browser", complete=False, message=note)
    return Ending("no_next_link")


def _page_one(pages: FirecrawlPages, url: str, structure: Structure) -> Visit:
    document = pages.listing(url, structure.plan)
    if rows := extract(document, structure.plan):
        return Visit(document, rows)
    raise FetchError(url, "it has none of the listing's items")
