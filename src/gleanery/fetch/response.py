"""A server's answer: its body parsed as a page, and its validators (RFC 9110).

Validators let a site answer "not modified" instead of sending a page again. Parsing is slow, so it
must not run on the fetch loop.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from gleanery.core.errors import FetchError, LimitError
from gleanery.core.urls import without_fragment
from gleanery.fetch.errors import NotAPageError, parse_http_date
from gleanery.html.document import Document

NOT_MODIFIED = 304
_PLAIN_TYPES = ("text/plain", "text/markdown", "text/x-markdown")
_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


@dataclass(frozen=True, slots=True)
class Response:
    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes
    truncated: bool = False
    content_type: str = "text/html"
    charset: str | None = None


def has_content(status: int) -> bool:
    return 200 <= status < 300 and status not in (204, 205)


def is_page(response: Response) -> bool:
    """Whether the body is HTML, or the answer says that a stored page is unchanged."""
    kind = response.content_type
    is_markup = response.body[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
    is_html = "html" in kind or (is_markup and not kind.startswith("image/"))
    return is_html or response.status == NOT_MODIFIED


def is_plain_text(response: Response) -> bool:
    """Whether the body is plain text or Markdown, and not a page that is mislabelled as such."""
    is_markup = response.body[:1024].lstrip().lower().startswith((b"<!doctype", b"<html"))
    return response.content_type in _PLAIN_TYPES and not is_markup


def parse_page(response: Response) -> Document:
    kind = response.content_type
    if not is_page(response):
        raise NotAPageError(response.url, kind)
    return parse_html(response.body, response.url, response.charset, xhtml="xml" in kind)


def parse_html(
    html: bytes | str,
    url: str,
    encoding: str | None = None,
    *,
    xhtml: bool = False,
    name: str = "",
    has_columns: bool = True,
) -> Document:
    """Raise `FetchError` for a page over the parser's limits, calling it `name` or its URL."""
    try:
        return Document(html, url, encoding=encoding, xhtml=xhtml, has_columns=has_columns)
    except LimitError as error:
        raise FetchError(name or url, str(error)) from error


@dataclass(frozen=True)
class Validators:
    url: str
    """The address that gave them, after any redirects. They mean nothing at another."""
    headers: Mapping[str, str]
    """By the lower-case names of the answer's headers."""

    def conditions_for(self, url: str) -> dict[str, str]:
        """The request headers that ask for the page only if it has changed."""
        if without_fragment(url) != without_fragment(self.url):
            return {}
        return {ask: self.headers[n] for n, ask in _CONDITIONS.items() if n in self.headers}


def find_validators(response: Response) -> dict[str, str]:
    """The answer's headers that can be sent back to ask whether the page has changed."""
    found = {name: response.headers.get(name, "").strip() for name in _CONDITIONS}
    modified = parse_http_date(found["last-modified"])
    sent = parse_http_date(response.headers.get("date", ""))
    # A page that changes again within the second of its sending would keep its date.
    if modified is None or (sent is not None and modified >= sent):
        del found["last-modified"]
    return {
        n: value for n, value in found.items() if value and value.isascii() and value.isprintable()
    }


def may_be_cached(response: Response) -> bool:
    is_forbidden = "no-store" in _header_words(response, "cache-control")
    return not is_forbidden and "*" not in _header_words(response, "vary")


def _header_words(response: Response, header: str) -> set[str]:
    lines = (value for name, value in response.headers.items() if name.lower() == header)
    return {word.strip().lower() for line in lines for word in line.split(",")}
