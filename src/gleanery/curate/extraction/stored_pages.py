"""How a page is stored in the `pages` table, which crawls write and extraction reads."""

import zlib

from isal import isal_zlib

from gleanery.html.document import Document

# Beside ETag and Last-Modified, `pages.headers` holds these marks of how the page was fetched.
CREDENTIALS, UNFILLED, GONE = "gleanery-credentials", "gleanery-unfilled", "gleanery-gone"
DOUBTED = "gleanery-doubted"
"""The last try brought a bad page, or this may be one, so the next crawl fetches it again."""


def compress_html(document: Document) -> bytes:
    """In zlib's format, in a third of zlib's time."""
    return isal_zlib.compress(document.html.encode(errors="replace"), 1)


def decompress_html(stored: bytes) -> str:
    return zlib.decompress(stored).decode()
