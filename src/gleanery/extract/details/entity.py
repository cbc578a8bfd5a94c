"""Picks, of the things that a page describes in schema.org's terms, the one it is about."""

import html
from collections import Counter
from itertools import islice
from typing import Any

from gleanery.core.urls import without_fragment
from gleanery.extract.details.facts import label_key
from gleanery.html.document import Document
from gleanery.html.structured_data import Thing, top_things

_NEVER = frozenset(
    """BreadcrumbList SiteNavigationElement WebSite ItemList ListItem SearchAction WPHeader
    WPFooter WPSideBar FAQPage Comment Offer AggregateRating PostalAddress Blog""".split()
)
# What a page may be about, unlike its owner, author or picture, which every page may describe.
_SUBJECTS = ("Product", "Event", "Article", "Posting", "Recipe", "Book", "Movie", "Artwork")
_MAX_THINGS = 2000


class Graph:
    def __init__(self, blocks: list[Any]) -> None:
        self.things: list[Thing] = list(islice(top_things(blocks), _MAX_THINGS))
        self._by_id = {
            t["@id"]: t for t in self.things if isinstance(t.get("@id"), str) and t.keys() - {"@id"}
        }
        self._named_main = {id(self.resolved(first(t.get("mainEntity")))) for t in self.things}

    def resolved(self, value: Any) -> Any:
        """The thing itself, where the value only refers to it."""
        if isinstance(value, dict) and isinstance(value.get("@id"), str):
            return (
                self._by_id.get(value["@id"], value) if value.keys() <= {"@id", "@type"} else value
            )
        return value

    def main(self, document: Document, title: str) -> Thing | None:
        """`title` is the page's own, by which its subject is told from its neighbours."""
        kinds = Counter(map(_type_of, self.things))
        heading = label_key(title)

        def score(thing: Thing) -> float:
            kind = _type_of(thing)
            if not kind or kind in _NEVER:
                return 0
            name = label_key(
                html.unescape(str(first(thing.get("headline") or thing.get("name")) or ""))[:300]
            )
            shorter, longer = sorted((name, heading), key=len)
            is_named = (
                bool(shorter) and f" {shorter} " in f" {longer} " and len(shorter) * 3 > len(longer)
            )
            url = first(thing.get("url"))
            url = document.link(url) if isinstance(url, str) else None
            is_here = url is not None and _path(url) == _path(document.url)
            points = (
                2 * is_named + (name == heading) + 2 * is_here + 3 * (id(thing) in self._named_main)
            )
            if kind.endswith("Page") or kind == "ImageObject":
                return 0.5 if kind.endswith("Page") or points else 0
            if kind.endswith(_SUBJECTS):
                is_alone = kinds[kind] == 1 and (url is None or points > 0 or not heading)
                # A site calls any page an Article, also one that has a Product or an Event.
                return (
                    (points + 2 - 1.5 * kind.endswith("Article")) + 0.25
                    if points or is_alone
                    else 0
                )
            return points

        best = max(self.things, key=score, default=None)
        return best if best is not None and score(best) > 0 else None


def first(value: Any) -> Any:
    return value[0] if isinstance(value, list) and value else value


def _type_of(thing: Thing) -> str:
    kind = first(thing.get("@type"))
    return kind.rstrip("/").rpartition("/")[2] if isinstance(kind, str) else ""


def _path(url: str) -> str:
    """The address less its origin, which sites often state as that of another of their hosts."""
    return without_fragment(url).partition("//")[2].partition("/")[2].rstrip("/")
