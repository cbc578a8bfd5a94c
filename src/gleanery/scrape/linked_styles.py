"""Learns what a listing's linked style sheets hide, so that no run has to fetch them."""

from gleanery.core.errors import FetchError
from gleanery.core.urls import is_web, same_site
from gleanery.fetch.fetcher import Fetcher
from gleanery.html.document import Document
from gleanery.html.hiding import hiding_selectors
from gleanery.html.stylesheets import applies_to_screen

_MAX_SHEETS = 4
_MAX_SELECTORS = 20


def hidden_by_linked_sheets(fetcher: Fetcher, document: Document, item_selector: str) -> str | None:
    """A selector of the text within the items that the site's own sheets hide."""
    sheets = []
    for url in _sheet_urls(document)[:_MAX_SHEETS]:
        try:
            sheets.append(fetcher.get(url).body.decode("utf-8-sig", "replace"))
        except FetchError:  # a visitor, too, then gets the page without these rules
            continue
    if not sheets:
        return None
    trial = Document(document.html, document.url, has_columns=False)
    items = trial.select(item_selector)
    found = hiding_selectors(trial.parser, trial.html, sheets, items)
    return ", ".join(found[:_MAX_SELECTORS]) or None


def _sheet_urls(document: Document) -> list[str]:
    links = document.select("link[rel~=stylesheet i][href]:not([rel~=alternate i], noscript *)")
    shown = (link for link in links if applies_to_screen(link.attributes.get("media") or ""))
    urls = dict.fromkeys(document.link(link.attributes["href"]) for link in shown)
    return [url for url in urls if url and is_web(url) and same_site(url, document.url)]
