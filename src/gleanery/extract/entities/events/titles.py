"""The spans of a page's text that could be an event's title, each with a score."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, takewhile

from gleanery.core.entities.status import StatusNotice, in_any_language, read_notice, split_title
from gleanery.extract.entities.events.dates import DateAnchor
from gleanery.extract.entities.events.styles import BlockStyles, Style
from gleanery.extract.entities.events.title_features import (
    FONT_SIZE,
    TITLE_CLASSES,
    PageNames,
    markup_features,
    wording_features,
)
from gleanery.extract.entities.events.wording import OPENING_NIGHT
from gleanery.extract.entities.page import Span, TextLine, TextPage
from gleanery.extract.entities.vocabulary import (
    VENUE_CLASSES,
    class_words,
    is_generic,
    name_key,
    normalize,
)
from gleanery.extract.weights import Features, LinearModel
from gleanery.html.tree import HEADINGS, Element

TITLE_MODEL = LinearModel.load(__package__, "title_weights.toml")
_EDGES = " \n,;:|·•/–—-@>»→~*"
_LEAD = re.compile(r"(?:(?:at|um|from|ab|kl|klo|godz|ore|de|à|às|h|uhr)\b[ .,:–-]*)+")
_TRAIL = re.compile(r" (?:on|at|from|for|am|vom|ab|um|le|du|el|del|para|dal|il|op)$")
_STATUS = r"(?:sold ?out|ausverkauft|verlegt|complet|new date)"
_STATUS_MARK = re.compile(
    rf"^[\[(*]*{_STATUS}(?:[\])*!:]+| [-–|]) *|(?: [-–|] | ?[\[(*]+){_STATUS}[\])*!]*$", re.I
)
_CUT = re.compile(r" [|·•] |, | [–—-] | \(|\. ")
_NUMERAL = re.compile(r"1\d{3}|\d{3}")  # as a title, 1984 is neither a day nor a season
_BETWEEN_ACTS = re.compile(r" ?(?:\(.{1,12}\) ?)?(?:[,+&/]|and|und|et|b2b|x) ?")
_OTHER_WORD = re.compile(r"[^\W\dMWDT_]")  # in a masked text
_COLON = re.compile("[:：]")
_MAX_LENGTH = 220
_SHORTEST_PARAGRAPH = 100
_SETTING_OFF = ("a", "b", "strong", "em", "i", "cite")
_QUOTED = re.compile(r"(?<!\w)[«“„\"‘] ?([^«»“”„\"\n]{3,90}?) ?[»”“\"’](?!\w)")
REACH = 2_500
"""How far from a date its title may be, unless it is the page's heading."""


@dataclass(eq=False)
class Title:
    start: int
    end: int
    text: str
    element: Element
    style: Style
    """Equal for the titles of similar records."""
    features: Features
    score: float
    is_heading: bool
    """Whether it names the page's subject, as its main heading does."""
    notice: StatusNotice | None = None


def find_titles(
    page: TextPage, styles: BlockStyles, anchors: list[DateAnchor], marked: set[str]
) -> list[Title]:
    """The titles in the page's order. `marked` are the keys of the names in structured data."""
    spans = [(a.start, a.end) for a in anchors] + [(c.start, c.end) for c in page.dates.clocks]
    marks = _find_badges(page)
    finder = _TitleFinder(page, styles, _merge_spans([*spans, *marks]), marked)
    found = (title for line in page.content_lines for title in finder.titles_in(line))
    bare = (t for t in found if not any(t.start <= start < t.end for start, _ in marks))
    return sorted(bare, key=lambda title: title.start)


