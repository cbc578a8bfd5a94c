"""Finds the parts of an item's page that advertise other items."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from gleanery.extract.details.heading import is_small, leads_away, under
from gleanery.html.document import Document
from gleanery.html.tree import HEADINGS, Element

_ANNOUNCEMENT = re.compile(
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


def rails(document: Document, title: Element | None) -> Iterator[Element]:
    """Whatever follows a heading like "You may also like", and the cards of other pages."""
    yield from announced_rails(document, title)
    yield from _cards(document, title)


def announced_rails(document: Document, title: Element | None) -> Iterator[Element]:
    elements = document.tree.elements
    headings = (e for e in elements if e.tag in HEADINGS and e is not title and is_small(e, 80))
    for heading in islice(headings, _MAX_HEADINGS):
        if _ANNOUNCEMENT.search(heading.text):
            run = under(heading)
            inner = (elements[p.index : min(p.end, p.index + 200) + 1] for p in run)
            if len(run) == 1 or any(element.link for part in inner for element in part):
                yield from run


def is_peer(document: Document, url: str) -> bool:
    """Whether the address is that of another page of this one's kind."""
    return _folder(url) == _folder(document.url)


def _cards(document: Document, title: Element | None) -> Iterator[Element]:
    def is_apart(element: Element) -> bool:
        return is_small(element, _MAX_CARD_LENGTH) and not (title and element.contains(title))

    kinds: defaultdict[tuple[Element, str, tuple[str, ...]], list[Element]] = defaultdict(list)
    links = (e for e in document.tree.elements if e.link is e)
    seen: set[Element] = set()
    for link in islice(links, _MAX_CARDS):
        url = leads_away(document, link)
        if not url or not url.startswith("http") or _PICTURE.search(url):
            continue
        is_alike = is_peer(document, url)
        is_headline = _is_headline(document, link)
        if not (is_headline or (is_alike and link.length)):
            continue
        widest = None
        for holder in (link, *islice(link.ancestors(), 5)):
            if holder.length and not is_apart(holder):
                break
            # A card opens with its link, or with no more than a badge or a date before it.
            if link.first_leaf - holder.first_leaf > 2 * is_headline:
                break
            if holder.tag in _CARD_TAGS and holder.parent and holder.length:
                widest = holder if link.first_leaf == holder.first_leaf else widest
                is_bare = holder.length == link.length and not is_headline
                if holder not in seen and not is_bare:
                    seen.add(holder)
                    kinds[holder.parent, holder.tag, holder.marks[:1]].append(holder)
        if widest and is_alike and is_headline:
            yield widest
    for (parent, tag, marks), cards in kinds.items():
        if len(cards) > 1:
            alike = sum(c.tag == tag and c.marks[:1] == marks for c in parent.children)
            if len(cards) > 0.7 * alike:
                yield from cards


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
