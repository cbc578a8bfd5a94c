"""Tells an item's page from what a site shows in its place: its home page, a login, an apology."""

import re
from urllib.parse import urlsplit

from gleanery.core.urls import canonical, is_web, same_site
from gleanery.reading.details.facts import as_text, label_key
from gleanery.reading.details.page import DetailPage
from gleanery.reading.details.sameness import letters
from gleanery.reading.plan import Cells

_NOT_FOUND = re.compile(
    r"\b(?:404|not found|no longer available|nicht gefunden|introuvable|non trouvée"
    r"|no encontrada|non trovata|niet gevonden|не найдена)\b|見つかりません",
    re.IGNORECASE,
)


def names_item(page: DetailPage, listed: Cells) -> bool:
    """Whether the page's title or heading is the one that the listing gave the item."""
    title = as_text(listed.get("title", ""))[:300]
    stated = f"{page.title} {page.document.title[:400]}"
    if len(letters(title)) > 1 and letters(title) in letters(stated):
        return True
    words = set(label_key(title).split())
    return len(words.intersection(label_key(stated).split())) > 0.6 * len(words)


def was_redirected(page: DetailPage, url: str) -> bool:
    return _place(page.document.url) != _place(url)


def stand_in_reason(page: DetailPage, url: str, listed_on: str) -> str | None:
    """Why a page that does not name its item is not the item's, if it shows that by itself."""
    landing = page.document.url
    if was_redirected(page, url):
        if is_web(listed_on) and _place(landing) == _place(listed_on):
            return "it redirects to the listing"
        if not any(_place(landing)[1:]) and any(_place(url)[1:]) and same_site(landing, url):
            return "it redirects to the site's home page"
    if len(page.title) < 80 and _NOT_FOUND.search(page.title):
        return "the site says that there is no such page"
    return None


def _place(url: str) -> tuple[str, str, str]:
    parts = urlsplit(canonical(url))
    return (parts.hostname or "").removeprefix("www."), parts.path.rstrip("/"), parts.query
