"""The things that a page describes in JSON-LD, microdata, RDFa, microformats or OpenGraph."""

import html
import json
import re
from typing import Any

from gleanery.core.entities.found import MAX_SOURCE_TEXT, as_list
from gleanery.core.text import clean
from gleanery.extract.entities.drafts import Draft, Props
from gleanery.extract.entities.page import Span, TextPage, split_page_title
from gleanery.html.structured_data import MicrodataReader, Syntax, read_json_ld
from gleanery.html.tree import Element

_CONFIDENCE = {"json-ld": 0.9, "microdata": 0.9, "microformats": 0.85, "opengraph": 0.7}
_MICROFORMAT = re.compile(r"\b(?:vevent|vcard|adr|hproduct|h-(?:event|card|product))\b")
_MAX_DEPTH = 12
_MAX_TEXT = 5_000
_MAX_VALUES = 100_000
_CONTAINERS = ("@graph", "itemListElement", "item", "mainEntity")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*+>|\\n")
_OPEN_GRAPH = {
    "startDate": ("event:start_time", "og:start_time", "event:start_date"),
    "endDate": ("event:end_time", "og:end_time", "event:end_date"),
    "description": ("og:description",),
    "url": ("og:url",),
    "image": ("og:image",),
    "location": ("event:location", "event:venue"),
    "address": ("business:contact_data:street_address", "og:street-address"),
    "telephone": ("business:contact_data:phone_number", "og:phone_number"),
    "isbn": ("book:isbn",),
    "brand": ("product:brand",),
}
_OPEN_GRAPH_KINDS = {"product": "Product", "book": "Book", "video.movie": "Movie"}


class PageMarkup:
    def __init__(self, page: TextPage) -> None:
        self._page = page
        self._budget = _MAX_VALUES  # references can multiply a small graph without end
        self._by_id: dict[str, Props] = {}
        self._things: list[Draft] = []
        blocks = read_json_ld(page.document)
        self._index(blocks)
        self._collect(self._normalize(blocks, ()), "json-ld", "")
        marked = [element for element in page.tree.elements if element.attributes]
        for syntax in _find_syntaxes(marked):
            reader = MicrodataReader(page.document, syntax, self._read_content)
            method = "microdata" if syntax == "rdfa" else syntax
            # An event that stands alone keeps its place in the text.
            for element, props in reader.read(marked, lift_events=True):
                self._collect(self._normalize(props, ()), method, "", page.lines.span(element))
        self._collect(self._normalize(_read_open_graph(page), ()), "opengraph", "")

    def of_kinds(self, kinds: frozenset[str]) -> list[Draft]:
        return [thing for thing in self._things if not kinds.isdisjoint(thing.kinds)]

    def _read_content(self, element: Element) -> str:
        if element.tag == "img":
            return self._page.document.link(element.get("src")) or ""
        start, end = self._page.lines.span(element)
        shown = self._page.lines.between(start, min(end, start + _MAX_TEXT))
        return shown or (element.text if element.end - element.index < 20 else "")

    def _index(self, blocks: list[Any]) -> None:
        pending = list(blocks)
        while pending:
            value = pending.pop()
            if isinstance(value, dict):
                if isinstance(key := value.get("@id"), str):
                    self._by_id[key] = self._by_id.get(key, {}) | value
                pending += value.values()
            elif isinstance(value, list):
                pending += value

    def _normalize(self, value: Any, above: tuple[Any, ...]) -> Any:
        """Follow references, drop prefixes and clean texts. `above` has the ids of the holders."""
        self._budget -= 1
        if len(above) > _MAX_DEPTH or self._budget < 0 or value is None:
            return None
        if isinstance(value, list):
            normalized = (self._normalize(one, (*above, None)) for one in value)
            return [one for some in normalized for one in as_list(some) if one]
        if not isinstance(value, dict):
            return _clean_text(value)
        if "@value" in value:
            return self._normalize(value["@value"], (*above, None))
        return self._normalize_thing(value, above)

    def _normalize_thing(self, value: Props, above: tuple[Any, ...]) -> Props:
        key = value.get("@id")
        is_reference = isinstance(key, str) and value.keys() <= {"@id", "@type"}
        if is_reference and key not in above and sum(map(bool, above)) < 3:
            value = self._by_id.get(str(key), value)
        props = {
            _local_name(name): cleaned
            for name, inner in value.items()
            if name != "@context" and (cleaned := self._normalize(inner, (*above, key)))
        }
        kinds = as_list(props.get("@type") or props.get("type"))
        names = map(_local_name, " ".join(kind for kind in kinds if isinstance(kind, str)).split())
        return props | {"@type": [name[:1].upper() + name[1:] for name in names]}

    def _collect(self, value: Any, method: str, role: str, span: Span | None = None) -> None:
        for props in as_list(value):
            if not isinstance(props, dict):
                continue
            if kinds := tuple(as_list(props.get("@type"))):
                shown = self._page.lines.between(*span) if span else ""
                source = (shown or _summarize(props))[:MAX_SOURCE_TEXT]
                thing = Draft(kinds, props, method, _CONFIDENCE[method], source, [], span)
                thing.role = role
                self._things.append(thing)
            for name, inner in props.items():
                if name in ("subEvent", "subEvents"):
                    _inherit(props, as_list(inner))
                self._collect(inner, method, role if name in _CONTAINERS else name)


