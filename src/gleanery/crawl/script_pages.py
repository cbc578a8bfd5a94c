"""Learns where the signs of scripts on a site are a false alarm."""

import re
from collections import Counter

from gleanery.crawl.addresses import path_and_query
from gleanery.html.document import Document
from gleanery.html.text import text_of

_FUTILE_IN_A_SECTION, _FUTILE_ON_A_SITE = 3, 8


def adds_to(sent: Document, shown: Document) -> bool:
    """Whether the scripts brought words or links."""
    return not _substance(shown) <= _substance(sent)


def _substance(document: Document) -> set[str]:
    body = document.parser.body
    links = {node.attributes["href"] or "" for node in document.parser.css("a[href]")}
    return links | set(text_of(body).split() if body else ())


class BrowserRecord:
    """Where the browser has been of use. It costs seconds a page, so it is given up elsewhere."""

    def __init__(self) -> None:
        self._futile: Counter[tuple[str, str | None]] = Counter()
        self._useful: set[tuple[str, str | None]] = set()

    def is_worth_trying(self, url: str, sign: str) -> bool:
        section, site = _places(url, sign)
        if section in self._useful:
            return True
        is_site_futile = site not in self._useful and self._futile[site] >= _FUTILE_ON_A_SITE
        return not is_site_futile and self._futile[section] < _FUTILE_IN_A_SECTION

    def note(self, url: str, sign: str, *, was_useful: bool) -> None:
        (self._useful if was_useful else self._futile).update(_places(url, sign))


def _places(url: str, sign: str) -> list[tuple[str, str | None]]:
    section = re.split(r"[/?\d]", path_and_query(url)[1:])[0]
    return [(sign, section), (sign, None)]
