"""The facts in a page's meta tags: OpenGraph, Dublin Core, citations."""

import re
from collections.abc import Iterator
from itertools import islice

from gleanery.extract.details.facts import Fact, cell_of, name_for
from gleanery.html.document import Document

_NAMES = {
    "og:description": "description", "description": "description", "og:image": "image",
    "twitter:image": "image", "author": "author", "keywords": "keywords",
    "article:published_time": "date_published", "article:modified_time": "date_modified",
    "article:tag": "tags", "product:price:amount": "price", "og:price:amount": "price",
    "og:availability": "availability", "product:retailer_item_id": "sku",
}  # fmt: skip
_FAMILY = re.compile(
    r"(?:(?:article|product|book|music|video|event|place:location):|dc(?:terms)?\.|citation_)(.+)"
)
_NO_FACT = re.compile(r"currency$|publisher$|title$|^citation_reference|^dc\.(?:format|type)")
_MAX_TAGS = 300


def meta_facts(document: Document) -> Iterator[Fact]:
    stated = document.meta_tags
    for key, texts in islice(stated.items(), _MAX_TAGS):
        family = _FAMILY.fullmatch(key)
        name = _NAMES.get(key) or (name_for(family[1]) if family else "")
        if not name or _NO_FACT.search(key):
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
        if value := cell_of([text for text in texts if not text.startswith(("http:", "https:"))]):
            trusted = name != "keywords"  # on most sites these are the site's
            yield Fact(
                f"meta:{key}", name, value, False, trusted, name in ("price", "availability")
            )
