"""What an engine brought, as a parsed document. None of this runs on the fetch loop."""

import re

from gleanery.core.errors import FetchError, LimitError
from gleanery.core.urls import is_web
from gleanery.fetch.browser import THOROUGH, Browser
from gleanery.fetch.http import NotAPageError, Response
from gleanery.fetch.validators import NOT_MODIFIED
from gleanery.reading.document import Document

_REFRESH = re.compile(r"\s*[0-5](?:\.\d*)?\s*[;,]\s*url\s*=\s*['\"]?([^'\"]+)", re.IGNORECASE)


def parsed(
    html: bytes | str,
    url: str,
    encoding: str | None = None,
    *,
    xhtml: bool = False,
    name: str = "",
    has_columns: bool = True,
) -> Document:
    try:
        return Document(html, url, encoding=encoding, xhtml=xhtml, has_columns=has_columns)
    except LimitError as error:
        raise FetchError(name or url, str(error)) from error


def is_page(response: Response) -> bool:
    kind = response.content_type
    is_markup = response.body[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
    is_html = "html" in kind or (is_markup and not kind.startswith("image/"))
    return is_html or response.status == NOT_MODIFIED


def page_of(response: Response, *, has_columns: bool = True) -> Document:
    kind = response.content_type
    if not is_page(response):
        raise NotAPageError(response.url, kind)
    return parsed(
        response.body, response.url, response.charset, xhtml="xml" in kind, has_columns=has_columns
    )


def rendered(browser: Browser, url: str) -> Document:
    """The page once its scripts have run."""
    browser.open(url)
    browser.settle(THOROUGH)
    address, html = browser.snapshot()
    return parsed(html, address)


def refresh_target(document: Document) -> str | None:
    """Where a page that is only a redirect sends its reader."""
    if len(document.html) > 5000 or not document.mentions(b"refresh"):
        return None
    meta = document.parser.css_first("meta[http-equiv=refresh i]:not(noscript *)")
    found = meta and _REFRESH.match(meta.attributes.get("content") or "")
    target = document.link(found[1]) if found else None
    return target if target and is_web(target) and target != document.url else None
