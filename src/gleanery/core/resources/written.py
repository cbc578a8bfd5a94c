"""Addresses that a text spells out: URLs, DOIs and arXiv numbers."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

WRITTEN_URL = re.compile(r"\bhttps?://[^\s<>\"“”`{}]+", re.IGNORECASE)

_NUMBERED = re.compile(
    r"\b(?:(?:doi:? ?)?(?<![/.=])(?P<doi>10\.\d{4,9}/[^\s\"“”`{}]*[a-z\d][^\s\"“”`{}]*)"
    r"|arxiv: ?(?P<arxiv>\d{4}\.\d{4,5}|[a-z-]+(?:\.[a-z]{2})?/\d{7})(?:v\d+)?)",
    re.IGNORECASE,
)


class Written(NamedTuple):
    url: str
    start: int
    end: int


def written_addresses(text: str) -> list[Written]:
    """The text's URLs, or if it has none, the works that it names by number."""
    return list(_urls(text)) or list(map(_numbered, _NUMBERED.finditer(text)))


def numbered_address(text: str) -> str | None:
    """The URL of `doi:10.1000/1`, of a bare DOI, or of `arXiv:2401.05566`."""
    found = _NUMBERED.fullmatch(text)
    return _numbered(found).url if found else None


def without_punctuation(written: str) -> str:
    """The address, less what belongs to the sentence round it."""
    while written[-1:] in (*".,;:!?'’*|", ")", "]"):
        opener = {")": "(", "]": "["}.get(written[-1])
        if opener and written.count(opener) >= written.count(written[-1]):
            break
        written = written[:-1]
    return written


def _urls(text: str) -> Iterator[Written]:
    for found in WRITTEN_URL.finditer(text):
        url = without_punctuation(found[0])
        yield Written(url, found.start(), found.start() + len(url))


def _numbered(found: re.Match[str]) -> Written:
    if found["arxiv"]:
        return Written(f"https://arxiv.org/abs/{found['arxiv']}", *found.span())
    doi = without_punctuation(found["doi"])
    url = f"https://doi.org/{quote(doi, safe='/():;')}"
    return Written(url, found.start(), found.start("doi") + len(doi))
