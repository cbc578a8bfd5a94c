"""What an engine brought, as a parsed document. None of this runs on the fetch loop."""

from gleanery.core.errors import FetchError, LimitError
from gleanery.fetch.browser import THOROUGH, Browser
from gleanery.fetch.http import NotAPageError, Response
from gleanery.fetch.validators import NOT_MODIFIED
from gleanery.html.document import Document


def parsed(
    html: bytes | str, url: str, encoding: str | None = None, *, xhtml: bool = False, name: str = ""
) -> Document:
    try:
        return Document(html, url, encoding=encoding, xhtml=xhtml)
    except LimitError as error:
        raise FetchError(name or url, str(error)) from error


def is_page(response: Response) -> bool:
    kind = response.content_type
    is_markup = response.body[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
    is_html = "html" in kind or (is_markup and not kind.startswith("image/"))
    return is_html or response.status == NOT_MODIFIED


def page_of(response: Response) -> Document:
    kind = response.content_type
    if not is_page(response):
        raise NotAPageError(response.url, kind)
    return parsed(response.body, response.url, response.charset, xhtml="xml" in kind)


def rendered(browser: Browser, url: str) -> Document:
    """The page once its scripts have run."""
    browser.open(url)
    browser.settle(THOROUGH)
    address, html = browser.snapshot()
    return parsed(html, address)
