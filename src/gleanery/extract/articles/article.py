"""An article is whatever a collected link leads to: a paper, a post, a video, a repository.

It is read from its page's citation tags first, then from other metadata, then from what is shown.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from selectolax.lexbor import LexborNode

from gleanery.core.text import clean, first_sentences
from gleanery.core.urls import is_web, origin
from gleanery.core.urls.in_text import find_urls
from gleanery.core.urls.resources import arxiv_id
from gleanery.core.values.context import Culture
from gleanery.core.values.dates.cells import parse_absolute_date
from gleanery.core.values.dates.words import vocabularies
from gleanery.extract.links.lines import ContentLine, read_lines
from gleanery.extract.links.links import HubLink, find_links, unique_links
from gleanery.html.document import Document
from gleanery.html.structured_data import Metadata
from gleanery.html.text import text_of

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

_CITATION_DATES = """citation_publication_date citation_date citation_online_date citation_year
    dc.date.issued dc.issued dc.date eprints.date""".split()
_OTHER_DATES = "article:published_time datepublished uploaddate parsely-pub-date date".split()
_BYLINES = (
    "[itemprop=author] [itemprop=name]",
    "a[rel~=author]",
    ".byline, .author-name, .post-author, .p-author, .authors, .author",
)
_BYLINE = re.compile(
    r"(?:(?:Written |Posted )?[Bb]y:?|[\w ,.-]{4,14}\d{4} [•·](?: by)?) "
    r"((?:[A-ZÀ-Þ][\w.'’-]*,? ?|and |van |de ){2,20})"
)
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


def read_page_article(document: Document) -> Article:
    url, metadata, lines = document.url, Metadata(document), read_lines(document)
    text, links = "\n".join(line.text for line in lines), unique_links(find_links(lines, url), url)
    is_scholarly = is_paper(metadata, url, lines, links)
    summary = next(filter(None, _summary_candidates(document, metadata, lines, is_scholarly)), "")
    stated_dates = _date_candidates(document, metadata, lines)
    dates = (parse_absolute_date(text, document.culture) for text in stated_dates)
    authors, date = _find_authors(document, metadata, lines), next(filter(None, dates), None)
    return Article(
        title=metadata.title,
        authors=authors,
        date=date or date_from_url(url),
        kind=_classify(metadata, url, is_scholarly, is_signed=bool(authors and date)),
        summary=first_sentences(summary, MAX_SUMMARY),
        text=text[:MAX_ARTICLE_TEXT],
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


def _find_authors(
    document: Document, metadata: Metadata, lines: Sequence[ContentLine]
) -> list[str]:
    cited = metadata.tags("citation_author", "dc.creator", "eprints.creators_name")
    if names := parse_authors(cited, one_each=";" not in "".join(cited)):
        return names
    tagged = metadata.tags("citation_authors", "author", "article:author", "parsely-author")
    if names := parse_authors(metadata.stated("author")) or parse_authors(tagged):
        return names
    for selector in _BYLINES:
        nodes = document.parser.css(f":is({selector}):not(#comments *, .comment *, aside *, nav *)")
        texts = [text_of(node) for node in nodes[: 1 if "." in selector else 20]]
        if names := parse_authors(re.split(r" [|·•–—] | on |,? \w+\.? \d|\d", t)[0] for t in texts):
            return names
    bylines = (_BYLINE.match(line.text) for line in lines[:8] if len(line.text) < 200)
    return parse_authors(_without_month(found[1]) for found in bylines if found)


def _without_month(names: str) -> str:
    """In "By Ada Reyl, May 3", the month looks like one more part of the name."""
    last = re.search(r",? (\w+) $", names)
    is_month = last and last[1].lower() in next(vocabularies("en")).months
    return names[: last.start()] if last and is_month else names


def _date_candidates(
    document: Document, metadata: Metadata, lines: Sequence[ContentLine]
) -> Iterator[str]:
    yield from map(metadata.tag, _CITATION_DATES)
    yield from metadata.stated("datePublished") + metadata.stated("uploadDate")
    yield from map(metadata.tag, _OTHER_DATES)
    times = document.parser.css("time:not(aside *, nav *, li *, #comments *)")
    times.sort(key=_is_of_a_revision)
    if times and len(document.parser.css("article")) < 3:  # more are a list of other works
        yield times[0].attributes.get("datetime") or text_of(times[0])
    for line in lines[:6]:
        if len(line.text) < 120 and not line.is_heading:
            yield from re.split(r" [|·•–—] | on ", line.text)


def _is_of_a_revision(time: LexborNode) -> bool:
    names = f"{time.attributes.get('class')} {time.attributes.get('itemprop')}".lower()
    return "published" not in names and bool(re.search("updated|modified", names))


def _summary_candidates(
    document: Document, metadata: Metadata, lines: Sequence[ContentLine], is_scholarly: bool
) -> Iterator[str]:
    yield metadata.tag("citation_abstract", "dc.abstract", "eprints.abstract")
    yield from metadata.stated("abstract")
    if is_scholarly:
        for index, line in enumerate(lines):
            if label := _ABSTRACT.match(line.text):
                following = (line.text for line in lines[index + 1 : index + 2])
                yield line.text[label.end() :] or next(following, "")
        if node := document.parser.css_first(".abstract, #abstract"):
            yield text_of(node)
    described = [metadata.tag(n) for n in ("dc.description", "og:description", "description")]
    described += metadata.stated("description")
    yield from (text for text in described if len(text) >= 25)
    paragraphs = [n.text for n in lines[:60] if not (n.is_heading or _NOTICE.search(n.text))]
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
