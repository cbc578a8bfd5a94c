"""An article is whatever a collected link leads to: a paper, a post, a video, a repository.

This adds its kind and a summary to what the reader of main content finds on its page or in its PDF.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from gleanery.core.text import first_sentences
from gleanery.core.urls import is_web, origin
from gleanery.core.urls.in_text import find_urls
from gleanery.core.urls.resources import arxiv_id
from gleanery.extract.content.authors import parse_authors
from gleanery.extract.content.byline import date_from_url
from gleanery.extract.content.pdf import Pdf, UnreadablePdfError, join_lines, people_in
from gleanery.extract.content.reader import MainContent
from gleanery.extract.links.lines import ContentLine, read_lines
from gleanery.extract.links.links import HubLink, find_links, unique_links
from gleanery.html.document import Document
from gleanery.html.structured_data import Metadata
from gleanery.html.text import text_of
from gleanery.html.tree import HEADINGS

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

_ABSTRACT = re.compile(r"abstract(?:$|\s?[:.—]\s*)", re.IGNORECASE)
_KIND_BY_URL: dict[ArticleKind, str] = {
    "video": r"youtube\.com/(?:watch|live|shorts)|youtu\.be/|vimeo\.com/\d|ted\.com/talks/",
    "podcast": r"podcasts\.apple\.com/|spotify\.com/(?:episode|show)/|/podcasts?/.",
    "social_post": r"//(?:x|twitter)\.com/\w+/status|bsky\.app/.*/post/|reddit\.com/r/.*/comments/",
    "dataset": r"(?:huggingface\.co|kaggle\.com)/datasets/",
    "code": r"//(?:github\.com|gitlab\.com|codeberg\.org)/[^/]+/.|pypi\.org/project/",
}
_KIND_BY_TYPE: dict[ArticleKind, str] = {
    "news": "NewsArticle",
    "social_post": "SocialMediaPosting",
    "blog_post": "Posting",
    "report": "Report",
    "book": "^Book$|^books?(?:\\.|$)",
    "video": "VideoObject|^video",
    "podcast": "PodcastEpisode",
    "dataset": "Dataset",
    "course": "Course",
    "event": "Event$",
    "code": "Software",
}
_BLOGS = re.compile(r"substack\.com/|medium\.com/|/(?:blogs?|posts?|p)/.|//blog\.")
_NOTICE = re.compile(r"(?i)\b(?:we|(?:web)?site) uses? cookies|(?:enable|requires) javascript")
_PARAGRAPH = 80
_MAX_PAPER_LINKS = 15
_VENUE = re.compile(
    r"^(?:Published|Accepted|Proceedings|Presented|To appear|©|Copyright).{0,100}?"
    r"\b((?:19|20)\d\d)\b",
    re.MULTILINE,
)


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


def read_page_article(document: Document) -> Article:
    content = MainContent.of_whole_page(document)
    url, byline, lines = document.url, content.byline, read_lines(document)
    metadata = byline.metadata
    is_scholarly = is_paper(metadata, url, lines, unique_links(find_links(lines, url), url))
    summary = next(filter(None, _summary_candidates(content, is_scholarly)), "")
    return Article(
        title=byline.title,
        authors=byline.authors,
        date=byline.date or date_from_url(url),
        kind=_classify(metadata, url, is_scholarly, is_signed=bool(byline.authors and byline.date)),
        summary=first_sentences(summary, MAX_SUMMARY),
        text="\n".join([*byline.lines, *content.lines])[:MAX_ARTICLE_TEXT],
        is_cited=bool(metadata.tag("citation_title")),
        address=_cited_address(document, metadata),
    )


def is_paper(
    metadata: Metadata, url: str, lines: Sequence[ContentLine], links: Sequence[HubLink]
) -> bool:
    """Whether the page is about one scholarly paper."""
    if arxiv_id(url) or re.search(r"//openreview\.net/forum\?", url):
        return True
    if metadata.tag("citation_title", "eprints.title"):
        return True
    if any("ScholarlyArticle" in kind for kind in metadata.stated("@type")):
        return True
    # A list of papers may have abstracts too, but then it has several.
    abstracts = sum(bool(_ABSTRACT.match(line.text)) for line in lines)
    is_cited = any(re.search(r"(?i)\b(?:bibtex|doi|pdf|arxiv)\b", line.text) for line in lines)
    return abstracts == 1 and is_cited and len(links) <= _MAX_PAPER_LINKS


def _cited_address(document: Document, metadata: Metadata) -> str | None:
    doi = find_urls(metadata.tag("citation_doi"))
    pdf = metadata.tag("citation_pdf_url")
    address = document.link(doi[0].url if doi else pdf) if doi or pdf else None
    return address if address and is_web(address) else None


def _summary_candidates(content: MainContent, is_scholarly: bool) -> Iterator[str]:
    document, metadata, lines = content.page.document, content.byline.metadata, content.lines
    yield metadata.tag("citation_abstract", "dc.abstract", "eprints.abstract")
    yield from metadata.stated("abstract")
    if is_scholarly:
        for index, line in enumerate(lines):
            if label := _ABSTRACT.match(line):
                yield line[label.end() :] or "".join(lines[index + 1 : index + 2])
        if node := document.parser.css_first(".abstract, #abstract"):
            yield text_of(node)
    described = [metadata.tag(n) for n in ("dc.description", "og:description", "description")]
    described += metadata.stated("description")
    yield from (text for text in described if len(text) >= 25)
    opening = (b.shown for b in content.blocks[:60] if b.element.tag not in HEADINGS)
    paragraphs = [text for text in opening if not _NOTICE.search(text)]
    long = (text for text in paragraphs if len(text) >= _PARAGRAPH)
    yield from (first_sentences(text, MAX_SUMMARY // 2) for text in long)
    yield from described
    yield max(paragraphs, key=len, default="")


def _classify(metadata: Metadata, url: str, is_scholarly: bool, *, is_signed: bool) -> ArticleKind:
    if metadata.tag("citation_technical_report_institution") and not arxiv_id(url):
        return "report"
    if is_scholarly:
        return "paper"
    for kind, pattern in _KIND_BY_URL.items():
        if re.search(pattern, url):
            return kind
    types = [*metadata.stated("@type"), metadata.tag("og:type")]
    is_blog = _BLOGS.search(url) or "substack" in metadata.tag("og:image")
    for kind, pattern in _KIND_BY_TYPE.items():
        if any(re.search(pattern, stated) for stated in types):
            return "blog_post" if kind == "news" and is_blog else kind
    if "/news/" in url or origin(url).host.startswith("news."):
        return "news"
    is_article = any("article" in stated.lower() for stated in types)
    return "blog_post" if is_blog or is_article or is_signed else "web_page"


def read_pdf_article(pdf: Pdf, url: str) -> Article:
    if not (pdf.text or pdf.title):
        raise UnreadablePdfError("the PDF has no text, and may be a scan")
    body = [line for line in pdf.head if len(line) > 50 and not people_in(line)]
    summary = pdf.abstract or join_lines("\n".join(body) or pdf.text)
    is_paper = pdf.abstract or arxiv_id(url) or re.search(r"\b10\.\d{4,}/", pdf.text[:4000])
    return Article(
        title=pdf.title,
        authors=pdf.shown_authors or parse_authors([pdf.author]),
        date=pdf.printed_date or date_from_url(url) or _likely_date(pdf),
        kind="paper" if is_paper else "report",
        summary=first_sentences(summary, MAX_SUMMARY),
        text=pdf.text[:MAX_ARTICLE_TEXT],
    )


def _likely_date(pdf: Pdf) -> str | None:
    """The file may have been made long before or after the year that its venue's line gives."""
    venue = _VENUE.search(pdf.text[:1000])
    return venue[1] if venue and not (pdf.created or "").startswith(venue[1]) else pdf.created
