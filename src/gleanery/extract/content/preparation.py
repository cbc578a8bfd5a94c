"""Prepares a copy of a page for the reader, in the parser's own tree, where that is quick."""

from copy import copy

from selectolax.lexbor import LexborHTMLParser

from gleanery.html.document import Document

_MIN_FALLBACK = 300
_MAX_STREAMED = 500
_MIN_MAIN = 300
_MAIN = "main, [role=main]"
_MENUS = "nav, [role=navigation], [role=menu], [role=menubar]"
_FRAME = "header, footer, [role=banner], [role=contentinfo], dialog, [role=dialog]"


def prepare_page(document: Document) -> Document:
    """With the content that scripts would put in place, and without what is surely not content.

    Menus have about half of a page's elements, so dropping them first saves as much time.
    """
    prepared = copy(document)
    prepared.parser = parser = document.parser.clone()
    prepared.__dict__.pop("tree", None)
    if document.mentions(b'<div hidden id="s:'):
        _place_streamed(parser)
    if document.mentions(b"<noscript") and _has_fallback(document):
        for node in reversed(parser.css("body noscript")):
            node.unwrap()
    _drop_frame(parser)
    return prepared


def _has_fallback(document: Document) -> bool:
    """Whether the page is a shell that has its text in `<noscript>`, as some forums are."""
    paragraphs = document.parser.css("body noscript p")
    length = sum(len(node.text(strip=True)) for node in paragraphs)
    return length > _MIN_FALLBACK and length > document.tree.root.length


def _drop_frame(parser: LexborHTMLParser) -> None:
    """Only where the page marks its content, and so is sure to have some beside its frame."""
    content = parser.css(f"{_MAIN}, article")
    if any(len(node.text(strip=True)) > _MIN_MAIN for node in content[:3]):
        frame = f":is({_MENUS}, {_FRAME}):not(:is({_MAIN}, article) *)"
        for node in reversed(parser.css(frame)):
            if node.css_first(f"{_MAIN}, h1, article, time") is None:
                node.decompose()


def _place_streamed(parser: LexborHTMLParser) -> None:
    """React sends a slow part last, as `S:1`, with a template `B:1` or `P:1` in its place."""
    places = {node.id: node for node in parser.css("template[id]")}
    parts = parser.css("div[hidden][id^='S:']")[:_MAX_STREAMED]
    for part in reversed(parts):  # a later part may belong in an earlier one
        number = (part.id or "")[2:]
        place = places.pop(f"B:{number}", None) or places.pop(f"P:{number}", None)
        del part.attrs["hidden"]
        if place is not None:
            place.insert_before(part)
            part.remove()
