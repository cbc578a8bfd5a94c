"""Finds the links that plain text spells out: URLs, DOIs and arXiv ids."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

URL_IN_TEXT = re.compile(r"\bhttps?://[^\s<>\"“”`{}]+", re.IGNORECASE)

_IDENTIFIER = re.compile(
    r"\b(?:(?:doi:? ?)?(?<![/.=])(?P<doi>10\.\d{4,9}/[^\s\"“”`{}]*[a-z\d][^\s\"“”`{}]*)"
    r"|arxiv: ?(?P<arxiv>\d{4}\.\d{4,5}|[a-z-]+(?:\.[a-z]{2})?/\d{7})(?:v\d+)?)",
    re.IGNORECASE,
)


class UrlInText(NamedTuple):
    url: str
    start: int
    end: int


def find_urls(text: str) -> list[UrlInText]:
    """The text's URLs, or if it has none, its DOIs and arXiv ids as URLs."""
    return list(_find_plain_urls(text)) or list(map(_from_identifier, _IDENTIFIER.finditer(text)))


def identifier_url(text: str) -> str | None:
    """The URL of `doi:10.1000/1`, of a bare DOI, or of `arXiv:2401.05566`."""
    found = _IDENTIFIER.fullmatch(text)
    return _from_identifier(found).url if found else None


def without_punctuation(url: str) -> str:
    """The URL without trailing punctuation that belongs to the sentence around it."""
    while url[-1:] in (*".,;:!?'’*|", ")", "]"):
        opener = {")": "(", "]": "["}.get(url[-1])
        if opener and url.count(opener) >= url.count(url[-1]):
            break
        url = url[:-1]
    return url


def _find_plain_urls(text: str) -> Iterator[UrlInText]:
    for found in URL_IN_TEXT.finditer(text):
        url = without_punctuation(found[0])
        yield UrlInText(url, found.start(), found.start() + len(url))


def _from_identifier(found: re.Match[str]) -> UrlInText:
    if found["arxiv"]:
        return UrlInText(f"https://arxiv.org/abs/{found['arxiv']}", *found.span())
    doi = without_punctuation(found["doi"])
    url = f"https://doi.org/{quote(doi, safe='/():;')}"
    return UrlInText(url, found.start(), found.start("doi") + len(doi))
