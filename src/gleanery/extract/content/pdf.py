"""Reads a PDF's lines of text, and its title, authors and date from the first page."""

import io
import logging
import math
import re
import unicodedata
from dataclasses import dataclass
from typing import Any, NamedTuple

from gleanery.core.errors import GleaneryError
from gleanery.core.text import clean, fold_key
from gleanery.core.values.context import Culture
from gleanery.core.values.dates.cells import parse_absolute_date
from gleanery.extract.content.authors import parse_authors

CUT_OFF = "the PDF is cut off before its end"
_OPENING = 12_000
# Only ligatures and look-alike letters are normalised, since "10²" must not become "102".
_LIGATURES = {
    code: unicodedata.normalize("NFKC", chr(code))
    for code in (*range(0x2F00, 0x2FD6), *range(0xFB00, 0xFE00), *range(0xFE70, 0xFF00))
}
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
_FOOTNOTE_MARKS = re.compile(r"[\d*∗†‡§¶¹²³⁴-⁹]+(?:, ?[\d*∗†‡§¶¹²³⁴-⁹]+)*")
_PERSON = re.compile(r"(?:[^\W\d_][\w.'’-]* ){1,3}[^\W\d_][\w'’-]+")
_AFFILIATION = re.compile(
    r"(?i)universi|institut|department|college|school|\blabs?\b|laborator|research|cent(?:er|re)"
    r"|\binc\b|google|microsoft|@|report|paper|draft|version|summary|introduction"
)

logging.getLogger("pypdf").addHandler(logging.NullHandler())  # it remarks on every flaw it mends


class UnreadablePdfError(GleaneryError):
    """Its message is worded to follow the PDF's URL."""


class PdfLine(NamedTuple):
    text: str
    size: float
    """That of its largest letters."""
    height: float = 0
    """How far up the page it stands."""
    links: tuple[str, ...] = ()


@dataclass(frozen=True)
class Pdf:
    title: str
    text: str
    abstract: str
    head: list[str]
    """The lines of the first page that stand under the title."""
    author: str
    created: str | None
    pages: list[list[PdfLine]]
    pictured: list[int]
    """The numbers of the pages that have a picture and no text, as a scan has."""

    @property
    def markdown(self) -> str:
        """Each line as a paragraph with its links, as a list of links is best read."""
        return "\n\n".join(
            re.sub(r"([\\`<\[\]*#])", r"\\\1", line.text)
            + "".join(f" [link](<{url}>)" for url in line.links)
            for page in self.pages
            for line in page
        )

    @property
    def shown_authors(self) -> list[str]:
        """The file's metadata often names whoever saved it, so the text must confirm it."""
        shown = [name for line in self.head[:8] for name in people_in(line)]
        stated = parse_authors([self.author])
        opening = fold_key(self.text[:3000])
        is_confirmed = stated and all(fold_key(word) in opening for word in stated[0].split())
        return stated if is_confirmed and len(stated) >= len(shown) else shown

    @property
    def printed_date(self) -> str | None:
        texts = _ARXIV_STAMP.findall(self.text[:_OPENING])
        texts += [line.strip("()") for line in self.head[:12]]
        return next(filter(None, (parse_absolute_date(text, Culture()) for text in texts)), None)


def is_pdf(body: bytes) -> bool:
    return body[:1024].removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"%PDF-")


