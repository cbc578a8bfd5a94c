"""A page's bytes as text, decoded the way a browser does it."""

from w3lib.encoding import html_to_unicode


def decode(body: bytes, charset: str | None = None, url: str | None = None) -> str:
    """`charset` is from the HTTP header. The `url`'s country helps if nothing is declared."""
    return html_to_unicode(charset and f"text/html; charset={charset}", body, url=url)[1]
