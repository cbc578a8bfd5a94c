"""Finds the text within a listing's items that the site's linked style sheets hide."""

from gleanery.core.errors import FetchError
from gleanery.core.urls import is_web, same_site
from gleanery.fetch.fetcher import Fetcher
from gleanery.html.document import Document
from gleanery.html.visibility import applies_to_screen, find_hiding_selectors

_MAX_STYLE_SHEETS = 4
_MAX_HIDING_SELECTORS = 20


def find_hidden_by_style_sheets(fetcher: Fetcher, document: Document, items: str) -> str | None:
    """A selector of the text within the items that the site's linked sheets hide.

    It is stored with the Source, so that no run has to fetch the sheets.
    """
    sheets = []
    for url in _style_sheet_urls(document)[:_MAX_STYLE_SHEETS]:
        try:
            sheets.append(fetcher.get(url).body.decode("utf-8-sig", "replace"))
        except FetchError:  # a visitor, too, then gets the page without these rules
            continue
    if not sheets:
        return None
    copy = Document(document.html, document.url, has_columns=False)
    found = find_hiding_selectors(copy.parser, copy.html, sheets, copy.select(items))
    return ", ".join(found[:_MAX_HIDING_SELECTORS]) or None


def _style_sheet_urls(document: Document) -> list[str]:
    links = document.select("link[rel~=stylesheet i][href]:not([rel~=alternate i], noscript *)")
    shown = (link for link in links if applies_to_screen(link.attributes.get("media") or ""))
    urls = dict.fromkeys(document.link(link.attributes["href"]) for link in shown)
    return [url for url in urls if url and is_web(url) and same_site(url, document.url)]
