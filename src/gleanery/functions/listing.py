"""`read_listing`."""

from dataclasses import dataclass, field
from typing import Any

from gleanery.core.records import utc_now
from gleanery.core.values.context import Context
from gleanery.extract.listing.reader import read_page
from gleanery.extract.listing.typed import typed_row
from gleanery.functions.given import given_page


@dataclass(frozen=True)
class Listing:
    """One page of a listing."""

    items: list[dict[str, Any]]
    """The typed rows, all with the same keys. Empty if the page holds no list."""
    next_url: str | None
    displayed: list[dict[str, Any]] = field(default_factory=list, repr=False)
    """The same rows as the page words them."""


def read_listing(html: bytes | str, url: str, *, encoding: str | None = None) -> Listing:
    """Find the main list and the next page in a page's HTML. Nothing is fetched.

    `url` is the page's address, against which links are resolved. `encoding` is the charset of
    the HTTP header, if there was one.
    """
    document = given_page(html, url, encoding)
    context = Context(document.culture, utc_now())
    reading = read_page(document, context)
    fields = reading.plan.fields if reading.plan else ()
    shown = [f.name for f in fields if f.type != "currency"]
    return Listing(
        items=[typed_row(row.cells, fields, context) for row in reading.rows],
        next_url=reading.pager.next_url,
        displayed=[{name: row.cells.get(name) for name in shown} for row in reading.rows],
    )
