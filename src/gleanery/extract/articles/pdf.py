"""A PDF's first pages, and the article that they describe."""

import io
import logging
import math
import re
import unicodedata
from dataclasses import dataclass
from typing import Any, NamedTuple

from gleanery.core.errors import GleaneryError
from gleanery.core.text import clean, first_sentences, fold_key
from gleanery.core.urls.resources import arxiv_id
from gleanery.core.values.context import Culture
from gleanery.core.values.dates.cells import parse_absolute_date
from gleanery.extract.articles.article import (
    MAX_ARTICLE_TEXT,
    MAX_SUMMARY,
    Article,
    date_from_url,
    parse_authors,
)

_FILE_NAME = re.compile(
    r"(?i)untitled.*|microsoft \w+ - .*|.*\.(?:pdf|docx?|dvi|tex|indd|ps)|\S*\d"
)
_ABSTRACT = re.compile(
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
        pages = [_read_page(page) for page in reader.pages[:most_pages]]
        stated = {name: clean(str(value)) for name, value in dict(reader.metadata or {}).items()}
    except UnreadablePdfError:
        raise
    except Exception as error:  # a damaged file brings errors of every kind
        raise UnreadablePdfError(f"the PDF cannot be read ({clean(str(error))[:200]})") from error
    text = "\n".join(row.text for rows, _ in pages for row in rows)
    title, head = _title_page(pages[0][0] if pages else [], stated.get("/Title", ""))
    abstract = _ABSTRACT.search(text[:MAX_ARTICLE_TEXT])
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
        authors=_find_authors(pdf),
        date=printed or date_from_url(url) or _likely_date(pdf),
        kind="paper" if is_paper else "report",
        summary=first_sentences(summary, MAX_SUMMARY),
        text=pdf.text[:MAX_ARTICLE_TEXT],
    )


def _find_authors(pdf: Pdf) -> list[str]:
    """The file's metadata often names whoever saved it, so the text must confirm it."""
    shown = [name for line in pdf.head[:8] for name in _people_in(line)]
    stated = parse_authors([pdf.author])
    is_confirmed = stated and fold_key(stated[0].split()[-1]) in fold_key(pdf.text[:3000])
    return stated if (is_confirmed and len(stated) >= len(shown)) or not shown else shown


def _likely_date(pdf: Pdf) -> str | None:
    """The file may have been made long before or after the year that its venue's line gives."""
    venue = _VENUE.search(pdf.text[:1000])
    return venue[1] if venue and not (pdf.created or "").startswith(venue[1]) else pdf.created


def _read_page(page: Any) -> tuple[list[_PdfLine], str]:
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
