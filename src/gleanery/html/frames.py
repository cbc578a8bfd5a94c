"""Puts the pages of frames into their host's markup, so that one tree has all that shows.

Each stands in a `<section>` whose `FRAME_URL` attribute is the address that it came from.
"""

import re
from collections.abc import Callable
from html import escape
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from gleanery.core.urls import is_web, resolve
from gleanery.html.guard import check_markup_limits
from gleanery.html.shadow import flatten_shadow_roots
from gleanery.html.text import is_hidden, with_parents
from gleanery.html.tree import Element
from gleanery.html.visibility import mark_hidden

FRAME_URL = "data-gleanery-frame-url"
FRAME_NUMBER = "data-gleanery-frame"
"""The attribute by which the browser's snapshot tells its frames apart."""
FRAME_ERROR = "data-gleanery-frame-error"
"""On a frame that could not be read: why not."""
MAX_FRAMES = 8
MAX_FRAME_DEPTH = 3
_MIN_SIZES = {"width": 200, "height": 100}
_ADDRESSES = ("href", "src", "action", "poster", "data-src")
_SRCDOC = re.compile(r"srcdoc\s*=\s*[\"']")
_PLACE = re.compile("\ue000frame (\\d+)\ue000")


class FrameContent(NamedTuple):
    url: str
    html: str
    number: str = ""
    """How the browser finds the frame again."""


LoadFrame = Callable[[LexborNode], FrameContent | str | None]
"""Gives a frame's page, or the reason why it could not be read, or None to pass it over."""


def inline_frames(html: str, load: LoadFrame) -> str:
    check_markup_limits(html)
    parser = LexborHTMLParser(flatten_shadow_roots(html).replace("\ue000", ""))
    sections: list[str] = []
    for frame in parser.css("iframe, frame"):
        content = load(frame) if len(sections) < MAX_FRAMES else None
        if isinstance(content, str):
            frame.attrs[FRAME_ERROR] = content
        elif content:
            frame.insert_after(f"\ue000frame {len(sections)}\ue000")
            sections.append(_as_section(content, frame))
    text = re.sub(r"(</?)frameset\b", r"\1div", parser.html or "")  # which could hold no section
    return _PLACE.sub(lambda place: sections[int(place[1])], text)


def inline_srcdoc_frames(html: str, url: str, depth: int = 1) -> str:
    """A frame with `srcdoc` carries its page with it."""

    def load(frame: LexborNode) -> FrameContent | None:
        if (inner := frame.attributes.get("srcdoc")) is None:
            return None
        del frame.attrs["srcdoc"]
        if depth > MAX_FRAME_DEPTH or not may_show_content(frame):
            return None
        return FrameContent(url, inline_srcdoc_frames(inner, url, depth + 1))

    return inline_frames(html, load) if _SRCDOC.search(html) else html


def may_show_content(frame: LexborNode) -> bool:
    """Whether the markup leaves the frame in sight, and large enough for a list."""
    holders = (node for node in with_parents(frame) if node.is_element_node)
    if any(node.tag == "noscript" or is_hidden(node.attributes) for node in holders):
        return False
    return all((stated_size(frame, side) or least) >= least for side, least in _MIN_SIZES.items())


def stated_size(frame: LexborNode, side: str) -> int | None:
    """The frame's `width` or `height` in pixels, if its markup gives one. Never 0."""
    styled = re.search(rf"(?<![\w-]){side}\s*:\s*([^;]*)", frame.attributes.get("style") or "")
    stated = styled[1] if styled else frame.attributes.get(side) or ""
    found = re.fullmatch(r"\s*(\d{1,6})(?:px)?\s*", stated)
    return max(1, int(found[1])) if found else None


def frame_around(element: Element) -> Element | None:
    """The section of the innermost frame that the element is in."""
    return next((holder for holder in element.ancestors() if FRAME_URL in holder.attributes), None)


def _as_section(content: FrameContent, frame: LexborNode) -> str:
    """The page's body, with nothing left that would mean something else in the host."""
    check_markup_limits(content.html)
    html = flatten_shadow_roots(content.html)
    parser = LexborHTMLParser(html)
    mark_hidden(parser, html)
    stated = parser.css_first("base[href]")
    base = stated and resolve(content.url, stated.attributes["href"] or "")
    _resolve_addresses(parser, base if base and is_web(base) else content.url)
    for node in parser.css("style, base"):
        node.decompose()
    parts = [*parser.css("head script"), *(parser.body.iter(True) if parser.body else ())]
    attributes = {
        "class": frame.attributes.get("class"),
        FRAME_URL: content.url,
        FRAME_NUMBER: content.number,
    }
    opening = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items() if value)
    return f"<section{opening}>{''.join(part.html or '' for part in parts)}</section>"


def _resolve_addresses(parser: LexborHTMLParser, base: str) -> None:
    for name in _ADDRESSES:
        for node in parser.css(f"[{name}]"):
            reference = (node.attributes[name] or "").strip()
            if reference[:1] not in ("", "#") and (url := resolve(base, reference)):
                node.attrs[name] = url
