"""Things that are marked in attributes: microdata, RDFa Lite and microformats."""

from collections.abc import Iterator

from gleanery.extract.entities.draft import Props
from gleanery.extract.entities.page import Page
from gleanery.html.tree import Element

_ROOTS = {
    "h-event": "Event", "vevent": "Event", "h-card": "Card", "vcard": "Card",
    "h-adr": "PostalAddress", "adr": "PostalAddress", "h-product": "Product", "hproduct": "Product",
}  # fmt: skip
_CLASSES = {
    "name": "name", "summary": "name", "fn": "name", "org": "legalName", "start": "startDate",
    "dtstart": "startDate", "end": "endDate", "dtend": "endDate", "location": "location",
    "description": "description", "content": "description", "note": "description", "url": "url",
    "tel": "telephone", "email": "email", "adr": "address", "street-address": "streetAddress",
    "locality": "addressLocality", "region": "addressRegion", "postal-code": "postalCode",
    "country-name": "addressCountry", "bday": "birthDate", "job-title": "jobTitle",
    "author": "author", "organizer": "organizer", "performer": "performer", "price": "price",
    "status": "eventStatus",
}  # fmt: skip
_PREFIXED_ONLY = ("name", "start", "end", "content")
_LINKED = frozenset("url sameAs image logo contentUrl email eventStatus availability".split())
_MAX_TEXT = 5_000
_MAX_NESTING = 30


def marked_things(page: Page) -> Iterator[tuple[str, Props, Element]]:
    """Each outermost thing, with the method that marks it and its element."""
    marked = [element for element in page.tree.elements if element.attributes]
    for syntax in ("microdata", "rdfa", "microformats"):
        scopes: list[tuple[Element, Props]] = []
        outermost = []
        for element in marked:
            while scopes and not scopes[-1][0].contains(element):
                scopes.pop()
            kind, names = _marks(element, syntax, bool(scopes))
            owner = scopes[-1][1] if scopes else None
            value: Props | str = ""
            if kind is not None and len(scopes) < _MAX_NESTING:
                value = {"@type": kind}
                scopes.append((element, value))
                # An event in a page or a list stands alone, and so keeps its place in the text.
                if owner is None or not names or kind.endswith("Event"):
                    outermost.append((element, value))
                    names = [name for name in names if name.startswith("subEvent")]
                elif syntax == "microformats" and kind == "Card":
                    value["@type"] = "Place" if "location" in names else kind
            for name in names if owner is not None else ():
                assert owner is not None
                owner.setdefault(name, []).append(value or _value(page, element, name, syntax))
        for element, props in outermost:
            if props["@type"] == "Card":
                is_company = "legalName" in props and props.get("name") in (
                    None,
                    props["legalName"],
                )
                props["@type"] = "Organization" if is_company else "Person"
                props.setdefault("name", props.get("legalName") or element.text[:200])
            yield "microformats" if syntax == "microformats" else "microdata", props, element


def _marks(element: Element, syntax: str, is_inside: bool) -> tuple[str | None, list[str]]:
    """The kind of thing that the element opens, if any, and the properties that it gives."""
    if syntax == "microdata":
        is_scope = "itemscope" in element.attributes or "itemtype" in element.attributes
        return element.get("itemtype") if is_scope else None, element.get("itemprop").split()[:4]
    if syntax == "rdfa":
        names = [name.rpartition(":")[2] for name in element.get("property").split()[:4]]
        return element.attributes.get("typeof"), names
    classes = element.get("class").split()
    kind = next((_ROOTS[name] for name in classes if name in _ROOTS), None)
    names = []
    for name in classes if is_inside else ():
        prefix, _, rest = name.partition("-")
        key = rest if prefix in ("p", "u", "dt", "e") else "" if name in _PREFIXED_ONLY else name
        names += [_CLASSES[key]] if key in _CLASSES else []
    return kind, list(dict.fromkeys(names))


def _value(page: Page, element: Element, name: str, syntax: str) -> str:
    if stated := element.get("content") or element.get("datetime"):
        return stated
    if syntax == "microformats" and name.endswith("Date"):
        inner = page.tree.within(element)[:20]
        if titled := [e.get("title") for e in inner if e.get("title")[:4].isdigit()]:
            return titled[0]
        if parts := [e for e in inner if "value" in e.get("class").split()]:
            return " ".join(e.get("datetime") or e.get("title") or e.text for e in parts)
    if element.tag in ("link", "img") or (name in _LINKED and element.get("href")):
        return page.document.link(element.get("href") or element.get("src")) or ""
    if name == "eventStatus":  # hCalendar gives iCalendar's word in a title
        titles = (e.get("title") for e in (element, *page.tree.within(element)[:3]))
        if title := next(filter(None, titles), element.get("resource")):
            return title
    if element.tag in ("data", "meter") and element.get("value"):
        return element.get("value")
    start, end = page.lines.span(element)
    is_small = element.end - element.index < 20
    return page.lines.between(start, min(end, start + _MAX_TEXT)) or (
        element.text if is_small else ""
    )
