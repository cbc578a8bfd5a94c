"""Reads a page as one text. Every feature that wants a page's main content comes here."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from gleanery.core.text import clean, storable
from gleanery.extract.content.blocks import BlockPage
from gleanery.extract.content.byline import Byline
from gleanery.extract.content.parts import PageParts
from gleanery.extract.content.preparation import prepare_page
from gleanery.extract.content.rendering import render_blocks
from gleanery.extract.content.selection import select_blocks
from gleanery.html.document import Document
from gleanery.html.tree import Element

_NO_TEXT = "The page has no text."


@dataclass(frozen=True)
class Page:
    """A page or a PDF, as clean Markdown. What it does not state is None."""

    url: str
    title: str | None
    authors: list[str] | None
    date: str | None
    """When it was published, in ISO 8601: a day, or only a month or a year."""
    markdown: str = field(repr=False)
    warnings: list[str] = field(default_factory=list)
    """What could not be read."""


class MainContent:
    def __init__(self, document: Document, revealed: Collection[Element] = ()) -> None:
        """The `revealed` elements count as shown, though the page hides them."""
        self.page = BlockPage(document, revealed)
        self.parts = PageParts(self.page)
        chosen = select_blocks(self.page, self.parts)
        self.byline = Byline(self.page, self.parts, chosen)
        kept = {*chosen, *self.byline.subject_dates}
        self.blocks = [block for block in self.page.blocks if block in kept]

    @classmethod
    def of_whole_page(cls, document: Document) -> "MainContent":
        """Of a prepared copy, for callers that have no use for the elements of their own."""
        return cls(prepare_page(document))

    @cached_property
    def markdown(self) -> str:
        return render_blocks(self.page, self.parts, self.blocks)

    @cached_property
    def lines(self) -> list[str]:
        """As plain text, a block to a line."""
        return [block.shown for block in self.blocks]

    def as_page(self) -> Page:
        byline, document = self.byline, self.page.document
        warnings = []
        if not self.markdown:
            cause = " Scripts may build it." if document.has_scripts else ""
            warnings.append(_NO_TEXT + cause)
        title, authors = byline.title or None, byline.authors or None
        return Page(document.url, title, authors, byline.date, self.markdown, warnings)


def read_plain_text(text: str, url: str) -> Page:
    """Markdown and plain text have nothing but content, and stay as they are."""
    markdown = storable(text.replace("\r\n", "\n").replace("\r", "\n")).strip("\n\ufeff")
    heading = re.match(r"# +(.+)", markdown)
    title = clean(heading[1].rstrip(" #")) if heading else None
    return Page(url, title, None, None, markdown, [] if markdown.strip() else [_NO_TEXT])
