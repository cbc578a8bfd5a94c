"""Reads what a page states about itself: in meta tags, JSON-LD, microdata, RDFa and microformats.

All but the meta tags give "things": dicts in the shape of JSON-LD, in schema.org's terms.
"""

import html
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Literal

from selectolax.lexbor import LexborHTMLParser, LexborNode

from gleanery.core.text import clean
from gleanery.html.text import text_of
from gleanery.html.tree import Element

if TYPE_CHECKING:
    from gleanery.html.document import Document

Thing = dict[str, Any]
Syntax = Literal["microdata", "rdfa", "microformats"]

JSON_LD_SELECTOR = "script[type='application/ld+json']"
"""What a recipe stores as the selector of items and fields that come from JSON-LD."""

_STRING = r'"(?:[^"\\]|\\.)*+"'
_COMMENTS_AND_COMMAS = re.compile(
    rf"({_STRING})|/\*[^*]*+\*/|//[^\n]*+|<!--|-->|,(?=\s*+[\]}}])", re.DOTALL
)
_BAD_ESCAPE = re.compile(r'(\\["\\/bfnrtu])|\\')
_INNER_QUOTES = re.compile(r'(?m)^([ \t]*+"[\w@]++" ?: ?")(.*)(",?[ \t\r]*)$')

_CURRENCY_IN_JSON = re.compile(r'"(?:price|salary)?currency"\s*:\s*"\s*([a-z]{3})\s*"', re.I)
_CURRENCY_ELEMENTS = (
    "[itemprop$=currency i], [property$=currency i], meta[name$=':currency' i], "
    "meta[name=currency i]"
)

