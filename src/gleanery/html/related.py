"""Finds the parts of an item's page that advertise other items."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from gleanery.html.document import Document
from gleanery.html.headings import outbound_url, section_under
from gleanery.html.tree import HEADINGS, Element, is_small

_RELATED_HEADING = re.compile(
    r"^(?:related|similar|recommended(?: for you| \w+s)?$|see also"
    r"|read (?:next|more)|most (?:read|popular)|trending"
    r"|more (?:from|by|like|in|stories|jobs|events|articles|products|works|news)\b"
    r"|other (?:jobs|events|articles|products|works|items)"
    r"|ähnliche|verwandte|weitere (?:artikel|produkte|veranstaltungen|stellen|termine)"
    r"|à lire aussi|voir aussi|gerelateerd|vergelijkbare|похожие|関連|相关|おすすめ)"
    r"|\b(?:m(?:ay|ight) (?:also )?(?:like|enjoy|be interested)|also (?:bought|viewed)"
    r"|recently viewed|bought together"
    r"|auch (?:gefallen|interessieren)|kauften auch|aimerez aussi|similaires$"
    r"|relacionad[oa]s$|similares$|te puede interesar|correlati$)",
    re.IGNORECASE,
)
_PICTURE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg|tiff?|pdf)(?:$|[?#])", re.IGNORECASE)
_CARD_TAGS = frozenset("li article div section a figure td".split())
_MAX_CARD_LENGTH = 600
_MAX_HEADINGS = 500
_MAX_CARDS = 5000


def find_related(document: Document, title: Element | None) -> Iterator[Element]:
    """Whatever follows a heading like "You may also like", and the cards of other pages."""
    yield from find_related_sections(document, title)
    yield from _find_cards(document, title)


def find_related_sections(document: Document, title: Element | None) -> Iterator[Element]:
    elements = document.tree.elements
    headings = (e for e in elements if e.tag in HEADINGS and e is not title and is_small(e, 80))
    for heading in islice(headings, _MAX_HEADINGS):
        if _RELATED_HEADING.search(heading.text):
            section = section_under(heading)
            inner = (elements[p.index : min(p.end, p.index + 200) + 1] for p in section)
            if len(section) == 1 or any(element.link for part in inner for element in part):
                yield from section


def is_sibling_url(document: Document, url: str) -> bool:
    """Whether the URL is that of another page of the same kind, such as another product."""
    return _folder(url) == _folder(document.url)


def _find_cards(document: Document, title: Element | None) -> Iterator[Element]:
    """Small blocks that open with a link to another page, where most of their siblings do too."""
    groups: defaultdict[tuple[Element | None, str, tuple[str, ...]], set[Element]]
    groups = defaultdict(set)
    for link in islice((e for e in document.tree.elements if e.link is e), _MAX_CARDS):
        url = outbound_url(document, link)
        if not url or not url.startswith("http") or _PICTURE.search(url):
            continue
        is_sibling, is_headline = is_sibling_url(document, url), _is_headline(document, link)
        if not (is_headline or (is_sibling and link.length)):
            continue
        cards = list(_cards_around(link, title, is_headline))
        for card in cards:
            if is_headline or card.length != link.length:
                groups[card.parent, card.tag, card.marks[:1]].add(card)
        if is_sibling and is_headline:  # sure enough without siblings
            yield from [card for card in cards if card.first_leaf == link.first_leaf][-1:]
    for (parent, tag, marks), group in groups.items():
        if parent and len(group) > 1:
            alike = sum(c.tag == tag and c.marks[:1] == marks for c in parent.children)
            if len(group) > 0.7 * alike:
                yield from group


def _cards_around(link: Element, title: Element | None, is_headline: bool) -> Iterator[Element]:
    """The elements that could be the link's card, from the innermost."""
    # A card opens with its link, or with no more than a badge or a date before a headline.
    leaves_before = 2 if is_headline else 0
    for holder in (link, *islice(link.ancestors(), 5)):
        is_apart = is_small(holder, _MAX_CARD_LENGTH) and not (title and holder.contains(title))
        if (holder.length and not is_apart) or link.first_leaf - holder.first_leaf > leaves_before:
            break
        if holder.tag in _CARD_TAGS and holder.parent and holder.length:
            yield holder


def _is_headline(document: Document, link: Element) -> bool:
    """Whether the link is a heading, a picture or a whole block, as that of a card is."""
    inner = document.tree.elements[link.index : min(link.end, link.index + 20) + 1]
    if link.last_leaf - link.first_leaf > 1 and not link.own_text:
        return True
    if any(e.tag in HEADINGS or (e.tag == "img" and not link.own_text) for e in inner):
        return True
    return any(e.tag in HEADINGS and e.length == link.length for e in islice(link.ancestors(), 2))


def _folder(url: str) -> str:
    """Equal for the addresses of one site's pages of one kind."""
    path, _, query = url.partition("#")[0].partition("?")
    path = re.sub(r"/(?:index\.\w+)?$", "", path)
    if query and re.search(r"\.(?:php|aspx?|jsp|cfm)$", path):
        return path
    return re.sub(r"(?<=/)\d+(?=/|$)", "#", path.rpartition("/")[0])
