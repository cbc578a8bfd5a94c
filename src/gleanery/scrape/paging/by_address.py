"""Walks one of a recipe's several addresses, by what was learned on another."""

from collections.abc import Callable

from gleanery.core.errors import FetchError, MissingPartError, UsageError
from gleanery.core.urls import without_fragment
from gleanery.extract.data.answers import find_signs_of_last_page
from gleanery.extract.data.parsing import DataError
from gleanery.extract.data.requests import DataRequest
from gleanery.extract.listing.analysis import has_only_scripted_pager
from gleanery.extract.listing.extraction import Row, extract
from gleanery.extract.pagination.page_urls import PLACEHOLDER
from gleanery.html.document import Document
from gleanery.scrape.addresses import ListingAddress
from gleanery.scrape.data.loading import DataLoader, first_request
from gleanery.scrape.ending import NO_RESULTS, StopReason
from gleanery.scrape.page_status import are_suggestions
from gleanery.scrape.pages import Pages
from gleanery.scrape.paging.strategies import load_first_page, walk_listing
from gleanery.scrape.paging.walk import Walk, WalkPosition
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.structure import Structure


def walk_address(
    pages: Pages,
    request: ScrapeRequest,
    address: ListingAddress,
    structure: Structure,
    position: WalkPosition,
    on_replay: Callable[[], None],
) -> Walk:
    """A failure of its first page ends only this walk."""
    request = request.model_copy(update={"url": address.url})
    structure = adapt_paging(structure, address.url)
    try:
        pages.use_form(address.url, address.fill)
        if structure.is_data:
            structure = _fit_to_first_answer(pages, address.url, structure)
        elif structure.engine != "browser" and (not position.page or structure.strategy == "none"):
            first = load_first_page(pages, address.url, structure)
            rows = extract(first, structure.plan)
            if are_suggestions(first, rows):
                return StopReason("no_results", NO_RESULTS)
            if request.overrides.engine is None and _has_unknown_pager(first, rows, structure):
                structure.engine = "browser"
        return (yield from walk_listing(pages, request, structure, position, on_replay))
    except (FetchError, DataError, MissingPartError, UsageError) as error:
        position.add_failure(position.page + 1, error)
        return StopReason("page_failed")


def adapt_paging(structure: Structure, url: str) -> Structure:
    """The pages' template holds for another address only if the number is in the query."""
    adapted = structure.model_copy(deep=True)
    navigation, marker = adapted.navigation, "0PAGE0"
    if navigation.href_template and navigation.page_param and navigation.start_page in (0, 1):
        numbered = DataRequest(without_fragment(url)).with_parameter(navigation.page_param, marker)
        if navigation.page_param not in DataRequest(url).parameters:
            navigation.href_template = numbered.url.replace(marker, PLACEHOLDER)
            return adapted
    navigation.href_template = None
    return adapted


def _fit_to_first_answer(pages: Pages, url: str, structure: Structure) -> Structure:
    """The address that was learned may have been too short to show how the API pages."""
    api, loader = structure.api, DataLoader(pages)
    if api and api.paging.kind == "none":
        first = loader.load_records(first_request(api, url), api, keep=True)
        paging = loader.find_paging(first, api, may_invent=True) or find_signs_of_last_page(first)
        structure.api = api.model_copy(update={"paging": paging})
    return structure


def _has_unknown_pager(document: Document, rows: list[Row], structure: Structure) -> bool:
    """The address that was learned may have been too short to show the site's scripted pager."""
    if structure.strategy != "none" or structure.engine != "http" or not document.has_scripts:
        return False
    return has_only_scripted_pager(document, rows)
