"""A hub as it was read from a page, a feed or a PDF: its links, its kind and its size in tokens."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from urllib.parse import unquote

from gleanery.core.urls import same_site
from gleanery.extract.articles import is_paper
from gleanery.extract.content.pdf import Pdf
from gleanery.extract.links.feeds import Feed
from gleanery.extract.links.lines import ContentLine, markdown_to_document, read_lines
from gleanery.extract.links.links import HubLink, find_links, unique_links
from gleanery.html.document import Document
from gleanery.html.structured_data import Metadata

_OPENING_LENGTH = 3_000
_UNSUBSCRIBE_LINK = "a[href*=unsubscribe i]"
HubKind = Literal[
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
# For each kind, a pattern for the title or URL, and one for the text. In a tie the first kind wins.
_KIND_PATTERNS: dict[HubKind, tuple[str, str]] = {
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
_MIN_LINKS = 5

_BYTES_A_TOKEN = 4
_CUT = re.compile(
    r"<(script|style|svg|noscript|template)\b.*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)"
    r"|<(?:meta|link|source)\b[^<>]*>|data:[\w/+.-]+;base64,[\w+/=]+",
    re.DOTALL | re.IGNORECASE,
)
_ATTRIBUTES = re.compile(r"(<\w[\w-]*+)\s[^<>]*+>")
_HREF = re.compile(r"\shref\s*=\s*(?:\"[^\"]*\"|'[^']*'|[^\s>]+)", re.IGNORECASE)

TokenStats = dict[str, int | float]


@dataclass(frozen=True)
class Hub:
    title: str
    kind: HubKind
    links: list[HubLink]
    stats: TokenStats
    opening: str
    """The start of its text."""


def read_page_hub(document: Document, source: str) -> Hub:
    """`source` is the address that led to the document."""
    url, lines, metadata = document.url, read_lines(document), Metadata(document)
    links = unique_links(find_links(lines, url), url, source)
    text, title = "\n".join(line.text for line in lines), metadata.title
    stats, opening = page_token_stats(document), text[:_OPENING_LENGTH]
    if is_paper(metadata, url, lines, links):
        return Hub(title, "paper_page", [], stats, opening)
    kind = _classify(f"{title} {document.title}", url, lines, links)
    is_mail = kind in ("other", "resource_list") and document.parser.css_first(_UNSUBSCRIBE_LINK)
    return Hub(title, "newsletter" if is_mail else kind, links, stats, opening)


def read_feed_hub(feed: Feed, size: int, url: str, source: str) -> Hub:
    links = unique_links(feed.links, url, source)
    kind = _classify(feed.title, url, [], [])
    kept = "\n".join(f"{link.text} {link.url} {link.context}" for link in links)
    kind = kind if kind == "newsletter" else "blog_aggregator"
    return Hub(feed.title, kind, links, token_stats(size, kept), kept[:_OPENING_LENGTH])


def read_pdf_hub(pdf: Pdf, size: int, url: str, source: str) -> Hub:
    stats, text = token_stats(size, pdf.text), pdf.text[:_OPENING_LENGTH]
    if pdf.abstract:
        return Hub(pdf.title, "paper_page", [], stats, text)
    lines = read_lines(markdown_to_document(pdf.markdown, url))
    links = unique_links(find_links(lines, url), url, source)
    return Hub(pdf.title, _classify(pdf.title, url, lines, links), links, stats, text)


def _classify(
    title: str, url: str, lines: Sequence[ContentLine], links: Sequence[HubLink]
) -> HubKind:
    """The kind, by what the page calls itself, or else by what it links to."""
    headings = " ".join([line.text for line in lines if line.is_heading][:1])
    text = " ".join(line.text for line in lines[:400])[:20_000].lower()
    address = re.sub(r"[\W_]+", " ", unquote(url)).lower()
    votes: Counter[HubKind] = Counter()
    for kind, (name, sign) in _KIND_PATTERNS.items():
        votes[kind] = (
            4 * bool(re.search(name, f"{title} {headings}".lower()))
            + 2 * bool(re.search(name, address))
            + bool(re.search(name, text[:600]))
            + min(len(set(re.findall(sign, text))), 2)
        )
    best, count = votes.most_common(1)[0]
    if count >= 2:
        return best
    if len(links) < _MIN_LINKS:
        return "other"
    if sum(bool(_SCHOLARLY.search(link.url)) for link in links) > len(links) / 2:
        return "reading_list"
    is_outward = sum(not same_site(link.url, url) for link in links) > len(links) / 2
    is_listed = sum(line.opens_item and bool(line.anchors) for line in lines) > len(links) / 2
    return "resource_list" if is_outward and is_listed else "other"


def page_token_stats(document: Document) -> TokenStats:
    """Its size with and without scripts, styles, embedded pictures and attributes but `href`."""
    bare = _ATTRIBUTES.sub(
        lambda tag: f"{tag[1]}{''.join(_HREF.findall(tag[0])[:1])}>", _CUT.sub("", document.html)
    )
    return token_stats(_size(document.html), " ".join(bare.split()))


def token_stats(size: int, kept: str) -> TokenStats:
    """`size` is that of the whole, in bytes."""
    before = math.ceil(size / _BYTES_A_TOKEN)
    after = min(math.ceil(_size(kept) / _BYTES_A_TOKEN), before)
    return {
        "tokens_before": before,
        "tokens_after": after,
        "tokens_saved": before - after,
        "reduction_pct": round(100 * (before - after) / max(before, 1), 1),
    }


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