def is_cut_off(body: bytes) -> bool:
    return b"%%EOF" not in body[len(body) // 2 :]  # one made for the web has another at its start


def read_pdf(body: bytes, most_pages: int, *, whole: bool = False) -> Pdf:
    """Its first pages. With `whole`, one that has more than `most_pages` is refused."""
    import pypdf

    try:
        reader = pypdf.PdfReader(io.BytesIO(body))
        if reader.is_encrypted and not reader.decrypt(""):
            raise UnreadablePdfError("the PDF needs a password")
        if whole and len(reader.pages) > most_pages:
            raise UnreadablePdfError(f"the PDF has more than the limit of {most_pages:,} pages")
        pages = [_read_lines(page) for page in reader.pages[:most_pages]]
        pictured = [n + 1 for n, lines in enumerate(pages) if not lines and reader.pages[n].images]
        stated = {name: clean(str(value)) for name, value in dict(reader.metadata or {}).items()}
    except UnreadablePdfError:
        raise
    except Exception as error:  # a damaged file brings errors of every kind
        raise UnreadablePdfError(f"the PDF cannot be read ({clean(str(error))[:200]})") from error
    text = "\n".join(line.text for lines in pages for line in lines)
    title, head = _title_page(pages[0] if pages else [], stated.get("/Title", ""))
    abstract = _PDF_ABSTRACT.search(text[:_OPENING])
    created = re.match(r"(?:D:)?(\d{4})(\d\d)(\d\d)", stated.get("/CreationDate", ""))
    return Pdf(
        title=title,
        text=text,
        abstract=join_lines(abstract[1]) if abstract else "",
        head=head,
        author=stated.get("/Author", ""),
        created=parse_absolute_date("-".join(created.groups()), Culture()) if created else None,
        pages=pages,
        pictured=pictured,
    )


def _read_lines(page: Any) -> list[PdfLine]:
    rows = [PdfLine("", 0)]

    def visit(text: str, outer: list[float], inner: list[float], font: Any, size: float) -> None:
        is_upright = abs(inner[0] * outer[0]) > abs(inner[1]) + abs(outer[1]) - 1e-9
        scale = math.hypot(*inner[2:4]) * math.hypot(*outer[2:4]) if is_upright else 0
        for number, piece in enumerate(text.split("\n")):
            if number:
                rows.append(PdfLine("", 0))
            row = rows[-1]
            height = row.height if row.text.strip() else inner[5] * outer[3] + outer[5]
            largest = max(row.size, round(size * scale, 1) if piece.strip() else 0)
            rows[-1] = PdfLine(row.text + piece, largest, height)

    page.extract_text(visitor_text=visit)
    cleaned = (row._replace(text=clean(row.text.translate(_LIGATURES))) for row in rows)
    lines = [line for line in cleaned if line.text]
    for height, url in _annotated_links(page) if lines else ():
        at = min(range(len(lines)), key=lambda n: abs(lines[n].height - height))
        lines[at] = lines[at]._replace(links=(*lines[at].links, url))
    return lines


def _annotated_links(page: Any) -> list[tuple[float, str]]:
    notes = (note.get_object() for note in page.annotations or ())
    actions = ((n["/Rect"], n["/A"]) for n in notes if n and "/A" in n and "/Rect" in n)
    return [
        (min(float(box[1]), float(box[3])), re.sub(r"[\s<>]", "", str(action["/URI"])))
        for box, action in actions
        if "/URI" in action
    ]


def _title_page(rows: list[PdfLine], stated: str) -> tuple[str, list[str]]:
    """The title, which is the file's own or else the largest print, and the lines under it."""
    top = [row for row in rows[:25] if len(row.text) > 3 and not _ARXIV_STAMP.match(row.text)]
    if not top:
        return stated, []
    start = end = rows.index(max(top, key=lambda row: row.size))
    is_plain = len({row.size for row in top}) == 1
    limit = min(len(rows), start + (1 if is_plain else 4))
    while end < limit and rows[end].size == rows[start].size:
        end += 1
    printed = join_lines("\n".join(row.text for row in rows[start:end]))
    is_sound = len(stated) > 3 and not _FILE_NAME.fullmatch(stated)
    return (stated if is_sound else printed), [row.text for row in rows[end:]]


def people_in(line: str) -> list[str]:
    line = re.sub(r" ?[(<][^ ()<>@]+@[^ ()<>]+[)>]", "", line)
    names = parse_authors([re.sub(r"(?:\s*,)+", ",", _FOOTNOTE_MARKS.sub(",", line))])
    is_byline = all(
        _PERSON.fullmatch(name) and name[0].isupper() and name.split()[-1][0].isupper()
        for name in names
    )
    if not is_byline or _AFFILIATION.search(line) or parse_absolute_date(line, Culture()):
        return []
    return names


def join_lines(lines: str) -> str:
    return clean(re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", lines))
