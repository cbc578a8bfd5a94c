"""The facts in a page's JSON-LD, microdata and meta tags, flat and under plain names.

A page may describe many schema.org things. Only the one that it is about is read.
"""

import html
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from gleanery.core.entities.found import as_list
from gleanery.core.errors import LimitError
from gleanery.core.text import clean, label_key
from gleanery.core.urls import without_fragment
from gleanery.extract.details.facts import MAX_VALUES, Fact, field_name, to_cell
from gleanery.extract.listing.plan import Cell
from gleanery.html.document import Document
from gleanery.html.structured_data import Thing, top_things
from gleanery.html.tree import split_words

_NEVER_MAIN = frozenset(
    """BreadcrumbList SiteNavigationElement WebSite ItemList ListItem SearchAction WPHeader
    WPFooter WPSideBar FAQPage Comment Offer AggregateRating PostalAddress Blog""".split()
)
# What a page may be about, unlike its owner, author or picture, which every page may describe.
_SUBJECTS = ("Product", "Event", "Article", "Posting", "Recipe", "Book", "Movie", "Artwork")
_MAX_THINGS = 2000
_IGNORED = frozenset(
    """url sameAs logo breadcrumb isPartOf hasPart potentialAction mainEntity mainEntityOfPage
    publisher review reviews comment isRelatedTo isSimilarTo isAccessoryOrSparePartFor hasVariant
    itemListElement subEvent subEvents superEvent articleBody text bestRating worstRating speakable
    priceCurrency currency unitCode unitText primaryImageOfPage thumbnailUrl thumbnail video
    shippingDetails hasMerchantReturnPolicy copyrightHolder priceValidUntil relatedLink
    interactionStatistic contactPoint""".split()
)
# Nested things whose properties are read. Of any other, only the name is.
_EXPANDED = frozenset(
    """offers priceSpecification aggregateRating reviewRating address geo location jobLocation
    baseSalary estimatedSalary value nutrition itemOffered itemReviewed contentLocation""".split()
)
_LEFT_OUT_OF_NAMES = frozenset(
    "offers priceSpecification aggregateRating address geo value nutrition itemOffered".split()
)
_PROPERTY_NAMES = {
    "name": "title", "headline": "title", "lowPrice": "price", "highPrice": "max_price",
    "ratingValue": "rating", "reviewRating.ratingValue": "rating", "itemCondition": "condition",
    "hiringOrganization": "company", "streetAddress": "street", "addressLocality": "city",
    "addressRegion": "region", "addressCountry": "country", "baseSalary": "salary",
    "baseSalary.minValue": "salary_min", "baseSalary.maxValue": "salary_max",
    "articleSection": "section", "recipeIngredient": "ingredients", "jobLocation": "location",
    "recipeInstructions": "instructions", "recipeYield": "yield", "inLanguage": "language",
    "artMedium": "medium", "eventStatus": "status", "eventAttendanceMode": "attendance_mode",
    "telephone": "phone", "gtin13": "gtin", "gtin12": "gtin", "gtin14": "gtin", "gtin8": "gtin",
}  # fmt: skip
_ITEM_FIELDS = frozenset(
    """price availability condition brand rating company employment_type location city region
    country salary salary_min salary_max salary_period author creator category section status
    start_date end_date date_published date_posted valid_through medium color material""".split()
)
_AMOUNTS = ("price", "lowPrice", "highPrice", "value", "minValue", "maxValue")
_TERM = re.compile(r"https?://schema\.org/(\w+)")
_MARKUP = re.compile(r"</?[a-z][a-z0-9]*[\s/>]", re.I)
_MAX_DEPTH = 4
_MAX_KEYS = 100
_MAX_FACTS = 200
_MAX_TEXT = 100_000
_META_NAMES = {
    "og:description": "description", "description": "description", "og:image": "image",
    "twitter:image": "image", "author": "author", "keywords": "keywords",
    "article:published_time": "date_published", "article:modified_time": "date_modified",
    "article:tag": "tags", "product:price:amount": "price", "og:price:amount": "price",
    "og:availability": "availability", "product:retailer_item_id": "sku",
}  # fmt: skip
_META_FAMILY = re.compile(
    r"(?:(?:article|product|book|music|video|event|place:location):|dc(?:terms)?\.|citation_)(.+)"
)
_IGNORED_META = re.compile(r"currency$|publisher$|title$|^citation_reference|^dc\.(?:format|type)")
_MAX_TAGS = 300


