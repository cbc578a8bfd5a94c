"""Chooses the column that links to each item's own page."""

import re
from functools import lru_cache
from itertools import islice
from math import sqrt
from statistics import fmean
from urllib.parse import unquote

from gleanery.core.text import fold_words
from gleanery.core.word_lists import load_toml, phrase_pattern, words_in
from gleanery.extract.listing.choices import log_of
from gleanery.extract.listing.columns import ListColumn
from gleanery.extract.weights import Features, LinearModel
from gleanery.html.tree import HEADINGS, Element, split_words

_MODEL = LinearModel.load(__package__, "link_weights.toml")
_WORDS = load_toml(__package__, "words.toml")
_ACTION_WORDS = words_in(_WORDS["action"])
_ACTION = re.compile(rf"\W*{phrase_pattern(_ACTION_WORDS, whole_words=True)}", re.I)
_DETAILS = re.compile(rf"\W*{phrase_pattern(words_in(_WORDS['details']), whole_words=True)}", re.I)
_SIDE_PAGE = re.compile(
    rf"[^/]/{phrase_pattern(words_in(_WORDS['side_page']))}(?:\.php)?[/?]|^mailto:|^tel:", re.I
)
_ACTION_URL = re.compile(
    r"[/?&=-](?:apply|add-?to-?(?:cart|wishlist)|cart|basket|wishlist|compare|log-?in|sign-?in"
    r"|sharer?|intent|quick-?view)(?:[/?=.]|$)|#(?:comments?|respond|reviews?)|\.ics\b|//maps\.|/maps\b",
    re.I,
)
_REVIEWS = re.compile(r"#[a-z_-]*reviews[a-z_-]*$", re.I)
_MEDIA_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|mp[34]|vcf|bib)(?:\?|$)", re.I)
_OVERLAY_CLASS = re.compile(r"stretched|inset-0|overlay|cover|full-?link|card-+link|permalink")
_SAMPLE_SIZE = 8


def choose_link(
    columns: list[ListColumn], title: ListColumn | None, item_count: int, page_url: str
) -> ListColumn | None:
    described = describe_links(columns, title, item_count, page_url)
    return max(described, key=lambda link: _MODEL.log_odds(described[link]), default=None)


def describe_links(
    columns: list[ListColumn], title: ListColumn | None, item_count: int, page_url: str
) -> dict[ListColumn, Features]:
    """The features of the title's link, and of each other that most items have of their own."""
    links = [column for column in columns if column.attribute == "href" and not column.multiple]
    described: dict[ListColumn, Features] = {}
    for position, link in enumerate(links):
        on_title = _count_linked_titles(link, title) / len(title.members) if title else 0
        is_side = is_side_link(link, links)
        is_varied = link.variety >= (0.5 if link.header else 0.9)
        is_own = len(link.values) >= 0.5 * item_count and is_varied and not is_side
        if on_title >= 0.5 or is_own:
            copies = sum(other.values == link.values for other in links)
            described[link] = {
                "on_title": on_title,
                "filled": log_of(len(link.values) / item_count),
                "varied": log_of(0.1 + 0.9 * link.variety),
                "copies": log_of(copies),
                "position": log_of(1 + position),
                "side_page": is_side,
                "title_in_slug": match_slugs(title, link) if title else 0,
                "mentions_title": bool(title and on_title < 0.5 and _mentions_title(link, title)),
                **_describe_anchors(link, is_title=on_title >= 0.5),
                **_describe_urls(link, page_url),
            }
    return described


def _describe_anchors(link: ListColumn, *, is_title: bool) -> dict[str, float]:
    anchors = link.slot.elements[:_SAMPLE_SIZE]
    labels = [a.text or a.get("aria-label") or a.get("title") for a in anchors]
    labels = [label or link.header for label in labels]
    classes = anchors[0].get("class")
    return {
        "says_action": not is_title and fmean(bool(_ACTION.match(label)) for label in labels),
        "classed_as_action": not _ACTION_WORDS.isdisjoint(split_words(classes)),
        "says_details": not is_title and fmean(bool(_DETAILS.match(label)) for label in labels),
        "on_image": any(slot.tag in ("img", "picture", "figure") for slot in link.slot.children),
        "covers_item": link.slot.depth == 0 or bool(_OVERLAY_CLASS.search(classes)),
    }


