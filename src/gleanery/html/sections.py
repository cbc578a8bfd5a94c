"""Finds the parts of an item's page: its main heading, its sections, and teasers of other items."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from gleanery.core.text import label_key
from gleanery.core.urls import without_fragment
from gleanery.html.document import Document
from gleanery.html.tree import HEADINGS, Element, is_small

_MAX_HEADINGS = 200
_MAX_SIBLINGS = 150
_MIN_SCORE = 1.4

RELATED_HEADING = re.compile(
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
_MAX_SECTIONS = 500
_MAX_CARDS = 5000


def outbound_url(document: Document, link: Element) -> str | None:
    """Where the link goes, unless that is this page."""
    url = document.link(link.get("href"))
    here = without_fragment(document.url).rstrip("/")
    return url if url and without_fragment(url).rstrip("/") != here else None


def find_main_heading(document: Document) -> Element | None:
    """The heading that names the page's subject. It is often an `h1`, but that may be a logo."""
    stated = label_key(f"{document.title[:300]} {document.meta('og:title')[:300]}")
    site = label_key(document.meta("og:site_name")[:300])
    has_own = document.parser.css_first("main h1") is not None

    def score(heading: Element) -> float:
        text = label_key(heading.text)
        above = {element.tag for element in islice(heading.ancestors(), 40)}
        links = (element.link for element in document.tree.within(heading) if element.link)
        points = 1.5 if heading.tag == "h1" else 0.0
        if text and f" {text} " in f" {stated} ":
            points += 2 + len(text) / len(stated)
        if above & {"main", "article"}:
            points += 1
        elif "header" in above:
            points -= 1.5
        is_elsewhere = any(outbound_url(document, link) for link in links)
        is_aside = bool(above & {"nav", "footer", "aside", "dialog"})
        is_aside = is_aside or (has_own and "main" not in above)
        faults = sum([is_elsewhere, is_aside, text == site])
        return points - 2.5 * faults

    shown = (e for e in document.tree.elements if e.tag in HEADINGS and not e.hidden)
    scores = {e: score(e) for e in islice(shown, _MAX_HEADINGS) if is_small(e, 400)}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] >= _MIN_SCORE else None


def section_under(heading: Element) -> list[Element]:
    """The heading's block, and the siblings that follow it up to the next of its rank."""
    head = heading
    while head.parent and head.parent.parent and head.parent.length == heading.length:
        head = head.parent
    siblings = head.siblings
    # `nth` also counts scripts, which are not among the children.
    at = min(head.nth, len(siblings)) - 1
    while at > 0 and siblings[at] is not head:
        at -= 1
    run = [head]
    for sibling in siblings[at + 1 : at + 1 + _MAX_SIBLINGS]:
        opener = sibling
        while opener.tag not in HEADINGS and opener.children and not opener.own_text:
            opener = opener.children[0]
        if opener.tag in HEADINGS and opener.tag <= heading.tag:
            break
        run.append(sibling)
    return run


def find_related_sections(document: Document, title: Element | None) -> Iterator[Element]:
    """Whatever follows a heading like "You may also like"."""
    elements = document.tree.elements
    headings = (e for e in elements if e.tag in HEADINGS and e is not title and is_small(e, 80))
    for heading in islice(headings, _MAX_SECTIONS):
        if RELATED_HEADING.search(heading.text):
            section = section_under(heading)
            inner = (elements[p.index : min(p.end, p.index + 200) + 1] for p in section)
            if len(section) == 1 or any(element.link for part in inner for element in part):
                yield from section


def is_sibling_url(document: Document, url: str) -> bool:
    """Whether the URL is that of another page of the same kind, such as another product."""
    return _folder(url) == _folder(document.url)


def find_cards(document: Document, title: Element | None) -> Iterator[Element]:
    """Small blocks that open with a link to another page, where most of their siblings do too."""
    groups: defaultdict[object, set[Element]] = defaultdict(set)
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
    for group in groups.values():
        if len(group) > 1 and len(group) > 0.7 * _count_alike(next(iter(group))):
            yield from group


def _count_alike(card: Element) -> int:
    """How many of its siblings, itself included, have its tag and its first class."""
    return sum(one.tag == card.tag and one.marks[:1] == card.marks[:1] for one in card.siblings)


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
    if link.leaf_count > 1 and not link.own_text:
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
