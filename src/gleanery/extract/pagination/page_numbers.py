"""Page numbers in URLs."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from gleanery.core.urls import without_fragment
from gleanery.extract.pagination.pager_words import PAGE_PARAMETER

PLACEHOLDER = "{page}"
_NUMBER = re.compile(r"%[0-9A-Fa-f]{2}|(\d{1,9})")


class Numbering(NamedTuple):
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


def numberings(url: str) -> list[Numbering]:
    """Each number in the URL's path and query."""
    url = without_fragment(url)
    start = max(0, url.find("/", url.find("//") + 2))
    return [
        Numbering(url[: found.start()], int(found[1]), url[found.end() :])
        for found in _NUMBER.finditer(url, start)
        if found[1]
    ]


def number_in(url: str, template: str) -> int | None:
    before, _, after = template.partition(PLACEHOLDER)
    found = re.fullmatch(
        rf"{re.escape(before)}(\d{{1,9}}){re.escape(after)}", without_fragment(url)
    )
    return int(found[1]) if found else None


def step_between(here: str, there: str) -> tuple[int | None, Numbering] | None:
    """How the page number changes from one URL to another: its old value, if any, and its new."""
    own, theirs = numberings(here), numberings(there)
    changes: list[tuple[int | None, Numbering]] = []
    for new in theirs:
        before = [old for old in own if _place(old) == _place(new)]
        if not before:
            # Page one often has no number, as with `index.html` and `index2.html`.
            if new.is_named_page or (new.number == 2 and len(theirs) == len(own) + 1):
                changes.append((None, new))
        elif all(old.number != new.number for old in before) and (
            new.is_named_page or before[0].template == new.template
        ):
            changes.append((before[0].number, new))
    return max(changes, key=lambda change: change[1].is_named_page, default=None)


def _place(numbering: Numbering) -> str:
    return numbering.parameter or numbering.before.partition("//")[2].partition("/")[2]