def read_schema_facts(document: Document, blocks: list[Any], title: str, kind: str) -> list[Fact]:
    """The facts of the main thing. `kind` is the blocks' syntax: `json-ld` or `microdata`."""
    graph = _ThingGraph(document, blocks, kind)
    facts = graph.read(graph.find_main(title), (), "")
    return [fact for fact in islice(facts, _MAX_FACTS) if fact.name]


class _ThingGraph:
    def __init__(self, document: Document, blocks: list[Any], kind: str) -> None:
        self._document, self._kind = document, kind
        things = self._things = list(islice(top_things(blocks), _MAX_THINGS))
        self._by_id = {t["@id"]: t for t in things if isinstance(t.get("@id"), str) and len(t) > 1}
        self._named_main = {id(self._resolve(_first(t.get("mainEntity")))) for t in things}
        self._type_counts = Counter(map(_type_of, things))
        self._budget = iter(range(_MAX_FACTS * 10))  # references may make a small graph endless

    def _resolve(self, value: Any) -> Any:
        """The thing itself, where the value only refers to it."""
        if isinstance(value, dict) and value.keys() <= {"@id", "@type"}:
            if isinstance(value.get("@id"), str):
                return self._by_id.get(value["@id"], value)
        return value

    def find_main(self, title: str) -> Thing:
        """The thing that the page is about, or an empty one. `title` is the page's own."""
        scores = [self._score(thing, label_key(title)) for thing in self._things]
        return self._things[scores.index(max(scores))] if any(scores) else {}

    def _score(self, thing: Thing, heading: str) -> float:
        kind = _type_of(thing)
        if not kind or kind in _NEVER_MAIN:
            return 0
        url = _first(thing.get("url"))
        url = self._document.link(url) if isinstance(url, str) else None
        is_here = url is not None and _url_path(url) == _url_path(self._document.url)
        points = _score_name(thing, heading) + 2 * is_here + 3 * (id(thing) in self._named_main)
        if kind.endswith("Page") or (kind == "ImageObject" and points):
            return 0.5
        is_alone = self._type_counts[kind] == 1 and (url is None or not heading)
        if kind.endswith(_SUBJECTS) and (points or is_alone):
            # A site calls any page an Article, also one that has a Product or an Event.
            return points + (0.75 if kind.endswith("Article") else 2.25)
        return points

    def read(self, thing: Thing, path: tuple[str, ...], currency: str) -> Iterator[Fact]:
        """The facts of the thing at `path`. `currency` is that of the things that hold it."""
        kind = self._kind
        currency = _first_text(thing, "priceCurrency", "currency", "salaryCurrency") or currency
        unit = _first_text(thing, "unitText", "unitCode")
        if unit and path and "Salary" in path[0]:
            source = f"{kind}:{path[0]}.unitText"
            yield Fact(source, "salary_period", unit.lower(), keep_if_constant=True)
        for (key, held), _ in zip(islice(thing.items(), _MAX_KEYS), self._budget, strict=False):
            here = (*path, key)
            values = [self._resolve(value) for value in as_list(held)[:MAX_VALUES]]
            if not values or not _is_wanted(here):
                continue
            if key == "additionalProperty":
                yield from _named_values(values, kind)
            elif key == "image":
                if url := self._document.link(_image_url(values[0])):
                    yield Fact(f"{kind}:image", "image", url, is_url=True)
            elif isinstance(values[0], dict) and _has_parts(key, values[0]):
                if len(path) < _MAX_DEPTH:
                    yield from self.read(values[0], here, currency)
            elif value := _property_value(here, values, currency, unit):
                source, name = f"{kind}:{'.'.join(here)[:200]}", _property_name(here)
                yield Fact(source, name, value, keep_if_constant=name in _ITEM_FIELDS)


def _score_name(thing: Thing, heading: str) -> int:
    stated = _first(thing.get("headline") or thing.get("name")) or ""
    name = label_key(html.unescape(str(stated))[:300])
    shorter, longer = sorted((name, heading), key=len)
    is_close = bool(shorter) and f" {shorter} " in f" {longer} " and len(shorter) * 3 > len(longer)
    return 2 * is_close + (name == heading)


def _first(value: Any) -> Any:
    return value[0] if isinstance(value, list) and value else value


def _type_of(thing: Thing) -> str:
    kind = _first(thing.get("@type"))
    return kind.rstrip("/").rpartition("/")[2] if isinstance(kind, str) else ""


