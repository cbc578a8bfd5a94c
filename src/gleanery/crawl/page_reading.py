"""Turns a document into what a crawl keeps of it, and the links that it goes on by."""

import hashlib
import re
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from gleanery.core.urls import is_web, resolve, same_site, without_anchor
from gleanery.crawl.addresses import (
    carried_token,
    page_key,
    tidied,
    without_sessions,
    without_token,
)
from gleanery.crawl.search_term import SearchTerm
from gleanery.html.document import Document
from gleanery.html.text import text_of

# Each kind of element, after a sign without which the page has none.
_RARER_LINKS = (
    (b"<area", "area[href]"),
    (b"next", "link[rel~=next i][href]"),
    (b"frame", "frame[src], iframe[src]"),
)
_STATED = (
    (b"ld+json", "script[type*='ld+json' i]"),
    (b"<time", "time[datetime]"),
    (b"itemprop", "meta[itemprop]"),
)
_PATH = re.compile(r"[\w./-][^:]*$|https?://\w")
_LINK_TARGET = re.compile(r"\]\([^)\s]*+")
_MOST_AROUND, _MOST_LINKS_AROUND = 400, 3


class Link(NamedTuple):
    key: str
    url: str
    score: float = 0.0


class Links(NamedTuple):
    found: list[Link]
    canonical: str | None
    session: str | None
    """The session id that the links carry, if it has no name that gives it away."""


def read_links(document: Document, key: str, search: SearchTerm | None) -> tuple[Links, list[str]]:
    """The links, also as the page writes them. `key` is the one that the page is known by."""
    scores: dict[str, float] = {}
    nodes = document.parser.css(
        ", ".join(["a[href]", *(kind for sign, kind in _RARER_LINKS if document.mentions(sign))])
    )
    references = list(map(_reference, nodes))
    addresses = {one: _address(document.base, one) for one in dict.fromkeys(references)}
    if search is None:
        scores = dict.fromkeys(filter(None, addresses.values()), 0)
    else:
        for node, reference in zip(nodes, references, strict=True):
            if url := addresses[reference]:
                score = search.score(url, _label(node), _around(node), document.title)
                scores[url] = max(score, scores.get(url, 0))
    session = _session(document.url, key, list(scores))
    found = [
        Link(page_key(without_token(url, session) if session else url), url, score)
        for url, score in scores.items()
    ]
    is_stated = document.mentions(b"canonical")
    stated = document.parser.css_first("head link[rel=canonical i][href]") if is_stated else None
    canonical = _address(document.base, _reference(stated)) if stated else None
    return Links(found, canonical, session), references


def content_hash(
    document: Document, markdown: str, references: list[str], session: str | None
) -> str:
    """Equal for pages that say the same, whatever their address, nonces and session ids."""
    pictures = document.parser.css("img[src]") if document.mentions(b"<img") else []
    kinds = ", ".join(kind for sign, kind in _STATED if document.mentions(sign))
    parts = [
        document.title,
        _LINK_TARGET.sub("", markdown),
        without_sessions("\n".join([*references, *map(_reference, pictures)]), session),
        *(node.html or "" for node in (document.parser.css(kinds) if kinds else ())),
    ]
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:32]


def _reference(node: LexborNode) -> str:
    attributes = node.attributes
    return without_anchor(attributes.get("href") or attributes.get("src") or "")


def _address(base: str, reference: str) -> str | None:
    # A path leads to one place from all the pages of a folder, which mostly share their links.
    if _PATH.match(reference) and "?" not in base and "#" not in base:
        base = base[: base.rfind("/") + 1] if base.count("/") > 2 else base
    return _resolved(base, reference) if reference else None


@lru_cache(maxsize=8192)
def _resolved(base: str, reference: str) -> str | None:
    url = resolve(base, reference)
    return tidied(url) if url and is_web(url) else None


def _session(url: str, key: str, links: list[str]) -> str | None:
    if not any(map(carried_token, (links[:5], links[-5:], links[len(links) // 2 :][:5]))):
        return None  # most pages are let off here, at little cost
    token = carried_token([link for link in links if same_site(link, url)])
    is_own_name = token is not None and token in url and page_key(url) == key
    return None if is_own_name else token


def _label(link: LexborNode) -> str:
    names = (link.attributes.get(name) for name in ("title", "aria-label"))
    images = (image.attributes.get("alt") for image in link.css("img[alt]"))
    return " ".join(filter(None, (text_of(link), *names, *images)))


def _around(link: LexborNode) -> str:
    """The text of the card or the sentence that the link is in. A menu is neither."""
    around, node = "", link.parent
    for _ in range(3):
        if node is None or node.tag == "body" or _has_many_children(node):
            break
        if len(node.css("a")) > _MOST_LINKS_AROUND or len(text := text_of(node)) > _MOST_AROUND:
            break
        around, node = text, node.parent
    return around


def _has_many_children(node: LexborNode) -> bool:
    return any(count > 12 for count, _ in enumerate(node.iter()))