def _merge_spans(spans: list[Span]) -> list[Span]:
    """In order, and none within another, as a time may be within a range of days."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


@lru_cache(maxsize=4096)  # halls, prices and genres recur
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
    def __init__(
        self, page: TextPage, styles: BlockStyles, dated: list[Span], marked: set[str]
    ) -> None:
        self._styles, self._names = styles, PageNames(page)
        self._page, self._dated, self._marked = page, dated, marked
        self._rows: defaultdict[Element, float] = defaultdict(float)
        """How many lines of each block have had meaningful text."""
        self._dated_ends = [end for _, end in dated]

    def titles_in(self, line: TextLine) -> Iterator[Title]:
        if self._is_plain_prose(line):
            self._rows[line.block] += 1
            return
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
            is_after_date = place == -1 and self._page.text[pieces[0][0] - 2 : pieces[0][0]] == ", "
            place = place if is_after_date else _inline_style(inner, line.block)
        style = (*self._styles.of(line.block), line.block.cell.nth if line.block.cell else 0, place)
        if line.block.tag in HEADINGS and row == 0:
            yield from self._whole_heading(line, style)
        if is_styled and line.block.tag not in HEADINGS:
            row = min(row, 0.3)
        yield from self._piece_titles(line, pieces, style, row)
        yield from self._inline_titles(line, pieces, style)

    def _is_plain_prose(self, line: TextLine) -> bool:
        """A quick test for a paragraph that holds no title: no date, and nothing set off."""
        text, block = line.text, line.block
        if len(text) < _SHORTEST_PARAGRAPH or block.tag in HEADINGS or block.link:
            return False
        is_prose = len(text) > _MAX_LENGTH or (text[-1] in ".…" and not _QUOTED.search(text))
        is_plain = self._page.lines.holder_at(line.start) is block
        return is_prose and is_plain and not self._page.mentions_in(line.start, line.end)

    def _piece_titles(
        self, line: TextLine, pieces: list[Span], style: Style, row: float
    ) -> Iterator[Title]:
        """The line, or its text beside a date. A block's later rows score less."""
        text = self._page.text
        for number, (start, end) in enumerate(pieces[:3]):
            is_beside_date = (start, end) != (line.start, line.end)
            features: dict[str, float] = {"later_piece": number, "beside_date": is_beside_date}
            if is_beside_date and line.block.tag not in HEADINGS:
                cut = _CUT.search(text, start + 4, end)
                is_running = end - start > 70 or text[end - 1] == "."
                end = cut.start() if cut and (is_running or cut[0][1] in "|·•") else end
            is_listed = text[start - 2 : start] == ", " and self._page.clocks_in(start - 14, start)
            features["after_time_and_comma"] = bool(is_listed)
            later = {} if is_beside_date else {"later_row": min(row, 2)}
            yield from self._make_title(start, end, (*style, number), features | later)

    def _inline_titles(self, line: TextLine, pieces: list[Span], style: Style) -> Iterator[Title]:
        """The parts of a piece that markup or quotes set off, and elements round a date."""
        is_heading = line.block.tag in HEADINGS
        parts = [(*part, _inline_style(part[0], line.block)) for part in self._styled_parts(line)]
        for element, start, end, inline in parts:
            is_first = start <= pieces[0][0] + 1
            if (start, end) in pieces or (len(line.text) >= 200 and not is_first):
                continue
            if any(first <= start and end <= last for first, last in pieces):
                is_named = not TITLE_CLASSES.isdisjoint(class_words(element))
                kind = "first_part" if is_first else "later_part"
                features = {"part_of_heading" if is_heading and not is_named else kind: 1.0}
                others = (p for p in parts if p[3] == inline and (p[1] >= end or p[2] <= start))
                features["one_of_a_bill"] = any(
                    _is_next_act(self._page, (start, end), p[1:3]) for p in others
                )
                if features["one_of_a_bill"] and is_first and is_named:  # the bill is the title
                    yield from self._make_title(*pieces[0], (*style, "bill"), {"title_class": 1})
            elif start in {first for first, _ in pieces} and end in {last for _, last in pieces}:
                features = {"holds_a_date": 1.0}
            else:
                continue
            yield from self._make_title(start, end, (*style[:3], inline, 0), features)
        quoted = _QUOTED.search(self._page.text, line.start, line.end)
        if quoted and not is_heading and len(quoted[0]) + 4 < len(line.text) < 200:
            yield from self._make_title(*quoted.span(1), (*style[:3], "quoted"), {"quoted": 1})

    def _whole_heading(self, line: TextLine, style: Style) -> Iterator[Title]:
        """A heading that a `<br>` only breaks in two."""
        start, end = self._page.lines.span(line.block)
        if end == line.end or len(self._undated_spans(line.start, end)) != 1:
            return
        heading = self._page.text[start:end][:_MAX_LENGTH]
        if name_key(heading) in name_key(self._page.document.title):
            yield from self._make_title(start, end, (*style, "whole"), {"heading_as_in_title": 1})
        elif heading.strip().count("\n") == 1 and all(e.tag == "br" for e in line.block.children):
            yield from self._make_title(start, end, (*style, "whole"), {"broken_heading": 1})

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
            has_words = _OTHER_WORD.search(self._page.dates.masked.text, first, last)
            piece = text[first:last]
            if has_words and (
                last - first > _MAX_LENGTH or _is_meaningful(piece) or self._is_marked(piece)
            ):
                pieces.append((first, last))
        return pieces

    def _styled_parts(self, line: TextLine) -> Iterator[tuple[Element, int, int]]:
        """The links, bold texts and classed spans within the line."""
        seen = set()
        runs = self._page.lines.runs_in(line.start, line.end)
        for run in (
            runs[:12] if len(runs) > 1 or self._page.mentions_in(line.start, line.end) else ()
        ):
            for element in run.holder.with_ancestors(3):
                if element is line.block or not line.block.contains(element):
                    break
                if element not in seen and (element.marks or element.tag in _SETTING_OFF):
                    seen.add(element)
                    start, end = self._page.lines.span(element)
                    start, end = max(start, line.start), min(end, line.end)
                    yield element, start + self._page.text[start : start + 1].isspace(), end

    def _make_title(self, start: int, end: int, style: Style, place: Features) -> Iterator[Title]:
        page = self._page
        if end - start > 2 * _MAX_LENGTH:
            return
        text, notice = clean_title(page.text[start:end])
        is_marked = self._is_marked(text)
        if len(text) > _MAX_LENGTH or not (
            is_marked or _is_meaningful(text) or _NUMERAL.fullmatch(text)
        ):
            return
        element, key = page.lines.around(start + 1, end), name_key(text)
        features = {**place, **markup_features(page, element, text), **wording_features(text)}
        features |= self._names.features(key)
        features["in_markup"] = is_marked
        features["labelled_as_place"] = self._is_labelled_as_place(start)
        features["before_colon"] = (
            bool(_COLON.search(page.text, end - 1, end + 1)) and text.count(" ") < 3
        )
        is_heading = page.heading.contains(element) if page.heading else self._names.is_subject(key)
        score = TITLE_MODEL.log_odds(features)
        yield Title(start, end, text, element, style, features, score, is_heading, notice)

    def _is_labelled_as_place(self, start: int) -> bool:
        """Whether a word such as "Location" stands alone before it, and heads no column."""
        label = self._page.text[max(0, start - 16) : start].rstrip().rpartition("\n")[2]
        is_label = label.rstrip(" :").lower() in VENUE_CLASSES
        return is_label and not self._page.lines.holder_at(start - 2).cell

    def _is_marked(self, text: str) -> bool:
        return bool(self._marked) and name_key(text) in self._marked


def _is_next_act(page: TextPage, one: Span, other: Span) -> bool:
    """Whether only a comma or the like parts two names."""
    (_, end), (start, _) = sorted((one, other))
    return bool(_BETWEEN_ACTS.fullmatch(page.text, end, start))


def _inline_style(element: Element, block: Element) -> object:
    """What sets an inline element off from the rest of its block."""
    chain = [element, *islice(takewhile(lambda e: e is not block, element.ancestors()), 3)]
    marks = next((e.marks[0] for e in chain if e.marks and e.marks[0][0] == "."), "")
    sizes = (FONT_SIZE.search(e.get("style")) for e in chain if "style" in e.attributes)
    if size := next(filter(None, sizes), None):
        return size[0]
    return marks or ("b" if any(e.tag in ("b", "strong") for e in chain) else element.tag)


@lru_cache(maxsize=4096)
def _is_meaningful(text: str) -> bool:
    """Whether the text is more than a label, a button or a status notice."""
    if len(text) < 2 or not any(map(str.isalpha, text)):
        return False
    if is_generic(text):
        return bool(OPENING_NIGHT.fullmatch(normalize(text)))
    notice = read_notice(text)
    return notice is None or bool(notice.rest) or split_title(text)[1] is not None
