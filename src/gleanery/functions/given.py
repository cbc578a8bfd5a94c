"""The page that a caller hands to a function."""

from gleanery.core.errors import UsageError
from gleanery.core.urls import resolve
from gleanery.html.document import Document


def given_page(html: bytes | str, url: str, encoding: str | None) -> Document:
    address = resolve(url, url) if isinstance(url, str) else None
    if address is None:
        raise UsageError(f"{url!r} is not an absolute URL.")
    if not isinstance(html, str | bytes | bytearray | memoryview):
        raise UsageError(f"html is text or bytes, not {type(html).__name__}.")
    return Document(html, address, encoding=encoding)
