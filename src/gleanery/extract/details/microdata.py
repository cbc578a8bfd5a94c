"""A page's microdata, in the shape that JSON-LD has."""

from typing import Any

from gleanery.core.text import clean
from gleanery.extract.details.heading import is_small
from gleanery.extract.details.zones import Zones
from gleanery.extract.listing.cells import read_cell
from gleanery.html.document import Document
from gleanery.html.tree import Element

_MAX_PROPERTIES = 1000
_LINKED = ("url", "image", "contentUrl", "thumbnailUrl", "availability", "itemCondition")


def microdata_things(document: Document, zones: Zones) -> list[dict[str, Any]]:
    """The outermost things, leaving out those in rails and menus."""
    root = document.parser.root
    page: dict[str, Any] = {"@type": (root.attributes.get("itemtype") if root else "") or "WebPage"}
    things = [page]
    scopes = [(document.tree.root, page)]
    marked = [e for e in zones.readable if "itemscope" in e.attributes or e.get("itemprop")]
    for element in marked[:_MAX_PROPERTIES]:
        while not scopes[-1][0].contains(element):
            scopes.pop()
        owner, names = scopes[-1][1], element.get("itemprop").split()[:4]
        value: Any
        if "itemscope" in element.attributes:
            value = {"@type": element.get("itemtype")}
            scopes.append((element, value))
            if not names or owner is page:
                things.append(value)
                continue
        else:
            value = _value(document, element, names)
        for name in names if value else ():
            if not name.startswith("@"):
                owner.setdefault(name, []).append(value)
    return things


def _value(document: Document, element: Element, names: list[str]) -> str:
    for attribute in ("content", "datetime"):
        if stated := clean(element.get(attribute)):
            return stated
    if element.tag == "img":
        return read_cell(document, element.node, "src")
    if element.tag == "link" or (element.tag == "a" and any(name in _LINKED for name in names)):
        return read_cell(document, element.node, "href")
    if element.tag in ("data", "meter") and element.get("value"):
        return clean(element.get("value"))
    return element.text if is_small(element, 20_000) else ""