def _find_syntaxes(elements: list[Element]) -> list[Syntax]:
    """Those in which the page may mark a thing. Most pages have none, and this is quick."""
    attributes = {name for element in elements for name in element.attributes}
    classes = " ".join({element.attributes.get("class") or "" for element in elements})
    used: dict[Syntax, object] = {
        "microdata": attributes & {"itemscope", "itemtype"},
        "rdfa": "typeof" in attributes,
        "microformats": _MICROFORMAT.search(classes),
    }
    return [syntax for syntax in used if used[syntax]]


def _inherit(event: Props, sub_events: list[Any]) -> None:
    """Give sub-events the name, place and status of their event, where they have none."""
    for part in sub_events:
        if isinstance(part, dict):
            part |= {key: event[key] for key in ("name", "location") if key in event} | part
            part.setdefault("eventStatus", event.get("eventStatus"))


def _read_open_graph(page: TextPage) -> Props | None:
    props: Props = {
        name: next(filter(None, map(page.document.meta, keys)), None)
        for name, keys in _OPEN_GRAPH.items()
    }
    kind = "Event" if props["startDate"] else _OPEN_GRAPH_KINDS.get(page.document.meta("og:type"))
    title, site = page.document.meta("og:title"), page.document.meta("og:site_name")
    if len(parts := split_page_title(title)) > 1 and parts[-1] == site:
        title = title.removesuffix(site).rstrip(" -–—|·•@")
    offer = {
        name: page.document.meta(f"product:price:{key}") or page.document.meta(f"og:price:{key}")
        for name, key in (("price", "amount"), ("priceCurrency", "currency"))
    }
    return props | {"@type": kind, "name": title, "offers": offer} if kind else None


def _clean_text(value: object) -> str:
    text = str(value)
    if "&" in text:
        text = html.unescape(html.unescape(text))
    text = clean(_TAG.sub(" ", text))
    return "" if text in ("null", "undefined") else text


def _local_name(name: str) -> str:
    return re.split("[/:#]", name.rstrip("/"))[-1]


def _summarize(props: Props) -> str:
    """What a curator would want to see of a thing, with the longest text last."""
    shown = {k: v for k, v in props.items() if k not in ("image", "@id", "@graph", "subEvent")}
    ordered = sorted(shown.items(), key=lambda pair: pair[0] == "description")
    return json.dumps(dict(ordered), ensure_ascii=False)
