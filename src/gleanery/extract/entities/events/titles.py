"""The spans of a page's text that could be an event's title, each with a score."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile
from urllib.parse import unquote, urlsplit

from gleanery.core.entities.status import StatusNotice, in_any_language, read_notice, split_title
from gleanery.extract.entities.events.dates import DateAnchor
from gleanery.extract.entities.page import Span, TextLine, TextPage
from gleanery.extract.entities.vocabulary import (
    ROOMS,
    class_words,
    is_address,
    is_generic,
    is_genre,
    is_section_heading,
    name_key,
    normalize,
    word_pattern,
    word_set,
)
from gleanery.html.tree import HEADINGS, Element

_TITLE_CLASSES = word_set("title_classes")
_COMPOUND_TITLE_CLASS = re.compile(
    r"(?:event|ev|show|film|movie|item|list|main|band|artist)(?:title|titel|name)"
)
_PROMINENT = re.compile(r"\.(?:(?:font|fw)-(?:\w*bold|black)|text-\d?(?:xl|lg)|h[1-5]|bold|big)")
_BILLING_CLASSES = word_set("billing_classes")
_NON_TITLE_CLASSES = word_set("non_title_classes")
_TITLE_COLUMN = word_pattern("title_column")
_EDGES = " \n,;:|·•/–—-@>»→~*"
_PRICE = re.compile(r"[$€£] ?\d|\d ?(?:[$€£]|eur\b|chf|kr\b|min\b|,-)|\b\d\d ?\+", re.I)
_BY_LINE = re.compile(
    r"(?:with|w|feat|featuring|by|mit|avec|con|von|support|special guests?|presented by|plus"
    r"|curated by|directed by|regie|hosted by|at|in|im) .*|.* (?:presents?|prasentiert|presente)"
)
_LEAD = re.compile(r"(?:(?:at|um|from|ab|kl|klo|godz|ore|de|à|às|h|uhr)\b[ .,:–-]*)+")
_TRAIL = re.compile(r" (?:on|at|from|for|am|vom|ab|um|le|du|el|del|para|dal|il|op)$")
_STATUS = r"(?:sold ?out|ausverkauft|verlegt|complet|new date)"
_STATUS_MARK = re.compile(
    rf"^[\[(*]*{_STATUS}(?:[\])*!:]+| [-–|]) *|(?: [-–|] | ?[\[(*]+){_STATUS}[\])*!]*$", re.I
)
_CUT = re.compile(r" [|·•] |, | [–—-] | \(|\. ")
_NUMERAL = re.compile(r"1\d{3}|\d{3}")  # as a title, 1984 is neither a day nor a season
_MAX_LENGTH = 220
_Style = tuple[object, ...]


@dataclass(eq=False)
class Title:
    start: int
    end: int
    text: str
    element: Element
    style: _Style
    """Equal for the titles of similar records."""
    score: float
    is_heading: bool
    """Whether it is in the heading that names the page's subject."""
    notice: StatusNotice | None = None


def find_titles(page: TextPage, anchors: list[DateAnchor], marked: set[str]) -> list[Title]:
    """The titles in the page's order. `marked` are the keys of the names in structured data."""
    spans = [(a.start, a.end) for a in anchors] + [(c.start, c.end) for c in page.dates.clocks]
    marks = _find_badges(page)
    finder = _TitleFinder(page, sorted([*spans, *marks]), marked)
    found = (title for line in page.content_lines for title in finder.titles_in(line))
    bare = (t for t in found if not any(t.start <= start < t.end for start, _ in marks))
    return sorted(bare, key=lambda title: title.start)


def clean_title(text: str) -> tuple[str, StatusNotice | None]:
    """The title without marks such as "Sold out", and any notice that the event is off."""
    title, notice = split_title(" ".join(text.split()))
    return _STATUS_MARK.sub("", title).strip(_EDGES), notice


def is_badge(page: TextPage, element: Element) -> bool:
    """Whether the element has only a short notice, such as "Cancelled"."""
    if element.length > 40 or element.tag in ("em", "i", "q", "cite"):
        return False
    notice = read_notice(page.lines.text_of(element))
    return notice is not None and not (notice.rest or notice.new_date)


def _find_badges(page: TextPage) -> list[Span]:
    """The notices that markup sets apart, at either end of a longer line."""
    found = []
    for line in page.status_lines:
        runs = page.lines.runs_in(line.start, line.end)
        if len(runs) < 2:
            continue
        for run, beside in ((runs[0], runs[1]), (runs[-1], runs[-2])):
            dated = page.mentions_in(run.start, run.end)
            end = dated[0].start if dated else run.end
            notice = read_notice(text := page.text[run.start : run.end])
            is_word = in_any_language("cancelled", "postponed").fullmatch(text)
            is_apart = is_word and not (run.holder.emphasis or beside.holder.emphasis)
            is_apart = is_apart or bool(beside.holder.link and not run.holder.link)
            if is_badge(page, run.holder) or (is_apart and notice and not notice.rest):
                found.append((run.start, end))
    return found