def _url_path(url: str) -> str:
    """The address less its origin, which sites often state as that of another of their hosts."""
    return without_fragment(url).partition("//")[2].partition("/")[2].rstrip("/")


def _property_value(path: tuple[str, ...], values: list[Any], currency: str, unit: str) -> Cell:
    key, value = path[-1], to_cell([_to_text(_label_of(one)) for one in values])
    if not isinstance(value, str):
        return value
    if key in _AMOUNTS and value[:1].isdigit() and value[-1].isdigit():
        is_money = "price" in key.lower() or "Salary" in path[0]
        return f"{value} {currency if is_money else unit}".strip()
    return to_cell([word.strip() for word in value.split(",")]) if key == "keywords" else value


def _first_text(thing: Thing, *keys: str) -> str:
    return _to_text(_first(next(filter(None, map(thing.get, keys)), None)))


def _is_wanted(path: tuple[str, ...]) -> bool:
    key = path[-1]
    if key[:1] == "@" or key in _IGNORED or not key.isprintable():
        return False
    is_of_an_offer = path[-2:-1] == ("offers",) and key in ("name", "validFrom", "validThrough")
    return len(path) == 1 or not (is_of_an_offer or key in ("image", "description"))


def _has_parts(key: str, value: Thing) -> bool:
    return key in _EXPANDED or ("value" in value and key != "identifier")


def _label_of(value: Any) -> Any:
    """What stands for a thing within a thing: for a person or a brand, the name."""
    if not isinstance(value, dict):
        return value
    return _first(next((value[k] for k in ("@value", "value", "text", "name") if value.get(k)), ""))


def _image_url(image: Any) -> str:
    url = _first(image.get("url") or image.get("contentUrl")) if isinstance(image, dict) else image
    return clean(url) if isinstance(url, str) else ""


def _named_values(values: list[Any], kind: str) -> Iterator[Fact]:
    for held in (value for value in values if isinstance(value, dict)):
        label, value, unit = (_to_text(_first(held.get(k))) for k in ("name", "value", "unitText"))
        if value and (name := field_name(label[:60])):
            source = f"{kind}:additionalProperty.{label_key(label[:60])}"
            yield Fact(source, name, f"{value} {unit}".strip(), keep_if_constant=True)


def _property_name(path: tuple[str, ...]) -> str:
    keys = [key for key in path if key not in _LEFT_OUT_OF_NAMES] or [path[-1]]
    if len(keys) > 1 and keys[-1] == "name":
        keys.pop()
    if "address" in path[:-1] or "geo" in path:  # an item has one place, whatever holds it
        keys = keys[-1:] if path[-1] != "name" else ["address"]
    elif path[-1] == "address":
        keys = ["address"]
    known = _PROPERTY_NAMES.get(".".join(keys))
    words = (word for key in keys for word in split_words(_PROPERTY_NAMES.get(key, key)))
    return known or field_name(" ".join(words))


def _to_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, str | int | float):
        return ""
    text = html.unescape(str(value)[:_MAX_TEXT])
    if term := _TERM.fullmatch(text):
        return " ".join(split_words(term[1])).capitalize()
    if _MARKUP.search(text):
        try:
            return Document(text, "about:blank").tree.root.text
        except LimitError:
            return clean(text)  # too tangled to parse, so it stays as the page wrote it
    return clean(text)


def read_meta_facts(document: Document) -> Iterator[Fact]:
    stated = document.meta_tags
    for key, texts in islice(stated.items(), _MAX_TAGS):
        family = _META_FAMILY.fullmatch(key)
        name = _META_NAMES.get(key) or (field_name(family[1]) if family else "")
        if not name or _IGNORED_META.search(key):
            continue
        if name == "image" or name.endswith("_url"):
            if url := document.link(texts[0]):
                yield Fact(f"meta:{key}", name, url, is_url=True)
            continue
        if key.endswith(":amount"):
            currency = stated.get(key.removesuffix("amount") + "currency", [""])[0]
            texts, name = [f"{texts[0]} {currency}".strip()], name.removesuffix("_amount")
        elif name == "keywords":
            texts = [word.strip() for word in texts[0].split(",")]
        elif name == "description":
            texts = texts[:1]
        if value := to_cell([text for text in texts if not text.startswith(("http:", "https:"))]):
            trusted = name != "keywords"  # on most sites these are the site's
            is_kept = name in ("price", "availability")
            yield Fact(f"meta:{key}", name, value, trusted=trusted, keep_if_constant=is_kept)
