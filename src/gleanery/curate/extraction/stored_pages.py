"""The form in which a page is kept, which crawls write and extraction reads."""

import zlib

from isal import isal_zlib

from gleanery.html.document import Document

# Beside the validators, `pages.headers` holds these notes on how the page was got.
CREDENTIALS, UNFILLED, GONE = "gleanery-credentials", "gleanery-unfilled", "gleanery-gone"
DOUBTED = "gleanery-doubted"
"""The last try brought a bad page, or this may be one, so the next crawl fetches it again."""


def compress_html(document: Document) -> bytes:
    """As zlib would compress it, in a third of the time."""
    return isal_zlib.compress(document.html.encode(errors="replace"), 1)


def decompress_html(stored: bytes) -> str:
    return zlib.decompress(stored).decode()