_MICROFORMAT_TYPES = {
    "h-event": "Event", "vevent": "Event", "h-card": "Card", "vcard": "Card",
    "h-adr": "PostalAddress", "adr": "PostalAddress", "h-product": "Product", "hproduct": "Product",
}  # fmt: skip
_MICROFORMAT_PROPERTIES = {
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
_URL_PROPERTIES = frozenset(
    "url sameAs image logo contentUrl thumbnailUrl eventStatus availability itemCondition".split()
)
_MAX_NESTING = 30

_MAX_TAGS = 5_000
_WORKS = re.compile(
    r"Article|Posting|Report|Thesis|Book$|VideoObject|Episode|Dataset|Course$|Event$|Software"
)
_NO_TITLE = re.compile(r"(?i)(?:untitled|new)?\W*(?:document|page)?(?: \d)?|index|title|react app")
_SITE_NAME = re.compile(r"\s+[|·•–—»\\-]\s+|\s+::\s+")


def json_ld_sources(parser: LexborHTMLParser) -> list[str]:
    """The unparsed text of each JSON-LD script, for a quick search."""
    return [script.text() for script in parser.css("script[type*='ld+json' i]")]


def read_json_ld(document: "Document") -> list[Any]:
    """The values of all JSON-LD scripts, with the usual mistakes of templates repaired."""
    return [value for source in json_ld_sources(document.parser) for value in _parse_json(source)]


def top_things(blocks: list[Any]) -> Iterator[Thing]:
    """The things that stand at the top, in a graph, or as another's main entity."""
    pending = blocks[::-1]
    while pending:
        thing = pending.pop()
        if isinstance(thing, list):
            pending += thing[::-1]
        elif isinstance(thing, dict):
            yield thing
            pending += [thing[name] for name in ("mainEntity", "@graph") if name in thing]


def _parse_json(source: str) -> Iterator[Any]:
    """What cannot be repaired is skipped, as browsers and search engines do."""
    decoder = json.JSONDecoder(strict=False)
    for text in _repairs(source.strip()):
        values, at = [], 0
        with suppress(ValueError, RecursionError):
            while text[at : at + 1] in ("{", "["):
                value, at = decoder.raw_decode(text, at)
                values.append(value)
                while at < len(text) and text[at] in " \t\r\n,;":
                    at += 1
        if values:
            yield from values
            return


def _repairs(text: str) -> Iterator[str]:
    """The text as it is, and then with ever bolder repairs."""
    yield text
    if text.startswith(("{&quot;", "[{&quot;")):
        text = html.unescape(text)
    text = _BAD_ESCAPE.sub(lambda found: found[1] or "", text).removeprefix("<![CDATA[")
    yield _COMMENTS_AND_COMMAS.sub(lambda found: found[1] or "", text).strip()
    text = _INNER_QUOTES.sub(lambda m: m[1] + re.sub(r'(?<!\\)"', r'\\"', m[2]) + m[3], text)
    yield _COMMENTS_AND_COMMAS.sub(lambda found: found[1] or "", text).strip()


def currencies_in_page(parser: LexborHTMLParser) -> tuple[str, ...]:
    """The ISO codes that the page gives its prices, in any syntax or in meta tags."""
    codes = (code for text in json_ld_sources(parser) for code in _CURRENCY_IN_JSON.findall(text))
    return tuple(sorted({*map(str.upper, codes), *currencies_within(parser)}))


def currencies_within(root: LexborHTMLParser | LexborNode) -> set[str]:
    texts = (node.attributes.get("content") or node.text() for node in root.css(_CURRENCY_ELEMENTS))
    return {code for text in texts if re.fullmatch("[A-Z]{3}", code := text.strip().upper())}


class MicrodataReader:
    """Reads the things that a page marks in attributes, in one syntax.

    `read_content` gives the value of an element that states none in an attribute: its text, or
    the URL of an image.
    """

    def __init__(
        self, document: "Document", syntax: Syntax, read_content: Callable[[Element], str]
    ) -> None:
        self._document, self._syntax, self._read_content = document, syntax, read_content

    def read(
        self, elements: Iterable[Element], *, page: Thing | None = None, lift_events: bool = False
    ) -> list[tuple[Element, Thing]]:
        """The outermost things among the elements, which are in document order.

        Properties outside any thing are added to `page`. With `lift_events`, an event counts as
        outermost even inside another thing, such as a list.
        """
        scopes: list[tuple[Element, Thing]] = []
        outermost = []
        for element in elements:
            while scopes and not scopes[-1][0].contains(element):
                scopes.pop()
            kind, names = self._type_and_properties(element, is_inside=bool(scopes))
            owner = scopes[-1][1] if scopes else page
            thing = None
            if kind is not None and len(scopes) < _MAX_NESTING:
                thing = {"@type": kind}
                if not (scopes and names) or (lift_events and kind.endswith("Event")):
                    outermost.append((element, thing))
                    names = [name for name in names if scopes and name.startswith("subEvent")]
                elif kind == "Card" and "location" in names:
                    thing["@type"] = "Place"
                scopes.append((element, thing))
            if owner is not None:
                self._add_properties(owner, names, element, thing)
        for element, card in outermost:
            if card["@type"] == "Card":
                _resolve_card(card, element)
        return outermost

    def _type_and_properties(
        self, element: Element, *, is_inside: bool
    ) -> tuple[str | None, list[str]]:
        """The type of the thing that the element opens, if any, and the properties it gives."""
        if self._syntax == "microdata":
            is_scope = "itemscope" in element.attributes or "itemtype" in element.attributes
            names = element.get("itemprop").split()[:4]
            return (element.get("itemtype") if is_scope else None), names
        if self._syntax == "rdfa":
            names = [name.rpartition(":")[2] for name in element.get("property").split()[:4]]
            return element.attributes.get("typeof"), names
        classes = element.get("class").split()
        kind = next(filter(None, map(_MICROFORMAT_TYPES.get, classes)), None)
        properties = filter(None, map(_microformat_property, classes)) if is_inside else ()
        return kind, list(dict.fromkeys(properties))

    def _add_properties(
        self, owner: Thing, names: list[str], element: Element, thing: Thing | None
    ) -> None:
        for name in names:
            if not name.startswith("@") and (value := thing or self._value(element, name)):
                owner.setdefault(name, []).append(value)

    def _value(self, element: Element, name: str) -> str:
        if stated := clean(element.get("content")) or clean(element.get("datetime")):
            return stated
        is_microformat_date = self._syntax == "microformats" and name.endswith("Date")
        if is_microformat_date and (date := self._microformat_date(element)):
            return date
        href = element.get("href").strip()
        if name == "email" and href.lower().startswith("mailto:"):
            return href.partition(":")[2].partition("?")[0]
        if element.tag == "link" or (href and name in _URL_PROPERTIES):
            return self._document.link(href) or ""
        if name == "eventStatus":  # hCalendar gives iCalendar's word in a title
            titles = (inner.get("title") for inner in self._document.tree.within(element)[:3])
            if title := next(filter(None, titles), element.get("resource")):
                return title
        if element.tag in ("data", "meter") and element.get("value"):
            return clean(element.get("value"))
        return self._read_content(element)

    def _microformat_date(self, element: Element) -> str:
        """A date in a `title`, or in parts with the class `value`."""
        inner = self._document.tree.within(element)[:20]
        if titled := [e.get("title") for e in inner if e.get("title")[:4].isdigit()]:
            return titled[0]
        parts = [e for e in inner if "value" in e.get("class").split()]
        return " ".join(e.get("datetime") or e.get("title") or e.text for e in parts)


def _microformat_property(class_name: str) -> str | None:
    prefix, _, rest = class_name.partition("-")
    if prefix in ("p", "u", "dt", "e"):
        return _MICROFORMAT_PROPERTIES.get(rest)
    return None if class_name in _PREFIXED_ONLY else _MICROFORMAT_PROPERTIES.get(class_name)


def _resolve_card(card: Thing, element: Element) -> None:
    """An h-card is of an organisation if it has no name other than that, and else of a person."""
    is_company = "legalName" in card and card.get("name") in (None, card["legalName"])
    card["@type"] = "Organization" if is_company else "Person"
    card.setdefault("name", card.get("legalName") or element.text[:200])


def read_meta_tags(
    parser: LexborHTMLParser, *, with_itemprop: bool = False
) -> dict[str, list[str]]:
    """The values of the meta tags, by their name or property in lower case."""
    tags: dict[str, list[str]] = {}
    for node in parser.css("meta[content]")[:_MAX_TAGS]:
        attributes = node.attributes
        name = attributes.get("property") or attributes.get("name")
        if not name and with_itemprop:
            name = attributes.get("itemprop")
        if name and (content := clean(html.unescape(attributes["content"] or ""))):
            tags.setdefault(clean(name).lower()[:80], []).append(content)
    return tags


class Metadata:
    """The bibliographic data of a page that is one work, such as an article or a video."""

    def __init__(self, document: "Document") -> None:
        self._document = document
        self._tags: dict[str, list[str]] = {}
        for name, values in read_meta_tags(document.parser, with_itemprop=True).items():
            usual_name = name.removeprefix("bepress_").replace("dcterms.", "dc.")
            self._tags.setdefault(usual_name, []).extend(filter(None, map(_strip_tags, values)))
        things = list(top_things(read_json_ld(document)))
        self._by_id = {t["@id"]: t for t in things if isinstance(t.get("@id"), str)}
        works = [thing for thing in things if _WORKS.search(str(thing.get("@type")).strip("[']"))]
        # Several of one type are a list on the page, and not the page itself.
        is_list = len({str(work.get("headline") or work.get("name")) for work in works}) > 2
        self._work: dict[str, Any] = works[0] if works and not is_list else {}

    def tags(self, *names: str) -> list[str]:
        """The values of the first of these tags that the page has."""
        return next(filter(None, map(self._tags.get, names)), [])

    def tag(self, *names: str) -> str:
        return next(iter(self.tags(*names)), "")

    def stated(self, name: str) -> list[str]:
        """A property of the work that the JSON-LD describes. People are given by name."""
        value = self._work.get(name)
        named = map(self._name_of, value if isinstance(value, list) else [value])
        texts = (_strip_tags(html.unescape(one)) for one in named if isinstance(one, str))
        return list(filter(None, texts))

    @property
    def title(self) -> str:
        """The work's title, without the site's name where that can be told."""
        if cited := self.tag("citation_title", "dc.title", "eprints.title"):
            return cited
        parser = self._document.parser
        node = parser.css_first("main h1, article h1") or parser.css_first("h1")
        heading, site = text_of(node) if node else "", self.tag("og:site_name")
        stated = [*self.stated("headline"), self.tag("og:title", "twitter:title")]
        named = (text for text in (*stated, self._document.title) if not _NO_TITLE.fullmatch(text))
        title = next(named, heading or self._document.title)
        parts = _SITE_NAME.split(title)
        if len(parts) > 1 and site == parts[-1]:
            return title.removesuffix(site).rstrip(" |·•–—»\\:-")
        is_longer_part = len(parts) > 1 and heading != site and len(heading) >= len(title) / 3
        return heading if is_longer_part and title.startswith(heading) else title

    def _name_of(self, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return value.get("name") or self._by_id.get(str(value.get("@id")), {}).get("name")


def _strip_tags(text: str) -> str:
    return clean(re.sub(r"</?(?:p|br|i|b|em|strong|sub|sup|jats:\w+)\s*/?>", " ", text))
