"""A page's content as lines of text, with the place of each link in its line.

Markdown and plain text are first made into a page.
"""

import html
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from gleanery.core.text import clean
from gleanery.core.urls.in_text import URL_IN_TEXT, find_urls, without_punctuation
from gleanery.html.boilerplate import is_link_boilerplate
from gleanery.html.document import Document
from gleanery.html.text import UNREAD_TAGS, is_inline, text_of
from gleanery.html.tree import HEADINGS

_ITEMS = frozenset(("li", "tr", "dt", "article"))
_CELLS = ("td", "th")
_CODE = ("pre", "code")
_TITLES = "h1, h2, h3, h4, h5, h6, [class$=title], [class*='title ']"
_TAGGED = re.compile(r"(<a\b.*?</a>|<[^>]*>)", re.DOTALL | re.IGNORECASE)


class LineLink(NamedTuple):
    url: str
    text: str
    """What it displays, or else what stands in for its picture."""
    start: int
    end: int


@dataclass
class ContentLine:
    text: str = ""
    anchors: list[LineLink] = field(default_factory=list)
    is_heading: bool = False
    opens_item: bool = False
    common_depth: int = 0
    """The depth of the element that holds both this line and the one before."""


def read_lines(document: Document) -> list[ContentLine]:
    """Folded tabs and panels count as content. Menus, headers and footers do not."""
    body = document.parser.body
    if body is None:
        return []
    builder, page_length = _LineBuilder(document), len(text_of(body))
    open_elements: list[LexborNode] = []  # a loop, since pages nest deeper than Python
    node = body.first_child
    while node is not None or open_elements:
        if node is None:
            node = open_elements.pop()
            builder.leave(node.tag or "", len(open_elements))
        elif node.is_text_node:
            builder.write(node.text_content or "")
        elif node.is_element_node and (tag := node.tag or "") not in UNREAD_TAGS:
            attributes = node.attributes
            if is_link_boilerplate(node, attributes, page_length):
                builder.write(" ")
            elif tag == "a" and (url := document.link(attributes.get("href"))):
                builder.link(url, node)
            else:
                builder.enter(tag)
                open_elements.append(node)
                node = node.first_child
                continue
        node = node.next
    builder.end_line()
    return builder.lines


class _LineBuilder:
    def __init__(self, document: Document) -> None:
        self._document = document
        self.lines: list[ContentLine] = []
        self._line = ContentLine()
        self._pieces: list[str] = []
        self._length = self._depth = self._headings = self._code = 0
        self._has_code = False
        self._gap = ""

    def enter(self, tag: str) -> None:
        if tag in _CELLS:
            self._gap = " | "
        elif not is_inline(tag):
            self.end_line()
            self._line.opens_item |= tag in _ITEMS
            self._headings += tag in HEADINGS
        self._depth += 1
        self._code += tag in _CODE

    def leave(self, tag: str, depth: int) -> None:
        if tag not in _CELLS and not is_inline(tag):
            self.end_line()
            self._headings -= tag in HEADINGS
        self._depth = depth
        self._code -= tag in _CODE
        if not self._pieces:
            self._line.common_depth = min(self._line.common_depth, depth)

    def write(self, raw: str) -> None:
        if raw[:1].isspace():
            self._gap = self._gap or " "
        if text := clean(raw):
            piece = self._gap + text if self._pieces else text
            self._pieces.append(piece)
            self._length += len(piece)
            self._has_code |= self._code > 0
            self._gap = " " if raw[-1].isspace() else ""

    def link(self, url: str, node: LexborNode) -> None:
        is_card = node.css_first("div, p, h1, h2, h3, h4, h5, h6") is not None
        if is_card:
            self.end_line()
            self._line.opens_item = True
        raw, shown = node.text(), text_of(node)
        before, after = (" " if edge.isspace() else "" for edge in (raw[:1], raw[-1:]))
        self.write(before + shown + after)
        title = node.css_first(_TITLES)
        text = (text_of(title) if title else "") or shown or _image_label(node)
        anchors, start = self._line.anchors, self._length - len(shown)
        if shown and anchors and anchors[-1].url == url and start - anchors[-1].end < 2:
            start = anchors.pop().start  # an editor has split one link, as round italics
            text = "".join(self._pieces)[start:].strip()
        anchors.append(LineLink(url, text, start, self._length))
        if is_card:
            self.end_line()

    def end_line(self) -> None:
        if self._pieces or self._line.anchors:
            text = "".join(self._pieces)
            self._line.text, self._line.is_heading = text, self._headings > 0
            if not (self._line.anchors or self._has_code):
                for written, start, end in find_urls(text):
                    if url := self._document.link(written):
                        self._line.anchors.append(LineLink(url, text[start:end], start, end))
            self.lines.append(self._line)
            self._line, self._pieces, self._length = ContentLine(common_depth=self._depth), [], 0
        self._gap, self._has_code = "", False


def _image_label(node: LexborNode) -> str:
    picture = node.css_first("img[alt]")
    labels = (node.attributes.get(name) for name in ("aria-label", "title"))
    return clean((picture and picture.attributes["alt"]) or next(filter(None, labels), ""))


def markdown_to_document(text: str, url: str) -> Document:
    """Markdown or plain text as a page, with its bare URLs as links."""
    from markdown_it import MarkdownIt

    parts = _TAGGED.split(MarkdownIt("commonmark").enable("table").render(text))
    parts[::2] = [URL_IN_TEXT.sub(_to_link, part) for part in parts[::2]]
    return Document("".join(parts), url)


def _to_link(found: re.Match[str]) -> str:
    written = html.unescape(found[0])
    url = without_punctuation(re.split('[<>"]', written)[0])
    return f'<a href="{html.escape(url)}">{html.escape(url)}</a>{html.escape(written[len(url) :])}'