def _mentions_title(link: ListColumn, title: ListColumn) -> bool:
    """Whether its label for screen readers names the item, as "Read more about …" does."""
    item = next((item for item in link.values if item in title.values), None)
    if item is None:
        return False
    anchor = link.members[item][0]
    return title.values[item][0] in f"{anchor.get('aria-label')} {anchor.node.text()}"


def _describe_urls(link: ListColumn, page_url: str) -> dict[str, float]:
    urls, site = link.texts[:_SAMPLE_SIZE], _site_of(page_url)
    return {
        "other_site": fmean(_site_of(url) != site for url in urls),
        "same_page": fmean(url.partition("#")[0] == page_url for url in urls),
        "action_url": fmean(bool(_ACTION_URL.search(url)) for url in urls),
        "media_file": fmean(bool(_MEDIA_FILE.search(url)) for url in urls),
    }


def _site_of(url: str) -> str:
    return url.partition("//")[2].partition("/")[0].removeprefix("www.")


def _count_linked_titles(link: ListColumn, title: ListColumn) -> int:
    def is_linked(anchor: Element, text: Element) -> bool:
        is_most_of_it = anchor.length * 2 >= text.length or text.tag in HEADINGS
        return anchor.contains(text) or (text.contains(anchor) and is_most_of_it)

    titles = title.members
    return sum(is_linked(held[0], titles[n][0]) for n, held in link.members.items() if n in titles)


def is_side_link(link: ListColumn, links: list[ListColumn]) -> bool:
    """Whether it leads to reviews, an author, a company or a tag, and the item is none of them.

    In a directory of companies each item has such a link of its own, and no other.
    """

    def is_side_page(column: ListColumn) -> bool:
        return all(map(_SIDE_PAGE.search, column.texts[:_SAMPLE_SIZE]))

    if all(map(_REVIEWS.search, link.texts[:_SAMPLE_SIZE])):
        return any(not _REVIEWS.search(one.texts[0]) and one.variety >= 0.95 for one in links)
    if not is_side_page(link):
        return False
    if link.variety < 0.95 or not link.texts[0].startswith(("http", "file")):
        return True
    site = _site_of(link.texts[0])
    others = (one for one in links if one.variety >= 0.95 and _site_of(one.texts[0]) == site)
    return any(2 * len(one.values) > len(link.values) and not is_side_page(one) for one in others)


def is_action(text: str) -> bool:
    """Whether the text opens as a button's does: "Apply for", "Read more about"."""
    return bool(_ACTION.match(text) or _DETAILS.match(text))


def match_slugs(texts: ListColumn, links: ListColumn) -> float:
    """How far the end of each item's URL spells its text, from 0 to 1."""
    shares = []
    for item in islice((item for item in texts.values if item in links.values), _SAMPLE_SIZE):
        slug = _slug_words(links.values[item][0])
        words = (
            {word for word in fold_words(texts.values[item][0][:200]) if word.isalpha()}
            if slug
            else ()
        )
        shared = len(slug.intersection(words))
        # A word or two may as well spell a tag or an author.
        shares.append(shared and shared / sqrt(max(3, len(slug)) * max(3, len(words))))
    return fmean(shares) if shares else 0.0


@lru_cache(maxsize=256)
def _slug_words(url: str) -> frozenset[str]:
    """The words in the last part of the path that has any, without its extension."""
    path = re.sub(r"\.\w{2,5}$", "", re.split("[?#]", url)[0])
    for part in reversed(path.split("/")[3:]):
        if words := frozenset(word for word in fold_words(unquote(part)) if word.isalpha()):
            return words
    return frozenset()
