"""What kind of hub a page is, by what it calls itself and what it links to."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal
from urllib.parse import unquote

from gleanery.core.urls import same_site
from gleanery.core.urls.resources import arxiv_id
from gleanery.extract.links.lines import Line
from gleanery.extract.links.links import Link
from gleanery.html.metadata import Metadata

Kind = Literal[
    "conference",
    "newsletter",
    "blog_aggregator",
    "resource_list",
    "workshop",
    "summer_school",
    "reading_list",
    "organization_page",
    "paper_page",
    "blocked_content",
    "other",
]

# What a title or an address says, and what the text does. Of two that tie, the first wins.
_CUES: dict[Kind, tuple[str, str]] = {
    "summer_school": (
        r"(?:summer|winter|spring|autumn|fall) school|bootcamp",
        r"lecturers|application deadline",
    ),
    "workshop": (r"workshop", r"co-located|workshop (?:papers|schedule|organi[sz]ers)"),
    "conference": (
        r"conference|symposium|congress|summit|proceedings",
        r"call for papers|accepted papers|keynote|program(?:me)? committee",
    ),
    "newsletter": (
        r"newsletter|digest|weekly|monthly|round-?up|bulletin|issue\W{0,2}\d|#\d+|substack",
        r"this week|this issue|last week|unsubscribe",
    ),
    "reading_list": (
        r"reading[ -]?list|readings?\b|syllabus|curriculum|bibliography|paper list",
        r"(?:required|recommended|further|optional|core) readings?|week \d",
    ),
    "resource_list": (
        r"awesome|resources|curated|directory|list of|\blinks\b|\btools\b",
        "curated",
    ),
    "blog_aggregator": (
        r"\bblogs?\b|planet|forum|aggregator|(?:latest|recent|all) posts",
        "posted",
    ),
    "organization_page": (
        r"institute|\bcent(?:er|re)\b|\blabs?\b|laboratory|foundation|association|society|about us",
        r"our (?:mission|team|research|work)|non-?profit|who we are",
    ),
}
_SCHOLARLY = re.compile(r"arxiv\.org|doi\.org|openreview\.net|aclanthology|proceedings\.|\.pdf$")
_FEW = 5


def is_paper(metadata: Metadata, url: str, lines: Sequence[Line], links: Sequence[Link]) -> bool:
    if arxiv_id(url) or re.search(r"//openreview\.net/forum\?", url):
        return True
    if metadata.tag("citation_title", "eprints.title"):
        return True
    if any("ScholarlyArticle" in kind for kind in metadata.stated("@type")):
        return True
    # A list of papers may have abstracts too, but then it has several.
    abstracts = sum(bool(re.match(r"abstract(?:$|\s?[:.—])", n.text[:12].lower())) for n in lines)
    is_cited = any(re.search(r"(?i)\b(?:bibtex|doi|pdf|arxiv)\b", line.text) for line in lines)
    return abstracts == 1 and is_cited and len(links) <= 3 * _FEW


def kind_of(title: str, url: str, lines: Sequence[Line], links: Sequence[Link]) -> Kind:
    headings = " ".join([line.text for line in lines if line.is_heading][:1])
    text = " ".join(line.text for line in lines[:400])[:20_000].lower()
    address = re.sub(r"[\W_]+", " ", unquote(url)).lower()
    votes: Counter[Kind] = Counter()
    for kind, (name, sign) in _CUES.items():
        votes[kind] = (
            4 * bool(re.search(name, f"{title} {headings}".lower()))
            + 2 * bool(re.search(name, address))
            + bool(re.search(name, text[:600]))
            + min(len(set(re.findall(sign, text))), 2)
        )
    best, count = votes.most_common(1)[0]
    if count >= 2:
        return best
    if len(links) < _FEW:
        return "other"
    if sum(bool(_SCHOLARLY.search(link.url)) for link in links) > len(links) / 2:
        return "reading_list"
    is_outward = sum(not same_site(link.url, url) for link in links) > len(links) / 2
    is_listed = sum(line.opens_item and bool(line.anchors) for line in lines) > len(links) / 2
    return "resource_list" if is_outward and is_listed else "other"
