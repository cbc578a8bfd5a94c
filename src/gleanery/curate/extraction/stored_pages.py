"""The form in which a page is kept, which crawls write and extraction reads."""

import zlib

from gleanery.reading.document import Document

# Beside the validators, `pages.headers` holds these notes on how the page was got.
CREDENTIALS, UNFILLED, GONE = "gleanery-credentials", "gleanery-unfilled", "gleanery-gone"
_FASTEST = 1


def packed(document: Document) -> bytes:
    return zlib.compress(document.html.encode(errors="replace"), _FASTEST)


def html_in(stored: bytes) -> str:
    return zlib.decompress(stored).decode()
