"""The frames of a listing's page: which could hold the list, and which could not be read."""

from selectolax.lexbor import LexborNode

from gleanery.core.errors import FetchError
from gleanery.core.urls import is_web, without_fragment
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.plan import ListPlan
from gleanery.fetch.errors import BadPageError
from gleanery.fetch.loader import require_ok
from gleanery.fetch.response import parse_html
from gleanery.html.boilerplate import ContentWeights
from gleanery.html.document import Document
from gleanery.html.frames import (
    FRAME_ERROR,
    MAX_FRAME_DEPTH,
    MAX_FRAMES,
    FrameContent,
    inline_frames,
    may_show_content,
    stated_size,
)
from gleanery.html.page_status import Expected, Judgement, says_no_results
from gleanery.html.text import with_parents
from gleanery.scrape.pages import Pages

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


def fetch_frames(pages: Pages, document: Document, items: list[LexborNode]) -> Document:
    """The page with those of its frames in it, got by plain requests."""
    asked: set[str] = set()

    def get(url: str) -> Document:
        page = pages.get(url)
        require_ok(page, Expected(page.url))
        return page

    def inline(host: Document, own_items: list[LexborNode], depth: int) -> str:
        wanted = {frame.attributes["src"] for frame in find_content_frames(host, own_items)}

        def load(frame: LexborNode) -> FrameContent | str | None:
            source = frame.attributes.get("src")
            url = without_fragment(host.link(source) or "")
            if source not in wanted or url in asked or len(asked) >= MAX_FRAMES:
                return None
            asked.add(url)
            try:
                page = pages.retry_until_ok(url, lambda: get(url))
            except FetchError as error:
                return str(error)
            return FrameContent(page.url, inline(page, [], depth + 1))

        return inline_frames(host.html, load) if wanted and depth < MAX_FRAME_DEPTH else host.html

    return parse_html(inline(document, items, 0), document.url)


def find_items_in_frames(pages: Pages, document: Document, plan: ListPlan) -> Document:
    """The page as it is if it has the plan's items, and else with its frames."""
    has_frames = document.mentions(b"<iframe") or document.mentions(b"<frame")
    if not has_frames or extract(document, plan) or not find_content_frames(document, []):
        return document
    whole = fetch_frames(pages, document, [])
    if not extract(whole, plan):
        require_frames(whole)
    return whole


def require_frames(document: Document) -> None:
    """For a page with no items: raise `BadPageError` if they may be in a frame that is missing."""
    errors = find_frame_errors(document)
    if errors and not says_no_results(document):
        raise BadPageError(document.url, Judgement("error", errors[0]))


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
