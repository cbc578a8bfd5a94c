"""An article is whatever a collected link leads to: a paper, a post, a video, a repository.

It is read from its page's citation tags first, then from other metadata, then from what is shown.
A PDF is read from its first pages.
"""

import io
import logging
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from selectolax.lexbor import LexborNode

from gleanery.core.errors import GleaneryError
from gleanery.core.text import clean, first_sentences, fold_key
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
_FILE_NAME = re.compile(
    r"(?i)untitled.*|microsoft \w+ - .*|.*\.(?:pdf|docx?|dvi|tex|indd|ps)|\S*\d"
)
_PDF_ABSTRACT = re.compile(
    r"^a ?bstract(?=$| ?[.:—–-]| (?:we|this|the|in|an?) )[\s.:—–-]*"
    r"(.*?)(?=^(?:(?:1|I)\.? ?)?(?:introduction|contents)\b"
    r"|^(?:key ?words|index terms|ccs concepts)|\Z)",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
_ARXIV_STAMP = re.compile(r"arXiv:\S+ +\[[\w.-]+\] +(\d\d? \w+ \d{4})")
_VENUE = re.compile(
    r"^(?:Published|Accepted|Proceedings|Presented|To appear|©|Copyright).{0,100}?"
    r"\b((?:19|20)\d\d)\b",
    re.MULTILINE,
)
_FOOTNOTE_MARKS = re.compile(r"[\d*∗†‡§¶]+(?:, ?[\d*∗†‡§¶]+)*")
_PERSON = re.compile(r"(?:[^\W\d_][\w.'’-]* ){1,3}[^\W\d_][\w'’-]+")
_AFFILIATION = re.compile(
    r"(?i)universi|institut|department|college|school|\blabs?\b|laborator|research|cent(?:er|re)"
    r"|\binc\b|google|microsoft|@|report|paper|draft|version|summary|introduction"
)

logging.getLogger("pypdf").addHandler(logging.NullHandler())  # it remarks on every flaw it mends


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


# PDFs


class UnreadablePdfError(GleaneryError):
    """Its message is worded to follow the PDF's URL."""


class _PdfLine(NamedTuple):
    text: str
    size: float


@dataclass(frozen=True)
class Pdf:
    title: str
    text: str
    abstract: str
    head: list[str]
    """The lines of the first page that stand under the title."""
    author: str
    created: str | None
    markdown: str
    """The text, with its links."""


def is_pdf(body: bytes) -> bool:
    return body[:1024].lstrip().startswith(b"%PDF-")


def read_pdf(body: bytes, most_pages: int) -> Pdf:
    import pypdf

    try:
        reader = pypdf.PdfReader(io.BytesIO(body))
        if reader.is_encrypted and not reader.decrypt(""):
            raise UnreadablePdfError("the PDF needs a password")
        pages = [_read_pdf_page(page) for page in reader.pages[:most_pages]]
        stated = {name: clean(str(value)) for name, value in dict(reader.metadata or {}).items()}
    except UnreadablePdfError:
        raise
    except Exception as error:  # a damaged file brings errors of every kind
        raise UnreadablePdfError(f"the PDF cannot be read ({clean(str(error))[:200]})") from error
    text = "\n".join(row.text for rows, _ in pages for row in rows)
    title, head = _title_page(pages[0][0] if pages else [], stated.get("/Title", ""))
    abstract = _PDF_ABSTRACT.search(text[:MAX_ARTICLE_TEXT])
    created = re.match(r"(?:D:)?(\d{4})(\d\d)(\d\d)", stated.get("/CreationDate", ""))
    return Pdf(
        title=title,
        text=text,
        abstract=_join_lines(abstract[1]) if abstract else "",
        head=head,
        author=stated.get("/Author", ""),
        created=parse_absolute_date("-".join(created.groups()), Culture()) if created else None,
        markdown="\n\n".join(markdown for _, markdown in pages),
    )


def read_pdf_article(pdf: Pdf, url: str) -> Article:
    if not (pdf.text or pdf.title):
        raise UnreadablePdfError("the PDF has no text, and may be a scan")
    texts = [
        *_ARXIV_STAMP.findall(pdf.text[:MAX_ARTICLE_TEXT]),
        *(line.strip("()") for line in pdf.head[:12]),
    ]
    printed = next(filter(None, (parse_absolute_date(text, Culture()) for text in texts)), None)
    body = [line for line in pdf.head if len(line) > 50 and not _people_in(line)]
    summary = pdf.abstract or _join_lines("\n".join(body) or pdf.text)
    is_paper = pdf.abstract or arxiv_id(url) or re.search(r"\b10\.\d{4,}/", pdf.text[:4000])
    return Article(
        title=pdf.title,
        authors=_find_pdf_authors(pdf),
        date=printed or date_from_url(url) or _likely_date(pdf),
        kind="paper" if is_paper else "report",
        summary=first_sentences(summary, MAX_SUMMARY),
        text=pdf.text[:MAX_ARTICLE_TEXT],
    )


def _find_pdf_authors(pdf: Pdf) -> list[str]:
    """The file's metadata often names whoever saved it, so the text must confirm it."""
    shown = [name for line in pdf.head[:8] for name in _people_in(line)]
    stated = parse_authors([pdf.author])
    is_confirmed = stated and fold_key(stated[0].split()[-1]) in fold_key(pdf.text[:3000])
    return stated if (is_confirmed and len(stated) >= len(shown)) or not shown else shown


def _likely_date(pdf: Pdf) -> str | None:
    """The file may have been made long before or after the year that its venue's line gives."""
    venue = _VENUE.search(pdf.text[:1000])
    return venue[1] if venue and not (pdf.created or "").startswith(venue[1]) else pdf.created


def _read_pdf_page(page: Any) -> tuple[list[_PdfLine], str]:
    """The page's lines with the size of their letters, and the page as Markdown."""
    rows, heights = [_PdfLine("", 0)], [0.0]

    def visit(text: str, outer: list[float], inner: list[float], font: Any, size: float) -> None:
        is_upright = abs(inner[0] * outer[0]) > abs(inner[1]) + abs(outer[1]) - 1e-9
        scale = math.hypot(*inner[2:4]) * math.hypot(*outer[2:4]) if is_upright else 0
        for number, piece in enumerate(text.split("\n")):
            if number:
                rows.append(_PdfLine("", 0))
                heights.append(0)
            if piece.strip() and not rows[-1].text.strip():
                heights[-1] = inner[5] * outer[3] + outer[5]
            largest = max(rows[-1].size, round(size * scale, 1) if piece.strip() else 0)
            rows[-1] = _PdfLine(rows[-1].text + piece, largest)

    page.extract_text(visitor_text=visit)
    rows = [_PdfLine(clean(unicodedata.normalize("NFKC", row.text)), row.size) for row in rows]
    lines = [re.sub(r"([\\`<\[\]*#])", r"\\\1", row.text) for row in rows]
    for height, url in _annotated_links(page):
        nearest = min(range(len(rows)), key=lambda n: abs(heights[n] - height))
        lines[nearest] += f" [link](<{url}>)"
    return [row for row in rows if row.text], "\n\n".join(filter(None, lines))


def _annotated_links(page: Any) -> list[tuple[float, str]]:
    notes = (note.get_object() for note in page.annotations or ())
    actions = ((n["/Rect"], n["/A"]) for n in notes if n and "/A" in n and "/Rect" in n)
    return [
        (min(float(box[1]), float(box[3])), re.sub(r"[\s<>]", "", str(action["/URI"])))
        for box, action in actions
        if "/URI" in action
    ]


def _title_page(rows: list[_PdfLine], stated: str) -> tuple[str, list[str]]:
    """The title, which is the file's own or else the largest print, and the lines under it."""
    top = [row for row in rows[:25] if len(row.text) > 3 and not _ARXIV_STAMP.match(row.text)]
    if not top:
        return stated, []
    start = end = rows.index(max(top, key=lambda row: row.size))
    is_plain = len({row.size for row in top}) == 1
    limit = min(len(rows), start + (1 if is_plain else 4))
    while end < limit and rows[end].size == rows[start].size:
        end += 1
    printed = _join_lines("\n".join(row.text for row in rows[start:end]))
    is_sound = len(stated) > 3 and not _FILE_NAME.fullmatch(stated)
    return (stated if is_sound else printed), [row.text for row in rows[end:]]


def _people_in(line: str) -> list[str]:
    names = parse_authors([re.sub(r"(?:\s*,)+", ",", _FOOTNOTE_MARKS.sub(",", line))])
    is_byline = all(
        _PERSON.fullmatch(name) and name[0].isupper() and name.split()[-1][0].isupper()
        for name in names
    )
    if not is_byline or _AFFILIATION.search(line) or parse_absolute_date(line, Culture()):
        return []
    return names


def _join_lines(lines: str) -> str:
    return clean(re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", lines))
