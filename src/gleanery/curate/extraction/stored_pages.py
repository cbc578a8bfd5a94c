"""How a page is stored in the `pages` table, which crawls write and extraction reads."""

import json
import zlib
from collections.abc import Sequence

from isal import isal_zlib

from gleanery.extract.event_feeds.events import FeedPage
from gleanery.html.document import Document

# Beside ETag and Last-Modified, `pages.headers` holds these marks of how the page was fetched.
CREDENTIALS, UNFILLED, GONE = "gleanery-credentials", "gleanery-unfilled", "gleanery-gone"
DOUBTED = "gleanery-doubted"
"""The last try brought a bad page, or this may be one, so the next crawl fetches it again."""
PARTIAL = "gleanery-partial"
"""A feed has further pages, which the crawl's limit kept it from fetching."""
FEED_ENGINE = "feed"
"""In `pages.engine`, marks a feed. Its `html` holds the address and text of each of its pages."""
MENTIONS = "in_feeds"
"""The key, in a page's stamp for a type, of what it says about the entities of feeds."""


def compress_html(document: Document) -> bytes:
    """In zlib's format, in a third of zlib's time."""
    return isal_zlib.compress(document.html.encode(errors="replace"), 1)


def decompress_html(stored: bytes) -> str:
    return zlib.decompress(stored).decode()


def pack_feed(pages: Sequence[FeedPage]) -> bytes:
    return isal_zlib.compress(json.dumps(pages).encode(), 1)


def unpack_feed(stored: bytes) -> list[FeedPage]:
    return [FeedPage(*page) for page in json.loads(zlib.decompress(stored))]
