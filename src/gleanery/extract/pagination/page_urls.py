"""Page numbers in URLs."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from gleanery.core.urls import without_fragment

PLACEHOLDER = "{page}"
PAGE_PARAMETER = re.compile(
    r"(?:^|[^a-z])(?:p|pg|pn|pp|\w*pag(?:e|ed|ing|ina)\w*|seite|strona|start\w*|offset|from|skip"
    r"|cursor|after|next)[-_=/]?$",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"%[0-9A-Fa-f]{2}|(\d{1,9})")


class UrlNumber(NamedTuple):
    """A number in a URL, and the text on both sides of it."""

    before: str
    number: int
    after: str

    @property
    def template(self) -> str:
        return self.before + PLACEHOLDER + self.after

    @property
    def is_named_page(self) -> bool:
        return PAGE_PARAMETER.search(self.before[-30:]) is not None

    @property
    def parameter(self) -> str | None:
        found = re.search(r"[?&]([^=&]+)=$", self.before)
        return unquote(found[1]) if found else None

    @property
    def place(self) -> str:
        """Its parameter's name, or else the path up to it."""
        return self.parameter or self.before.partition("//")[2].partition("/")[2]


def find_url_numbers(url: str) -> list[UrlNumber]:
    """Each number in the URL's path and query."""
    url = without_fragment(url)
    start = max(0, url.find("/", url.find("//") + 2))
    return [
        UrlNumber(url[: found.start()], int(found[1]), url[found.end() :])
        for found in _NUMBER.finditer(url, start)
        if found[1]
    ]


def parse_page_number(url: str, template: str) -> int | None:
    before, _, after = map(re.escape, template.partition(PLACEHOLDER))
    found = re.fullmatch(rf"{before}(\d{{1,9}}){after}", without_fragment(url))
    return int(found[1]) if found else None


def find_page_step(here: str, there: str) -> tuple[int | None, UrlNumber] | None:
    """How the page number changes from one URL to another: its old value, if any, and its new."""
    own, theirs = find_url_numbers(here), find_url_numbers(there)
    changes: list[tuple[int | None, UrlNumber]] = []
    for new in theirs:
        before = [old for old in own if old.place == new.place]
        if not before:
            # Page one often has no number, as with `index.html` and `index2.html`.
            if new.is_named_page or (new.number == 2 and len(theirs) == len(own) + 1):
                changes.append((None, new))
        elif new.is_named_page or before[0].template == new.template:
            if all(old.number != new.number for old in before):
                changes.append((before[0].number, new))
    return max(changes, key=lambda change: change[1].is_named_page, default=None)
