"""The facts in a schema.org thing: its nested properties, flat and under plain names."""

import html
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from gleanery.core.errors import LimitError
from gleanery.core.text import clean
from gleanery.extract.details.entity import Graph, first
from gleanery.extract.details.facts import MAX_VALUES, Fact, cell_of, label_key, name_for
from gleanery.html.document import Document
from gleanery.html.structured_data import Thing
from gleanery.html.tree import split_words

_PASSED_OVER = frozenset(
    """url sameAs logo breadcrumb isPartOf hasPart potentialAction mainEntity mainEntityOfPage
    publisher review reviews comment isRelatedTo isSimilarTo isAccessoryOrSparePartFor hasVariant
    itemListElement subEvent subEvents superEvent articleBody text bestRating worstRating speakable
    priceCurrency currency unitCode unitText primaryImageOfPage thumbnailUrl thumbnail video
    shippingDetails hasMerchantReturnPolicy copyrightHolder priceValidUntil relatedLink
    interactionStatistic contactPoint""".split()
)
# Of a thing within the main one, these are worth more than a name.
_SPELLED_OUT = frozenset(
    """offers priceSpecification aggregateRating reviewRating address geo location jobLocation
    baseSalary estimatedSalary value nutrition itemOffered itemReviewed contentLocation""".split()
)
_SILENT = frozenset(
    "offers priceSpecification aggregateRating address geo value nutrition itemOffered".split()
)
_NAMES = {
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
LASTING_NAMES = frozenset(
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


def thing_facts(document: Document, graph: Graph, thing: Thing, kind: str) -> list[Fact]:
    """`kind` says where the thing was stated: `json-ld` or `microdata`."""
    budget = iter(range(_MAX_FACTS * 10))  # references may make a small graph endless

    def walk(holder: Thing, path: tuple[str, ...], currency: str) -> Iterator[Fact]:
        stated = (
            holder.get("priceCurrency") or holder.get("currency") or holder.get("salaryCurrency")
        )
        currency = _text(first(stated)) or currency
        unit = _text(first(holder.get("unitText") or holder.get("unitCode")))
        if unit and path and "Salary" in path[0]:
            yield Fact(f"{kind}:{path[0]}.unitText", "salary_period", unit.lower(), lasting=True)
        for (key, held), _ in zip(islice(holder.items(), _MAX_KEYS), budget, strict=False):
            here = (*path, key)
            if (
                key[:1] == "@"
                or key in _PASSED_OVER
                or not key.isprintable()
                or not _is_wanted(here)
            ):
                continue
            values = [
                graph.resolved(v) for v in (held if isinstance(held, list) else [held])[:MAX_VALUES]
            ]
            if key == "additionalProperty":
                yield from _named_values(values, kind)
            elif (
                values
                and isinstance(values[0], dict)
                and key != "image"
                and _has_parts(key, values[0])
            ):
                if len(path) < _MAX_DEPTH:
                    yield from walk(values[0], here, currency)
            elif key == "image":
                if url := document.link(_address(first(values))):
                    yield Fact(f"{kind}:image", "image", url, is_url=True)
            elif value := cell_of([_text(_label_of(v)) for v in values]):
                if (
                    key in _AMOUNTS
                    and isinstance(value, str)
                    and value[-1].isdigit()
                    and value[0].isdigit()
                ):
                    is_money = "rice" in key or "Salary" in here[0]
                    value = f"{value} {currency if is_money else unit}".strip()
                elif key == "keywords" and isinstance(value, str):
                    value = cell_of([word.strip() for word in value.split(",")])
                name = _name(here)
                yield Fact(
                    f"{kind}:{'.'.join(here)[:200]}", name, value, lasting=name in LASTING_NAMES
                )

    return [fact for fact in islice(walk(thing, (), ""), _MAX_FACTS) if fact.name]


def _is_wanted(path: tuple[str, ...]) -> bool:
    if len(path) == 1:
        return True
    is_of_an_offer = path[-2] == "offers" and path[-1] in ("name", "validFrom", "validThrough")
    return not is_of_an_offer and path[-1] not in ("image", "description")


def _has_parts(key: str, value: Thing) -> bool:
    return key in _SPELLED_OUT or ("value" in value and key != "identifier")


def _label_of(value: Any) -> Any:
    """What stands for a thing within a thing: for a person or a brand, the name."""
    if not isinstance(value, dict):
        return value
    return first(next((value[k] for k in ("@value", "value", "text", "name") if value.get(k)), ""))


def _address(image: Any) -> str:
    url = first(image.get("url") or image.get("contentUrl")) if isinstance(image, dict) else image
    return clean(url) if isinstance(url, str) else ""


def _named_values(values: list[Any], kind: str) -> Iterator[Fact]:
    for held in values:
        if isinstance(held, dict):
            label, value, unit = (_text(first(held.get(k))) for k in ("name", "value", "unitText"))
            if value and (name := name_for(label[:60])):
                source = f"{kind}:additionalProperty.{label_key(label[:60])}"
                yield Fact(source, name, f"{value} {unit}".strip(), lasting=True)


def _name(path: tuple[str, ...]) -> str:
    keys = [key for key in path if key not in _SILENT] or [path[-1]]
    if len(keys) > 1 and keys[-1] == "name":
        keys.pop()
    if "address" in path[:-1] or "geo" in path:  # an item has one place, whatever holds it
        keys = keys[-1:] if path[-1] != "name" else ["address"]
    elif path[-1] == "address":
        keys = ["address"]
    known = _NAMES.get(".".join(keys))
    return known or name_for(" ".join(" ".join(split_words(_NAMES.get(k, k))) for k in keys))


def _text(value: Any) -> str:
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
