"""Runs a selector that nobody has vouched for."""

from gleanery.core.errors import GleaneryError, UsageError
from gleanery.extract.listing.extraction import Row
from gleanery.html.css import check_selector
from gleanery.html.document import Document
from gleanery.html.tree import Element

_MAX_LENGTH = 200
_MAX_STEPS = 8


class Rejected(GleaneryError):
    """A proposal failed its trial. The message says why, as a clause."""


def require_sound(selector: str) -> None:
    # Nested searches and long chains can take the matcher minutes on a large page.
    is_costly = selector.count(":has(") > 1 or selector.count("~") > 1 or selector.count("*") > 2
    steps = max(len(part.replace(">", " ").split()) for part in selector.split(","))
    if len(selector) > _MAX_LENGTH or steps > _MAX_STEPS or is_costly:
        raise Rejected("it is too intricate")
    if not selector.isprintable():
        raise Rejected("it is not a CSS selector")
    try:
        check_selector(selector)
    except UsageError as error:
        raise Rejected("it is not a CSS selector") from error


def matches(document: Document, selector: str) -> list[Element]:
    require_sound(selector)
    found = [e for e in document.tree.elements_of(document.select(selector)) if not e.hidden]
    if not found:
        raise Rejected("it matches nothing that the page shows")
    return found


def elements_in(document: Document, rows: list[Row]) -> list[Element]:
    return document.tree.elements_of([part for row in rows for part in row.parts])


def is_within(element: Element, holders: set[Element]) -> bool:
    return element in holders or not holders.isdisjoint(element.ancestors())
