"""Markdown and plain text as a page, so that its links can be read like any other's."""

import html
import re

from gleanery.reading.document import Document

WRITTEN_URL = re.compile(r"\bhttps?://[^\s<>\"“”`]+", re.IGNORECASE)

_TAGGED = re.compile(r"(<a\b.*?</a>|<[^>]*>)", re.DOTALL | re.IGNORECASE)


def as_page(text: str, url: str) -> Document:
    from markdown_it import MarkdownIt

    parts = _TAGGED.split(MarkdownIt("commonmark").enable("table").render(text))
    parts[::2] = [WRITTEN_URL.sub(_linked, part) for part in parts[::2]]
    return Document("".join(parts), url)


def without_punctuation(written: str) -> str:
    """The address, less what belongs to the sentence round it."""
    while written[-1:] in (*".,;:!?'’*|", ")", "]"):
        opener = {")": "(", "]": "["}.get(written[-1])
        if opener and written.count(opener) >= written.count(written[-1]):
            break
        written = written[:-1]
    return written


def _linked(found: re.Match[str]) -> str:
    written = html.unescape(found[0])
    url = without_punctuation(re.split('[<>"]', written)[0])
    return f'<a href="{html.escape(url)}">{html.escape(url)}</a>{html.escape(written[len(url) :])}'
