"""The contact details in a part of a page."""

import re
from collections.abc import Sequence
from itertools import pairwise
from urllib.parse import unquote

from gleanery.extract.entities.drafts import Props
from gleanery.extract.entities.page import TextPage
from gleanery.extract.entities.vocabulary import is_address
from gleanery.html.tree import Element

_SOCIAL_PROFILE = re.compile(
    r"https?://(?:[\w-]+\.)?(?:instagram|facebook|twitter|x|youtube|tiktok|linkedin|vimeo"
    r"|soundcloud|bandcamp|bsky|threads|pinterest|spotify)\.(?:com|app|net)/(?!share|intent|watch"
    r"|embed|dialog|pin/|p/|events/)."
)
_POSTCODE = re.compile(r"\b(?:\d{4,5}|[A-Z]{1,2}\d\w? \d[A-Z]{2})\b")


def find_contacts(page: TextPage, parts: Sequence[Element]) -> Props:
    """The address, phone numbers, emails and social profiles in these parts of the page."""
    parts = parts[:20]
    outer = [part for part in parts if not any(o.contains(part) for o in parts if o is not part)]
    links = [e.get("href") for part in outer for e in page.tree.within(part) if e.link is e]
    lines = [line for part in outer for line in page.lines.text_of(part).split("\n")[:200]]
    return {
        "address": _find_address(lines),
        "telephone": [unquote(link) for link in links if re.match(r"tel:\D*(?:\d\D*){6}", link)],
        "email": [unquote(link) for link in links if re.match(r"mailto:[^@?]+@", link)],
        "sameAs": [link for link in links if _SOCIAL_PROFILE.match(link)],
    }


def _find_address(lines: list[str]) -> str:
    for line, following in pairwise([*lines, ""]):
        if len(line) < 100 and is_address(line) and "©" not in line:
            is_continued = len(following) < 50 and _POSTCODE.search(following)
            if is_continued and "," not in line[:-1]:
                return f"{line.rstrip(',')}, {following}"
            return line
    return ""
