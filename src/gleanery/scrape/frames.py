"""The frames of a listing's page: which could hold the list, and which could not be read."""

from selectolax.lexbor import LexborNode

from gleanery.core.urls import is_web
from gleanery.html.boilerplate import ContentWeights
from gleanery.html.document import Document
from gleanery.html.frames import FRAME_ERROR, may_show_content, stated_size
from gleanery.html.text import with_parents

_PAGE_HEIGHT = 500
"""A frame as tall as this is seldom a video, a map or an advert."""


def find_content_frames(document: Document, items: list[LexborNode]) -> list[LexborNode]:
    """The frames with an address that stand in the page's content, and in none of the items."""
    if not (document.mentions(b"<iframe") or document.mentions(b"<frame")):
        return []
    own, weights = {item.mem_id for item in items}, ContentWeights(document.tree)

    def is_in_content(frame: LexborNode) -> bool:
        holders = list(with_parents(frame.parent))
        if any(holder.mem_id in own for holder in holders):
            return False
        return all(weights.weight(e) >= 1 for e in document.tree.elements_of(holders[:1]))

    frames = document.select("iframe[src], frame[src]")
    linked = (frame for frame in frames if is_web(document.link(frame.attributes["src"]) or ""))
    return [frame for frame in linked if may_show_content(frame) and is_in_content(frame)]


def find_frame_errors(document: Document, *, only_tall: bool = False) -> list[str]:
    """Why each of the frames in the page's content is missing."""
    if not document.mentions(FRAME_ERROR.encode()):
        return []
    frames = [f for f in find_content_frames(document, []) if FRAME_ERROR in f.attributes]
    return [
        f"a frame in it could not be read ({frame.attributes[FRAME_ERROR]})"
        for frame in frames
        if not only_tall or _is_tall(frame)
    ]


def has_tall_frame(document: Document) -> bool:
    return any(map(_is_tall, find_content_frames(document, [])))


def _is_tall(frame: LexborNode) -> bool:
    return (stated_size(frame, "height") or 0) >= _PAGE_HEIGHT
