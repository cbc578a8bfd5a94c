"""Puts in place the content that a page sends in its HTML, but leaves to a script to show."""

from selectolax.lexbor import LexborHTMLParser

from gleanery.html.document import Document

_MIN_FALLBACK = 300
_MAX_STREAMED = 500


def with_deferred_content(document: Document) -> Document:
    """A new document if anything had to be moved. The given one is left as it is."""
    is_streamed, has_fallback = document.mentions(b'<div hidden id="s:'), _has_fallback(document)
    if not (is_streamed or has_fallback):
        return document
    parser = document.parser.clone()
    if is_streamed:
        _place_streamed(parser)
    if has_fallback:
        for node in reversed(parser.css("body noscript")):
            node.unwrap()
    return Document(parser.html or "", document.url)


def _has_fallback(document: Document) -> bool:
    """Whether the page is a shell that has its text in `<noscript>`, as some forums are."""
    if not document.mentions(b"<noscript"):
        return False
    paragraphs = document.parser.css("body noscript p")
    length = sum(len(node.text(strip=True)) for node in paragraphs)
    return length > _MIN_FALLBACK and length > document.tree.root.length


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
