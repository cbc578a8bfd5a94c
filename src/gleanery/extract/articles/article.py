"""An article's description, and the parsing of its authors and its date.

An article is whatever a collected link leads to: a paper, a post, a video, a repository.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from gleanery.core.text import clean
from gleanery.core.urls.resources import arxiv_id
from gleanery.core.values.context import Culture
from gleanery.core.values.dates.cells import parse_absolute_date

ArticleKind = Literal[
    "paper",
    "report",
    "book",
    "blog_post",
    "news",
    "social_post",
    "video",
    "podcast",
    "code",
    "dataset",
    "course",
    "event",
    "web_page",
]
MAX_SUMMARY = 1_200
MAX_ARTICLE_TEXT = 12_000

_MAX_AUTHORS = 100
_NOBODY = re.compile(r"admin\w*|user|unknown|anonymous|author|owner|editor|staff|https?:.*|@.*|\W*")
_ORGANISATION = re.compile(
    r"(?:\S+ ){0,3}(?:Cent(?:er|re)s?|Institute|Department|Ministry|Office|Agency|Council|Committee"
    r"|Association|Society|Foundation|Commission|School) (?:for|of|on) "
    r"|\w+ (?:and|&) (?:\w+ ){1,2}(?:Institute|Agency|Council|Organi[sz]ation|Administration)\b"
)
_JOINED = re.compile(r"\s*(?:;|,? and |,? & )\s*")


@dataclass(frozen=True)
class Article:
    title: str
    authors: list[str]
    date: str | None
    kind: ArticleKind
    summary: str
    text: str
    """The start of its text, for a language model."""
    is_cited: bool = False
    """Whether its publisher describes it in citation tags."""
    address: str | None = None
    """The URL that its citation tags identify it by: its DOI, or else its PDF."""


def parse_authors(stated: Iterable[str], *, one_each: bool = False) -> list[str]:
    """People's names, the given name first. With `one_each`, no text holds several."""
    names: list[str] = []
    for text in stated:
        text = re.sub(r"(?i)^(?:written |posted )?by:? ", "", clean(text))
        if _ORGANISATION.match(text) and not re.search("[,;]", text):
            names.append(text)
            continue
        for part in [text] if one_each else _JOINED.split(text):
            pieces = [piece.strip() for piece in part.split(",") if piece.strip()]
            is_suffixed = pieces[-1:] and re.fullmatch(r"Jr\.?|Inc\.?|Ltd\.?|LLC|PhD", pieces[-1])
            if is_suffixed:
                names.append(part)
            elif len(pieces) == 2 and (one_each or " " not in pieces[0]):
                names.append(f"{pieces[1]} {pieces[0]}")
            else:
                names += pieces
    people = (name for name in names if len(name) <= 100 and not _NOBODY.fullmatch(name.lower()))
    return list(dict.fromkeys(people))[:_MAX_AUTHORS]


def date_from_url(url: str) -> str | None:
    if found := re.match(r"(\d\d)(0[1-9]|1[0-2])\.", arxiv_id(url) or ""):
        return f"20{found[1]}-{found[2]}"
    found = re.search(r"/((?:19|20)\d\d)[/-](0[1-9]|1[0-2])(?:[/-]([0-2]\d|3[01]))?(?=[/-])", url)
    if found is None or "/uploads/" in url:  # that is when a file was put there
        return None
    return parse_absolute_date("-".join(filter(None, found.groups())), Culture())
