"""Finds the heading that names a page's subject."""

from itertools import islice

from gleanery.core.urls import without_fragment
from gleanery.extract.details.facts import label_key
from gleanery.html.document import Document
from gleanery.html.tree import HEADINGS, Element

_MAX_HEADINGS = 200
_MAX_PARTS = 150
_ENOUGH = 1.4


def is_small(element: Element, length: int) -> bool:
    """Whether the element has some text but not much, which also makes it cheap to read."""
    return 0 < element.length <= length and element.end - element.index <= _MAX_PARTS


def leads_away(document: Document, link: Element) -> str | None:
    """Where the link goes, unless that is this page."""
    url = document.link(link.get("href"))
    is_here = url and without_fragment(url).rstrip("/") == without_fragment(document.url).rstrip(
        "/"
    )
    return None if is_here else url


def main_heading(document: Document) -> Element | None:
    """It is often an `h1`, but on many sites that is the logo."""
    stated = label_key(f"{document.title[:300]} {_meta(document, 'og:title')}")
    site = label_key(_meta(document, "og:site_name"))
    has_own = document.parser.css_first("main h1") is not None

    def score(heading: Element) -> float:
        text = label_key(heading.text)
        above = {element.tag for element in islice(heading.ancestors(), 40)}
        links = (element.link for element in document.tree.within(heading) if element.link)
        points = 1.5 * (heading.tag == "h1")
        if text and f" {text} " in f" {stated} ":
            points += 2 + len(text) / len(stated)
        if above & {"main", "article"}:
            points += 1
        elif "header" in above:
            points -= 1.5
        is_elsewhere = any(leads_away(document, link) for link in links)
        is_aside = bool(above & {"nav", "footer", "aside", "dialog"})
        is_aside = is_aside or (has_own and "main" not in above)
        return points - 2.5 * (is_elsewhere + is_aside + (text == site))

    shown = (e for e in document.tree.elements if e.tag in HEADINGS and not e.hidden)
    scores = {e: score(e) for e in islice(shown, _MAX_HEADINGS) if is_small(e, 400)}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] >= _ENOUGH else None


def under(heading: Element) -> list[Element]:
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
    for sibling in siblings[at + 1 : at + 1 + _MAX_PARTS]:
        opener = sibling
        while opener.tag not in HEADINGS and opener.children and not opener.own_text:
            opener = opener.children[0]
        if opener.tag in HEADINGS and opener.tag <= heading.tag:
            break
        run.append(sibling)
    return run


def _meta(document: Document, name: str) -> str:
    node = document.parser.css_first(f"meta[property='{name}']")
    return (node.attributes.get("content") or "")[:300] if node else ""
