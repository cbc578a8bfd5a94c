"""The address, phone, email and social profiles that a part of a page gives."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from gleanery.extract.entities.cues import is_address
from gleanery.extract.entities.draft import Props
from gleanery.extract.entities.page import Page
from gleanery.html.tree import Element

SOCIAL = re.compile(
    r"https?://(?:[\w-]+\.)?(?:instagram|facebook|twitter|x|youtube|tiktok|linkedin|vimeo"
    r"|soundcloud|bandcamp|bsky|threads|pinterest|spotify)\.(?:com|app|net)/(?!share|intent|watch"
    r"|embed|dialog|pin/|p/|events/)."
)
_POSTCODE = re.compile(r"\b(?:\d{4,5}|[A-Z]{1,2}\d\w? \d[A-Z]{2})\b")


def contacts_in(page: Page, parts: Sequence[Element]) -> Props:
    outer = [
        part
        for part in parts[:20]
        if not any(o.contains(part) for o in parts[:20] if o is not part)
    ]
    links = [e.get("href") for part in outer for e in page.tree.within(part) if e.link is e]
    lines = [line for part in outer for line in page.lines.text_of(part).split("\n")[:200]]
    return {
        "address": _address(lines),
        "telephone": [unquote(link) for link in links if re.match(r"tel:\D*(?:\d\D*){6}", link)],
        "email": [unquote(link) for link in links if re.match(r"mailto:[^@?]+@", link)],
        "sameAs": [link for link in links if SOCIAL.match(link)],
    }


def _address(lines: list[str]) -> str:
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if len(line) < 100 and is_address(line) and "©" not in line:
            is_continued = len(following) < 50 and _POSTCODE.search(following)
            return (
                f"{line.rstrip(',')}, {following}"
                if is_continued and "," not in line[:-1]
                else line
            )
    return ""
