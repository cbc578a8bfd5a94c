"""A Source's paging, restated for engines that take a script of actions."""

from typing import Any

from gleanery.fetch.firecrawl_request import page_body, tour_body
from gleanery.fetch.options import Access, FetchOptions
from gleanery.scrape.firecrawl.tour import Route
from gleanery.scrape.structure import BY_ACTION, Structure

_USUAL = FetchOptions(Access("http://source.invalid"))


def engine_configs(structure: Structure) -> dict[str, Any]:
    """The body, less its URL, that a run with the default settings sends to Firecrawl.

    Pages with addresses need no actions: each is a request of its own.
    """
    if structure.pagination.strategy in (*BY_ACTION, "none"):
        return {"firecrawl": tour_body(_USUAL, Route.of(structure).moves, _USUAL.delay, None)}
    return {"firecrawl": page_body(_USUAL)}
