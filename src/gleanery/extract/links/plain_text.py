"""Markdown and plain text as a page, so that its links can be read like any other's."""

import html
import re

from gleanery.core.urls.in_text import URL_IN_TEXT, without_punctuation
from gleanery.html.document import Document

_TAGGED = re.compile(r"(<a\b.*?</a>|<[^>]*>)", re.DOTALL | re.IGNORECASE)


def as_page(text: str, url: str) -> Document:
    from markdown_it import MarkdownIt

    parts = _TAGGED.split(MarkdownIt("commonmark").enable("table").render(text))
    parts[::2] = [URL_IN_TEXT.sub(_linked, part) for part in parts[::2]]
    return Document("".join(parts), url)


def _linked(found: re.Match[str]) -> str:
    written = html.unescape(found[0])
    url = without_punctuation(re.split('[<>"]', written)[0])
    return f'<a href="{html.escape(url)}">{html.escape(url)}</a>{html.escape(written[len(url) :])}'