class _TitleFinder:
    def __init__(self, page: TextPage, dated: list[Span], marked: set[str]) -> None:
        self._page, self._dated, self._marked = page, dated, marked
        self._rows: defaultdict[Element, float] = defaultdict(float)
        """How many lines of each block have had meaningful text."""
        self._dated_ends = [end for _, end in dated]

    def titles_in(self, line: TextLine) -> Iterator[Title]:
        pieces = self._undated_spans(line.start, line.end)
        if line.block.tag in HEADINGS and _NUMERAL.fullmatch(line.text):
            pieces = [(line.start, line.end)]
        if not pieces:
            return
        row = self._rows[line.block]
        self._rows[line.block] += 1
        inner = self._page.lines.around(pieces[0][0] + 1, pieces[0][1])
        is_styled = inner is not line.block and line.block.contains(inner)
        place: object = -1 if self._page.mentions_in(line.start, line.end) else min(row, 3)
        if is_styled:
            place = _inline_style(inner, line.block)
        style = (*line.style, line.block.cell.nth if line.block.cell else 0, place)
        if line.block.tag in HEADINGS and row == 0:
            yield from self._whole_heading(line, style)
        if is_styled and line.block.tag not in HEADINGS:
            row = min(row, 0.3)
        yield from self._piece_titles(line, pieces, style, row)
        yield from self._inline_titles(line, pieces, style)

    def _piece_titles(
        self, line: TextLine, pieces: list[Span], style: _Style, row: float
    ) -> Iterator[Title]:
        """The line, or its text beside a date. A block's later rows score less."""
        for number, (start, end) in enumerate(pieces[:3]):
            is_beside_date = (start, end) != (line.start, line.end)
            bonus = (0.8 if is_beside_date else -0.7 * min(row, 2)) - 0.5 * number
            if is_beside_date and line.block.tag not in HEADINGS:
                cut = _CUT.search(self._page.text, start + 4, end)
                end = cut.start() if cut and (end - start > 70 or cut[0][1] in "|·•") else end
            yield from self._make_title(start, end, (*style, number), bonus)

    def _inline_titles(self, line: TextLine, pieces: list[Span], style: _Style) -> Iterator[Title]:
        """The links and other styled elements that hold a piece together with more text."""
        for element, start, end in self._styled_parts(line):
            if (start, end) in pieces or not any(start <= s and e <= end for s, e in pieces):
                continue
            is_first = start <= pieces[0][0] + 1
            bonus = 0.2 if is_first else -0.6
            if line.block.tag in HEADINGS and _TITLE_CLASSES.isdisjoint(class_words(element)):
                bonus = -1.5
            if len(line.text) < 200 or is_first:
                own_style = (*style[:3], _inline_style(element, line.block), 0)
                yield from self._make_title(start, end, own_style, bonus)

    def _whole_heading(self, line: TextLine, style: _Style) -> Iterator[Title]:
        """A heading that a `<br>` only breaks in two."""
        start, end = self._page.lines.span(line.block)
        if end == line.end or len(self._undated_spans(line.start, end)) != 1:
            return
        heading = self._page.text[start:end][:_MAX_LENGTH]
        if name_key(heading) in name_key(self._page.document.title):
            yield from self._make_title(start, end, (*style, "whole"), 0.5)
        elif all(child.tag == "br" for child in line.block.children):
            yield from self._make_title(start, end, (*style, "whole"), -0.2)

    def _undated_spans(self, start: int, end: int) -> list[Span]:
        """The pieces of a line that are neither date nor time, nor only their labels."""
        text, cuts, at = self._page.text, [], start
        for first, last in islice(self._dated, bisect_right(self._dated_ends, start), None):
            if first >= end:
                break
            cuts.append((at, max(at, first)))
            at = max(at, last)
        pieces = []
        for first, last in [*cuts, (min(at, end), end)]:
            piece = text[first:last]
            first += len(piece) - len(piece.lstrip(_EDGES + ".)" if first > start else _EDGES))
            if first > start and (lead := _LEAD.match(text, first, last)):
                first = lead.end()
            last = first + len(text[first:last].rstrip(_EDGES + "("))
            if last < end and (trail := _TRAIL.search(text, max(first, last - 12), last)):
                last = first + len(text[first : trail.start()].rstrip(_EDGES))
            has_words = re.search(r"[^\W\dMWDT_]", self._page.dates.masked.text[first:last])
            piece = text[first:last]
            if has_words and (self._is_marked(piece) or _is_meaningful(piece)):
                pieces.append((first, last))
        return pieces

    def _styled_parts(self, line: TextLine) -> Iterator[tuple[Element, int, int]]:
        """The links, bold texts and classed spans within the line."""
        seen = set()
        for run in self._page.lines.runs_in(line.start, line.end)[:12]:
            for element in run.holder.with_ancestors(3):
                if element is line.block or not line.block.contains(element):
                    break
                if element not in seen and (element.marks or element.tag in ("a", "b", "strong")):
                    seen.add(element)
                    start, end = self._page.lines.span(element)
                    start, end = max(start, line.start), min(end, line.end)
                    yield element, start + self._page.text[start : start + 1].isspace(), end

    def _make_title(self, start: int, end: int, style: _Style, bonus: float) -> Iterator[Title]:
        text, notice = clean_title(self._page.text[start : min(end, start + 2 * _MAX_LENGTH)])
        if len(text) > _MAX_LENGTH:
            return
        if self._is_marked(text) or _is_meaningful(text) or _NUMERAL.fullmatch(text):
            element = self._page.lines.around(start + 1, end)
            score = bonus + self._score_markup(element, text) + _score_wording(text)
            score += 2.5 * self._is_marked(text) + 1.5 * self._opens_page_title(text)
            is_heading = self._page.heading is not None and self._page.heading.contains(element)
            yield Title(start, end, text, element, style, score, is_heading, notice)

    def _opens_page_title(self, text: str) -> bool:
        """Whether the `<title>` starts with it. As a rule, the site's name comes last there."""
        parts, key = self._page.title_parts, name_key(text)
        return len(parts) > 1 and len(key) > 4 and name_key(parts[0]).startswith(key)

    def _is_marked(self, text: str) -> bool:
        return bool(self._marked) and name_key(text) in self._marked

    def _score_markup(self, element: Element, text: str) -> float:
        room = 1.5 * len(text) + 45
        wrappers = [element, *(e for e in islice(element.ancestors(), 5) if e.length < room)]
        tags, score = {e.tag for e in wrappers}, 0.0
        if ranks := tags.intersection(HEADINGS):
            score += 2.6 - 0.15 * int(min(ranks)[1])
            score += 1.5 * (self._page.heading in wrappers)
        elif tags & {"b", "strong", "dt", "th"}:
            score += 1
        is_minor = bool(tags & {"button", "label", "figcaption", "small"})
        score += _score_classes(wrappers) - 2 * is_minor
        if element.cell and (head := _column_head(element.cell)):
            score += 2 if _TITLE_COLUMN.search(head) else -1
        if element.link:
            url = self._page.document.link(element.link.get("href"))
            if url and urlsplit(url).path == "/":  # a link to a home page
                score -= 3
            score += 0.7 if element.link.length < room else 0.2
            slug = name_key(unquote(element.link.get("href")[-200:]))
            score += 0.8 * (len(key := name_key(text)[:20]) > 3 and key in slug)
        return score


