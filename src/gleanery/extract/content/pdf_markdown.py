"""Writes a whole PDF as Markdown: its lines joined into paragraphs, lists and headings."""

import re
from collections import Counter
from html import escape
from itertools import pairwise
from statistics import median

from gleanery.core.limits import MAX_PDF_PAGES
from gleanery.core.urls import is_web
from gleanery.core.word_lists import UNSPACED_LETTER
from gleanery.extract.content.pdf import (
    CUT_OFF,
    PdfLine,
    UnreadablePdfError,
    is_cut_off,
    join_lines,
    read_pdf,
)
from gleanery.extract.content.reader import Page
from gleanery.html.markdown import escape_text, to_markdown

_BULLET = re.compile(r"[•◦▪‣●■\uf0b7\uf0a7]\s*|[–*-]\s+")
_NUMBERED = re.compile(r"(?:\d{1,2}[.)]|\[\d{1,3}\]) ")
_PAGE_NUMBER = re.compile(
    r"(?i)\W*(?:(?:page|seite|página|pagina) )?(\d{1,4})(?: ?\S{1,3} ?\d+)?\W*"
)
_COUNT = re.compile(r"(?<= )(\d{1,3})$")
_UNMAPPED = re.compile(r"[\ufffd\ue000-\uf8ff]|/[gG]?\d+")
_SENTENCE_END = tuple(".!?:。”")
_HEADING_SIZE = 1.15
_MAX_HEADING = 200
_FULL_LINE = 0.75
_PARAGRAPH_GAP = 1.25
_MIN_RUNNING = 3


def read_pdf_page(body: bytes, url: str) -> Page:
    """Raises `UnreadablePdfError` for a scanned, encrypted or damaged file."""
    if is_cut_off(body):
        raise UnreadablePdfError(CUT_OFF)
    pdf = read_pdf(body, MAX_PDF_PAGES, whole=True)
    if not pdf.text:
        raise UnreadablePdfError("the PDF has no text, and may be a scan. Run OCR on it first")
    if len(_UNMAPPED.sub("", pdf.text)) < len(pdf.text) / 2:
        raise UnreadablePdfError(
            "the PDF's fonts do not say which letters they draw. Run OCR on it"
        )
    warnings = []
    if pdf.pictured:
        numbers = ", ".join(map(str, pdf.pictured[:20])) + (" and more" * (len(pdf.pictured) > 20))
        warnings.append(
            f"These pages have only pictures, perhaps scans, and are left out: {numbers}."
        )
    markup = _write_html(_without_running_lines(pdf.pages))
    markdown = to_markdown(markup, url, is_escaped=True)
    # With no title of its own and no larger print, its first line is only its first line.
    first = pdf.pages[0][:25]
    is_plain = len({line.size for line in first}) == 1 and first[0].text == pdf.title
    title = None if is_plain else pdf.title or None
    return Page(url, title, pdf.shown_authors or None, pdf.printed_date, markdown, warnings)


def _without_running_lines(pages: list[list[PdfLine]]) -> list[PdfLine]:
    """The lines, less page numbers, and the headers and footers that many pages repeat."""
    usual = _usual_size([line for lines in pages for line in lines])
    edges = [_keys_at_edges(lines, number, usual) for number, lines in enumerate(pages)]
    counts = Counter(key for page in edges for key in {key for _, key in page})
    numbered = max(min(_MIN_RUNNING, len(pages)), 2)
    least = {True: numbered, False: max(numbered, len(pages) // 3)}
    kept = []
    for number, (lines, keys) in enumerate(zip(pages, edges, strict=True)):
        running = {line for line, key in keys if counts[key] >= least[key[2]]}
        if number == 0:
            titles = {line for line in lines if line.size > usual * _HEADING_SIZE}
            running -= titles
            if not titles:  # its header may be the only place that names the document
                running = {line for line in running if _PAGE_NUMBER.fullmatch(line.text)}
        kept += [line for line in lines if line not in running]
    return kept


def _keys_at_edges(
    lines: list[PdfLine], number: int, usual: float
) -> list[tuple[PdfLine, tuple[str, int, bool]]]:
    """For the top and bottom lines: what stays the same on each page, and if they count pages."""
    by_height = sorted(lines, key=lambda line: line.height)
    keys = []
    for line in (*by_height[:2], *by_height[-2:]):
        is_outermost = line in (by_height[0], by_height[-1])
        count = _PAGE_NUMBER.fullmatch(line.text) or (is_outermost and _COUNT.search(line.text))
        if count and line.size <= usual * _HEADING_SIZE:
            rest = line.text[: count.start(1)] + line.text[count.end(1) :]
            keys.append((line, (f"{rest} {int(count[1]) - number}", round(line.height), True)))
        if not _PAGE_NUMBER.fullmatch(line.text):  # the number in "Report 7" counts no pages
            keys.append((line, (line.text, round(line.height), False)))
    return keys


def _usual_size(lines: list[PdfLine]) -> float:
    sizes = Counter[float]()
    for line in lines:
        sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def _write_html(lines: list[PdfLine]) -> str:
    usual, sizes = _usual_size(lines), {line.size for line in lines}
    larger = sorted((size for size in sizes if size > usual * _HEADING_SIZE > 0), reverse=True)
    pieces = []
    for paragraph in _find_paragraphs(lines, usual):
        text = join_lines("\n".join(line.text for line in paragraph))
        if len(paragraph) > 1 and UNSPACED_LETTER.search(text):
            text = re.sub(r"(?<=[\u3000-\u9fff]) (?=[\u3000-\u9fff])", "", text)
        urls = dict.fromkeys(url for line in paragraph for url in line.links if is_web(url))
        links = "".join(f' <a href="{escape(url)}">link</a>' for url in urls if url not in text)
        if paragraph[0].size in larger and len(text) < _MAX_HEADING:
            tag = f"h{min(larger.index(paragraph[0].size) + 1, 4)}"
            pieces.append(f"<{tag}>{escape_text(text)}{links}</{tag}>")
        elif bullet := _BULLET.match(text):
            pieces.append(f"<ul><li>{escape_text(text[bullet.end() :])}{links}</li></ul>")
        else:
            pieces.append(f"<p>{escape_text(text)}{links}</p>")
    return "".join(pieces).replace("</ul><ul>", "")


def _find_paragraphs(lines: list[PdfLine], usual: float) -> list[list[PdfLine]]:
    """A line goes on in the next if it fills its column, and no gap or bullet comes between."""
    body = [line for line in lines if line.size == usual]
    lengths = sorted(len(line.text) for line in body)
    full = max(lengths[len(lengths) * 3 // 4] if lengths else 0, 30)
    steps = [
        abs(a.height - b.height) for a, b in pairwise(body) if len(a.text) >= _FULL_LINE * full
    ]
    leading = median(steps) if steps else usual * 1.2
    paragraphs = [[line] for line in lines[:1]]
    for above, line in pairwise(lines):
        step, scale = abs(above.height - line.height), (line.size or 1) / (usual or 1)
        is_close = 0 < step <= leading * scale * _PARAGRAPH_GAP
        is_open = not above.text.endswith(_SENTENCE_END)
        is_full = len(above.text) * scale >= _FULL_LINE * full
        is_item = _BULLET.match(line.text) or _NUMBERED.match(line.text)
        is_heading = scale > _HEADING_SIZE
        # A sentence may run on in the next column, or on the next page.
        runs_on = is_open and line.text[0].islower() and (is_close or is_full)
        is_next = runs_on or (is_close and (is_full or is_heading))
        if abs(line.size - above.size) < 0.6 and is_next and not is_item:
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return paragraphs
