"""A work's description, and the cleaning of its parts."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from gleanery.core.records import utc_now
from gleanery.core.text import clean
from gleanery.core.urls.resources import arxiv_id
from gleanery.core.values.context import Culture, DateOrder
from gleanery.core.values.dates.cells import scan_date

Kind = Literal[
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
SUMMARY_ROOM = 1_200
TEXT_ROOM = 12_000

_MOST_AUTHORS = 100
_NOBODY = re.compile(r"admin\w*|user|unknown|anonymous|author|owner|editor|staff|https?:.*|@.*|\W*")
_BODY = re.compile(
    r"(?:\S+ ){0,3}(?:Cent(?:er|re)s?|Institute|Department|Ministry|Office|Agency|Council|Committee"
    r"|Association|Society|Foundation|Commission|School) (?:for|of|on) "
    r"|\w+ (?:and|&) (?:\w+ ){1,2}(?:Institute|Agency|Council|Organi[sz]ation|Administration)\b"
)
_JOINED = re.compile(r"\s*(?:;|,? and |,? & )\s*")


@dataclass(frozen=True)
class Work:
    title: str
    authors: list[str]
    date: str | None
    kind: Kind
    summary: str
    text: str
    """Its start, for a language model."""
    is_cited: bool = False
    """Whether its publisher describes it in citation tags."""
    address: str | None = None
    """What its citation tags name it by, wherever it is shown: its DOI, or else its PDF."""


def names_in(stated: Iterable[str], *, one_each: bool = False) -> list[str]:
    """People's names, the given name first. With `one_each`, no text holds several."""
    names: list[str] = []
    for text in stated:
        text = re.sub(r"(?i)^(?:written |posted )?by:? ", "", clean(text))
        if _BODY.match(text) and not re.search("[,;]", text):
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
    return list(dict.fromkeys(people))[:_MOST_AUTHORS]


def date_in(text: str, culture: Culture) -> str | None:
    """ISO 8601, to the day at most. "Yesterday" and dates with no year are not taken."""
    if found := re.match(r"([12]\d{3})(?:[-/](0?[1-9]|1[0-2]))?$", text.strip()):
        return f"{found[1]}-{int(found[2]):02}" if found[2] else found[1]
    cell = scan_date(re.sub(r"(?<=\d)T\d.*", "", text.strip()), culture.language)
    if cell is None or cell.ago or cell.yearless:
        return None
    orders: tuple[DateOrder, ...] = (culture.date_order, "dmy", "mdy")
    day = next(filter(None, (cell.iso(order, utc_now()) for order in orders)), None)
    return day and day[:10]


def date_of_address(url: str) -> str | None:
    if found := re.match(r"(\d\d)(0[1-9]|1[0-2])\.", arxiv_id(url) or ""):
        return f"20{found[1]}-{found[2]}"
    found = re.search(r"/((?:19|20)\d\d)[/-](0[1-9]|1[0-2])(?:[/-]([0-2]\d|3[01]))?(?=[/-])", url)
    if found is None or "/uploads/" in url:  # that is when a file was put there
        return None
    return date_in("-".join(filter(None, found.groups())), Culture())
