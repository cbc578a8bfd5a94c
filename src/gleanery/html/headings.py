"""Finds the heading that names a page's subject, and the section under a heading."""

from itertools import islice

from gleanery.core.text import label_key
from gleanery.core.urls import without_fragment
from gleanery.html.document import Document
from gleanery.html.tree import HEADINGS, Element, is_small

_MAX_HEADINGS = 200
_MAX_SIBLINGS = 150
_MIN_SCORE = 1.4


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
    siblings = head.parent.children if head.parent else []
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
