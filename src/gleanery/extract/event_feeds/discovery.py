"""Finds the feeds that a page announces or links to, or that its platform is known to have.

This runs on every page of a crawl, so each search is first ruled out by a test of the bytes.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from selectolax.lexbor import LexborNode

from gleanery.core.text import fold_words
from gleanery.core.urls import is_web, origin, resolve, same_site, without_anchor
from gleanery.core.word_lists import load_toml, words_in
from gleanery.extract.event_feeds.formats import WEBCAL, without_webcal
from gleanery.html.document import Document

FeedRank = Literal["platform", "calendar", "events", "file", "news"]
"""From the best: a platform's JSON, a whole calendar, RSS about events, an iCalendar file that may
hold only one event, and any other RSS."""

_CALENDAR_URL = re.compile(
    r"[./=](?:ics|ical|icalendar)(?:\.php|\.aspx)?/?(?:$|[?&])|[?&](?:outlook-)?(?:ical|ics)(?:=|$)"
    r"|/(?:ics|ical)/",
    re.I,
)
_RSS_URL = re.compile(r"[./=](?:rss|atom)(?:\.xml)?/?(?:$|[?&])|/feed(?:\.xml)?/?$", re.I)
_MAYBE_TOPIC = re.compile(r"/[^?]+/(?:rss|atom|feed)/?")  # as /tag/atom is
_ADDRESS_SIGN = re.compile(r"i[cC](?:s|al)|IC[SA]|rss|RSS|atom|feed")  # quick to rule out
_JSON_URL = re.compile(r"/tribe/events/v1/events|[?&]format=json\b")
_CALENDAR_TEXT = re.compile(
    r"(?:\w+ (?:\w+ )?)?i(?:cal|calendar)(?: \w+)?|(?:download )?ics(?: file)?"
    r"|add to (?:my |your )?calendar"
)
_TEXT_SIGNS = (b">ical", b" ical", b">ics<", b"to calendar", b"text/calendar", b'.ics"', b"webcal")
_WORDPRESS_API = re.compile(r"(.*/tribe/events/v1)(?:/|$)")
_NEWS_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json")
_LONGEST_LABEL = 60


class FeedLink(NamedTuple):
    url: str
    rank: FeedRank
    is_announced: bool = False
    """Whether the page offers it as its own, so that it may be on another host."""


def find_feeds(document: Document, links: Iterable[str]) -> list[FeedLink]:
    """`links` are the addresses of the page's ordinary links."""
    found: dict[str, FeedLink] = {}
    by_address = filter(None, map(_judge_address, filter(_ADDRESS_SIGN.search, links)))
    for link in (*_announced(document), *_labelled(document), *by_address):
        found.setdefault(link.url, link)
    return list(found.values())


def looks_like_feed(url: str) -> bool:
    return any(form.search(_after_host(url)) for form in (_CALENDAR_URL, _RSS_URL, _JSON_URL))


def _announced(document: Document) -> Iterator[FeedLink]:
    if document.mentions(b"alternate") or document.mentions(b"/tribe/events/"):
        for node in document.parser.css("link[href]:not([rel=stylesheet], [hreflang])"):
            if link := _judge_head_link(document, node):
                yield link
    if document.mentions(b"collection-type-events"):  # Squarespace
        if document.parser.css_first("body[class*=collection-type-events]:not(.view-item)"):
            yield FeedLink(f"{document.url.partition('?')[0]}?format=json", "platform")


def _judge_head_link(document: Document, node: LexborNode) -> FeedLink | None:
    stated = {name: value or "" for name, value in node.attributes.items()}
    kind = stated.get("type", "").partition(";")[0].strip().lower()
    is_feed = "alternate" in stated.get("rel", "").lower() and kind in (
        "text/calendar",
        *_NEWS_TYPES,
    )
    if not (is_feed or "/tribe/events/" in stated["href"]):
        return None
    if not (url := _resolve(document, stated["href"])):
        return None
    if api := _WORDPRESS_API.match(url):
        return FeedLink(f"{api[1]}/events{'&' if '?' in api[1] else '?'}per_page=50", "platform")
    if kind == "text/calendar":
        return FeedLink(url, "calendar", is_announced=True)
    words = set(fold_words(f"{_after_host(url)} {stated.get('title', '')}"))
    if not is_feed or words & _words("comments"):
        return None
    return FeedLink(url, "events", True) if words & _words("events") else FeedLink(url, "news")


def _labelled(document: Document) -> Iterator[FeedLink]:
    """The links to calendars whose scheme, attributes or text say what they are."""
    if not any(map(document.mentions, _TEXT_SIGNS)):
        return
    for node in document.parser.css("a[href]"):
        stated = {name: value or "" for name, value in node.attributes.items()}
        href, text = stated["href"], node.text(separator=" ")
        is_webcal = WEBCAL.match(href) is not None
        is_calendar = (
            is_webcal
            or stated.get("type") == "text/calendar"
            or stated.get("download", "").endswith(".ics")
            or _CALENDAR_URL.search(_after_host(href))
            or (
                len(text.strip()) < _LONGEST_LABEL
                and _CALENDAR_TEXT.fullmatch(" ".join(fold_words(text)))
            )
        )
        if is_calendar and (url := _resolve(document, href)) and url != document.url:
            is_whole = is_webcal or _names_whole_calendar(url, text)
            yield FeedLink(url, "calendar" if is_whole else "file", is_webcal)


@lru_cache(maxsize=8192)
def _judge_address(url: str) -> FeedLink | None:
    rest = _after_host(url)
    if _CALENDAR_URL.search(rest):
        return FeedLink(url, "calendar" if _names_whole_calendar(url, "") else "file")
    if _RSS_URL.search(rest) and not (words := set(fold_words(rest))) & _words("comments"):
        if words & _words("events"):
            return FeedLink(url, "events")
        return None if _MAYBE_TOPIC.fullmatch(rest) else FeedLink(url, "news")
    return None


def _names_whole_calendar(url: str, label: str) -> bool:
    """As `/events.ics` and "Subscribe" do, and `/events/12.ics` does not."""
    address = [
        w for w in fold_words(_after_host(url).removesuffix("=1")) if w not in ("ics", "ical")
    ]
    plural = _words("whole") | _words("events") - {"event"}
    return bool(plural.issuperset(address) or _words("whole") & {*fold_words(label), *address[-1:]})


def _resolve(document: Document, href: str) -> str | None:
    if WEBCAL.match(href):
        href = f"https://{without_webcal(href)}"
        if (url := resolve(href, href)) and same_site(url, document.url):
            href = href.replace("https", origin(document.url).scheme, 1)
    url = resolve(document.base, without_anchor(href)) if without_anchor(href) else None
    return url if url and is_web(url) else None


def _after_host(url: str) -> str:
    return "/" + url.split("/", 3)[-1] if "://" in url[:12] and url.count("/") > 2 else url


@cache
def _words(name: str) -> frozenset[str]:
    return frozenset(words_in(load_toml(__package__, "words.toml")[name]))
