"""Reads the records that a page lists in JSON-LD."""

import html
from collections import defaultdict
from typing import Any

from gleanery.core.text import clean
from gleanery.html.document import Document
from gleanery.html.structured_data import read_json_ld

Record = dict[str, str]

_PROPERTIES = {
    "title": ("name", "headline", "title"),
    "link": ("url", "mainEntityOfPage.@id", "offers.url", "@id"),
    "price": ("offers.price", "offers.lowPrice", "offers.priceSpecification.price"),
    "date": ("startDate", "datePublished", "datePosted", "uploadDate", "dateCreated"),
    "author": ("author.name", "author", "creator.name"),
    "image": ("image.url", "image", "thumbnailUrl"),
    "description": ("description",),
    "location": ("location.name", "jobLocation.address.addressLocality", "address.addressLocality"),
    "company": ("hiringOrganization.name",),
    "brand": ("brand.name", "brand"),
    "sku": ("sku",),
    "rating": ("aggregateRating.ratingValue",),
}
URL_PROPERTIES = ("link", "image")
_PAGE_TYPES = {"BreadcrumbList", "SiteNavigationElement", "WebSite", "WebPage", "ImageObject"}
_CONTAINERS = ("@graph", "itemListElement", "mainEntity", "blogPost", "hasPart", "event", "events")


def find_listed_records(document: Document) -> list[Record]:
    """The largest set of like things in the page's JSON-LD, if there are at least two."""
    by_type: defaultdict[str, list[Record]] = defaultdict(list)
    pending = read_json_ld(document)[::-1]
    while pending:
        thing = pending.pop()
        if isinstance(thing, list):
            pending += thing[::-1]
        elif isinstance(thing, dict) and (kind := _read_text(thing, "@type")) not in _PAGE_TYPES:
            held = [thing[name] for name in _CONTAINERS if name in thing]
            if kind == "ListItem" and isinstance(thing.get("item"), dict):
                held = [{"name": thing.get("name"), "url": thing.get("url"), **thing["item"]}]
            if held:
                pending += held[::-1]
            elif "title" in (record := _read_record(document, thing)):
                by_type["Event" if kind.endswith("Event") else kind].append(record)
    largest = max(by_type.values(), key=len, default=[])
    return largest if len({tuple(record.values()) for record in largest}) > 1 else []


def _read_record(document: Document, thing: dict[str, Any]) -> Record:
    record = {}
    for name, paths in _PROPERTIES.items():
        value = next(filter(None, (_read_text(thing, path) for path in paths)), None)
        if name in URL_PROPERTIES:
            value = document.link(value)
        if value:
            record[name] = value
    if "price" in record:
        record["price"] = f"{record['price']} {_read_text(thing, 'offers.priceCurrency')}".strip()
    return record


def _read_text(thing: Any, path: str) -> str:
    for key in path.split("."):
        thing = thing.get(key) if isinstance(thing, dict) else None
        thing = thing[0] if isinstance(thing, list) and thing else thing
    return clean(html.unescape(str(thing))) if isinstance(thing, str | int | float) else ""