def _inline_style(element: Element, block: Element) -> object:
    """What sets an inline element off from the rest of its block."""
    chain = [element, *islice(takewhile(lambda e: e is not block, element.ancestors()), 3)]
    marks = next((e.marks[0] for e in chain if e.marks and e.marks[0][0] == "."), "")
    return marks or ("b" if any(e.tag in ("b", "strong") for e in chain) else element.tag)


def _column_head(cell: Element) -> str:
    """The words above the cell, if its table opens with a row of labels."""
    table = next((e for e in islice(cell.ancestors(), 3) if e.tag == "table"), None)
    first = table.children[0] if table and table.children else None
    first = first.children[0] if first and first.tag != "tr" and first.children else first
    if not first or first is cell.parent or first.length > 120 or len(first.children) < cell.nth:
        return ""
    has_digits = any(map(str.isdigit, first.text))
    is_labels = _TITLE_COLUMN.search(normalize(first.text)) and not has_digits
    return normalize(first.children[cell.nth - 1].text) if is_labels else ""


def _is_meaningful(text: str) -> bool:
    """Whether the text is more than a label, a button or a status notice."""
    if len(text) < 2 or not any(map(str.isalpha, text)) or is_generic(text):
        return False
    notice = read_notice(text)
    return notice is None or bool(notice.rest) or split_title(text)[1] is not None


def _score_classes(wrappers: list[Element]) -> float:
    """The innermost element with a known class decides."""
    for element in wrappers:
        names = {*class_words(element)}
        marks = (mark.lower() for mark in element.marks[:4])
        own = {word for mark in marks for word in re.split(r"[\W_]+", mark)[-2:]}
        is_naming = _TITLE_CLASSES & names or any(map(_COMPOUND_TITLE_CLASS.fullmatch, own))
        if _NON_TITLE_CLASSES & own or (_NON_TITLE_CLASSES & names and not is_naming):
            return -2.5
        if is_naming:
            return 2.0
        if any(map(_PROMINENT.fullmatch, element.marks)):
            return 1.2
        if _BILLING_CLASSES & own:
            return 1.0
    return 0.0


def _score_wording(text: str) -> float:
    key, count = normalize(text), text.count(" ") + 1
    is_sentence = count > 7 and (text[-1] in ".…" or ". " in text)
    return -(
        2.5 * is_genre(text)
        + 4 * is_section_heading(text)
        + 2 * bool(_PRICE.search(text))
        + 2.5 * is_address(text)
        + 1.5 * bool(ROOMS.fullmatch(key))
        + 1.5 * bool(_BY_LINE.fullmatch(key) and (text[0].islower() or count < 6))
        + 2 * is_sentence
        + 0.7 * text[0].islower()
        + max(0, len(text) - 90) / 50
    )
