"""A page as the entity readers see it: lines of text, the dates in them, a heading and a topic."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import cached_property, lru_cache
from itertools import islice, pairwise
from operator import attrgetter
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from selectolax.lexbor import LexborNode

from gleanery.core.entities.status import in_any_language, may_state_a_status
from gleanery.core.text import clean
from gleanery.core.urls import split_host
from gleanery.core.values.context import Culture, DateOrder
from gleanery.core.values.dates.calendars import has_buddhist_years, replace_buddhist_years
from gleanery.core.values.dates.clocks import Clock
from gleanery.core.values.dates.text import Mention, TextDates, find_dates, parse_timestamp
from gleanery.core.values.dates.time_zones import zone_at
from gleanery.core.values.dates.words import detect_language
from gleanery.extract.entities.vocabulary import VENUE_SECTIONS, has_class, normalize
from gleanery.html.boilerplate import mark_navigation
from gleanery.html.document import Document
from gleanery.html.sections import find_main_heading, find_related_sections, outbound_url
from gleanery.html.structured_data import json_ld_sources
from gleanery.html.text import STRUCK_TAGS, is_inline
from gleanery.html.tree import HEADINGS, Element, Tree

_LOWER_WORD = re.compile(r"(?<= )[a-zß-ÿ]{3,}(?=[ ,])")
_BUDDHIST_YEAR = re.compile(r"2[4-6]\d\d")
_COUNTRY = re.compile(r'"addressCountry"\s*:\s*"([A-Z]{2})"')
_ALL_TIMES = re.compile(
    r"(?:All times|[Tt]imes(?= (?:are|shown|listed))|Alle (?:Uhrz|Z)eiten|Time ?[Zz]one|Zeitzone)"
    r"(?: (?:are|shown|listed|displayed|given|in|sind))*:?"
)
_ALL_START = re.compile(
    r"All (?:\w+ ){1,2}(?:start|begin|commence|are) at \d"
    r"|Beginn (?:ist )?(?:jeweils|immer) (?:um )?\d"
)
_START, _END = attrgetter("start"), attrgetter("end")
_TITLE_BREAK = re.compile(r"\s+(?:[-–—|·•»«›/~@]|::|//)+\s+|\s*\|\s*")

_MAX_TEXT = 400_000
_MAX_YEAR_HEADINGS = 200
_LONGEST_CARD = 600
_MENU_RUNS = 80
_LONGEST_PAGER = 200
_PAGER_CLASS = re.compile(
    r"\.(?:(?:nav|page|post)[-_]+(?:prev|previous|next|back)|prev|previous|(?:\w+-)?pager(?:-\w+)?"
    r"|(?:prev|previous|next|back)[-_]+(?:link|post|page)|(?:item-)?pagination-link|post-navigation)"
)
_BACK_ARROWS = ("←", "‹ ", "<<")
_HOME_PATH = re.compile(r"(?:/[a-z]{2})?/?(?:index\.\w+)?")
_MIN_HIDDEN = 80  # a longer hidden part is another tab or month, and is read
_INVISIBLE_TAGS = frozenset(("option", "title", "datalist"))
_INVISIBLE_CLASSES = re.compile(
    r"w-condition-invisible|material-(?:icons|symbols)|\batc_|addeventatc"
)

Span = tuple[int, int]
"""A start and an end in the page's text."""


class TextRun(NamedTuple):
    """One text node, and the element that holds it."""

    start: int
    end: int
    holder: Element


class TextLine(NamedTuple):
    start: int
    end: int
    block: Element
    text: str

    @property
    def style(self) -> tuple[int, tuple[str, ...]]:
        """Equal for lines that have the same role in similar records."""
        return self.block.path, self.block.marks[:1]


class TextPage:
    """All offsets and spans in this package count characters of `text`."""

    def __init__(self, document: Document, today: date) -> None:
        self.document, self.tree, self.today = document, document.tree, today
        self.lines = PageLines(self.tree)
        self.text = self.lines.text
        self.language = detect_language(self.text, document.culture.language)
        is_as_declared = self.language == document.culture.language
        self._date_order: DateOrder = document.culture.date_order if is_as_declared else "dmy"
        self._boilerplate = mark_navigation(self.tree)

    @cached_property
    def culture(self) -> Culture:
        """The page's culture, with the text's language and the country that its markup gives."""
        countries = {*_COUNTRY.findall(" ".join(json_ld_sources(self.document.parser)))}
        territory = countries.pop() if len(countries) == 1 else self.document.culture.territory
        return replace(self.document.culture, language=self.language, territory=territory)

    @cached_property
    def zone(self) -> str:
        """The time zone that the page names for all its times, as in "All times are ET"."""
        labels = _ALL_TIMES.finditer(self.text)
        zones = {z["zone"] for label in labels if (z := zone_at(self.text, label.end(), "en"))}
        return zones.pop() if len(zones) == 1 else ""

    @cached_property
    def usual_start(self) -> Clock | None:
        """The time that the page names for all its events, as in "All talks start at 7pm"."""
        clocks = (c for c in self.dates.clocks[:50] if c.role != "other")
        stated = (c for c in clocks if _ALL_START.search(self.text, max(0, c.start - 50), c.end))
        return next(stated, None)

    @cached_property
    def dates(self) -> TextDates:
        text = self.text
        for at in islice(self._year_heading_starts(), _MAX_YEAR_HEADINGS):
            text = f"{text[: at - 1]}\f{text[at:]}"  # or the date above would take it for its year
        return find_dates(text, self.language, self._date_order)

    def _year_heading_starts(self) -> Iterator[int]:
        for above, line in pairwise(self.lines.all):
            if len(line.text) == 4 and line.block.tag in HEADINGS and line.text.isdigit():
                if len(above.text) > 8 and above.block.tag not in HEADINGS:
                    yield line.start

    def parse_moment(self, text: str) -> str:
        """ISO 8601 for a timestamp of this page. Empty if it states no day with its year."""
        if not text:
            return ""
        if _BUDDHIST_YEAR.search(text):
            if has_buddhist_years(self.text[:5_000], self.language, self.culture.territory):
                text = replace_buddhist_years(text)
        return parse_timestamp(text, self.culture, self._date_order)

    @cached_property
    def content_lines(self) -> list[TextLine]:
        return self.without_boilerplate(self.lines.all)

    @cached_property
    def status_lines(self) -> list[TextLine]:
        """The lines of content that have a word such as "cancelled"."""
        return [line for line in self.content_lines if may_state_a_status(line.text)]

    def without_boilerplate(self, lines: list[TextLine]) -> list[TextLine]:
        return [line for line in lines if not self.is_boilerplate(line.block)]

    def link_of(self, element: Element) -> str | None:
        """The address of the link that the element is in, if it leads to another page."""
        return outbound_url(self.document, element.link) if element.link else None

    def clocks_in(self, start: int, end: int) -> list[Clock]:
        found = self.dates.clocks
        return found[bisect_left(found, start, key=_START) : bisect_left(found, end, key=_START)]

    def mentions_in(self, start: int, end: int) -> list[Mention]:
        found = self.dates.mentions
        return found[bisect_left(found, start, key=_START) : bisect_left(found, end, key=_START)]

    def is_in_heading(self, at: int) -> bool:
        """Whether the text at this offset is in the heading that names the page's subject."""
        return self.heading is not None and self.heading.contains(self.lines.holder_at(at))

    def section_heading(self, at: int) -> str:
        """The words of a short heading in the few lines above this offset."""
        number = self.lines.number_at(at)
        for line in reversed(self.lines.all[max(0, number - 6) : number]):
            if line.block.tag in HEADINGS and len(line.text) < 50:
                is_linked = line.block.link or any(child.link for child in line.block.children)
                return "" if is_linked else normalize(line.text)  # that is another record's title
        return ""

    def has_class_word(self, at: int, *words: str) -> bool:
        """Whether the element at this offset, or its parent, has a class with one of the words."""
        return has_class(self.lines.holder_at(at).with_ancestors(1), words)

    @cached_property
    def related_sections(self) -> set[Element]:
        return set(find_related_sections(self.document, self.heading))

    @cached_property
    def common_words(self) -> frozenset[str]:
        """The words that the page writes in lower case, and that are therefore no names."""
        return frozenset(normalize(" ".join(_LOWER_WORD.findall(self.text[:100_000]))).split())

    @cached_property
    def menu_entries(self) -> frozenset[str]:
        """The words of each short link at the page's top and foot."""
        runs = (*self.lines.runs[:_MENU_RUNS], *self.lines.runs[-_MENU_RUNS // 2 :])
        short = (run for run in runs if run.holder.link and run.end - run.start < 24)
        return frozenset(normalize(self.text[run.start : run.end]) for run in short)

    @cached_property
    def lists_venues(self) -> bool:
        """Whether the menu has a section of venues, as a festival's or a guide's does."""
        return any(entry.partition(" ")[0] in VENUE_SECTIONS for entry in self.menu_entries)

    @cached_property
    def heading(self) -> Element | None:
        return find_main_heading(self.document)

    @cached_property
    def title_parts(self) -> list[str]:
        return split_page_title(self.document.title[:400])

    @cached_property
    def path(self) -> str:
        """The words of the URL's subdomain, path and query."""
        parts = urlsplit(self.document.url)
        subdomains, _ = split_host(parts.hostname or "")
        return normalize(unquote(" ".join([subdomains, parts.path, parts.query]))[:400])

    @cached_property
    def is_home(self) -> bool:
        return bool(_HOME_PATH.fullmatch(urlsplit(self.document.url).path))

    @cached_property
    def topic(self) -> str:
        """What the page says it is about, in its address, title and heading."""
        heading = self.heading.text if self.heading else ""
        return f"{self.path} {normalize(self.document.title[:400])} {normalize(heading)}"

    def is_in_pager(self, line: TextLine) -> bool:
        """Whether it links to the page before or after, whose name or date it may bear."""
        holder = self.lines.holder_at(line.end - 1)
        if holder.link is None:
            return False
        if holder.link.get("rel") in ("prev", "next"):
            return True
        near = (e for e in holder.with_ancestors(3) if e.length < _LONGEST_PAGER)
        start, end = self.lines.span(holder.link.parent or holder)
        is_arrowed = end - start < _LONGEST_PAGER and self.lines.between(start, end).startswith(
            _BACK_ARROWS
        )
        return is_arrowed or any(_is_pager_class(element.marks) for element in near)

    def is_boilerplate(self, element: Element) -> bool:
        """Whether it is in a menu, the site's footer or the like."""
        return self._boilerplate[element.index]


@lru_cache(maxsize=4096)
def _is_pager_class(marks: tuple[str, ...]) -> bool:
    return any(_PAGER_CLASS.fullmatch(mark[:80]) for mark in marks[:12])


def split_page_title(title: str) -> list[str]:
    """The parts of a title such as "Programme | Kelder"."""
    return [part.strip() for part in _TITLE_BREAK.split(title) if normalize(part)]


class PageLines:
    """The visible text as one string of lines, with the element behind each part of it."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.runs: list[TextRun] = []
        self._bounds: list[tuple[int, int, Element]] = []
        self._spans: dict[Element, Span] = {}
        self._parts: list[str] = []
        self._length = self._line_start = 0
        self._gap = ""
        self._block = tree.root
        self._walk()
        self.text = "".join(self._parts)
        self._run_ends = [run.end for run in self.runs]
        self.all = [TextLine(a, b, block, self.text[a:b]) for a, b, block in self._bounds]

    def span(self, element: Element) -> Span:
        """Where the element's text is. It may begin with the gap before it."""
        return self._spans.get(element, (0, 0))

    def text_of(self, element: Element) -> str:
        return self.between(*self.span(element))

    def between(self, start: int, end: int) -> str:
        return self.text[start:end].strip()

    def holder_at(self, at: int) -> Element:
        return self.runs[min(bisect_right(self._run_ends, at), len(self.runs) - 1)].holder

    def number_at(self, at: int) -> int:
        """The index in `all` of the line at this offset."""
        return min(bisect_left(self.all, at, key=_END), len(self.all) - 1)

    def line_at(self, at: int) -> TextLine:
        return self.all[self.number_at(at)]

    def runs_in(self, start: int, end: int) -> list[TextRun]:
        runs = self.runs
        return runs[bisect_right(self._run_ends, start) : bisect_left(runs, end, key=_START)]

    def within(self, start: int, end: int) -> list[TextLine]:
        lines = self.all
        return lines[bisect_right(lines, start, key=_END) : bisect_left(lines, end, key=_START)]

    def around(self, start: int, end: int) -> Element:
        """The smallest element that holds all of the span."""
        run = self.runs[min(bisect_right(self._run_ends, start), len(self.runs) - 1)]
        if end <= run.end:  # the commonest case
            return run.holder
        first, last = run.holder, self.holder_at(end - 1)
        return first if first is last else first.common_ancestor(last)

    def _walk(self) -> None:
        element = block = self._tree.root
        node = element.node.first_child
        above: list[tuple[LexborNode | None, Element, int]] = []  # pages nest deeper than Python
        while node is not None or above:
            if node is None or self._length > _MAX_TEXT:
                if not above:
                    break
                node, outer, start = above.pop()
                self._spans[element] = (start, self._length)
                self._gap = "\n" if block is element else self._gap
                element, block = element.parent or element, outer
            elif node.is_text_node:
                self._add(node.text_content or "", element, block)
                node = node.next
            elif (inner := self._tree.elements_of([node])) and _is_visible(inner[0]):
                element = inner[0]
                above.append((node.next, block, self._length))
                if _is_block(element):
                    self._gap, block = "\n", element
                node = node.first_child
            else:
                node = node.next
        self._spans[self._tree.root] = (0, self._length)
        if self.runs:
            self._bounds.append((self._line_start, self._length, self._block))

    def _add(self, raw: str, holder: Element, block: Element) -> None:
        if raw.isspace():  # as half of all text nodes are
            self._gap = self._gap or " "
            return
        text = clean(raw)[:_MAX_TEXT]
        gap = self._gap or (" " if raw[:1].isspace() else "")
        if not text:
            self._gap = gap
            return
        if not self.runs:
            gap = ""
        elif gap == "\n":
            self._bounds.append((self._line_start, self._length, self._block))
            self._line_start = self._length + 1
        elif not gap and _needs_space(self._parts[-1], self.runs[-1].holder, text, holder):
            gap = " "
        self._block = block
        self._parts.append(gap + text)
        start = self._length + len(gap)
        self._length = start + len(text)
        self.runs.append(TextRun(start, self._length, holder))
        self._gap = " " if raw[-1].isspace() else ""


def _is_visible(element: Element) -> bool:
    if element.tag in STRUCK_TAGS and not _is_cancelled(element):
        return False
    if element.tag in _INVISIBLE_TAGS or _is_invisible_class(element.attributes.get("class")):
        return False
    if element.tag == "td" and element.length == 1 and element.text in "-–—":
        return False  # an empty cell, which would make a range of its neighbours
    is_hidden = element.hidden and not (element.parent and element.parent.hidden)
    return not is_hidden or element.length >= _MIN_HIDDEN or element.tag == "h1"


@lru_cache(maxsize=4096)
def _is_invisible_class(classes: str | None) -> bool:
    return bool(classes and _INVISIBLE_CLASSES.search(classes))


def _is_cancelled(struck: Element) -> bool:
    """Whether it is the title or the date of an event that a notice beside it cancels."""
    for above in islice(struck.ancestors(), 4):
        if above.length > _LONGEST_CARD:
            break
        if may_state_a_status(above.text):  # a quick test before a slow one
            if in_any_language("cancelled", "postponed").search(above.text):
                return True
        if above.tag in ("li", "tr", "article"):
            break
    return False


def _is_block(element: Element) -> bool:
    """Whether it is a block, or an inline element that is built like one."""
    if not is_inline(element.tag):
        return True
    if element.own_text or element.emphasis or not element.parent or element.parent.own_text:
        return False
    return sum(child.length > 0 for child in element.children[:8]) > 1


def _needs_space(previous: str, before: Element, text: str, holder: Element) -> bool:
    """Whether two text nodes with no space between them are two words all the same."""
    last, first = previous[-1], text[0]
    if before is holder or not (first.isalnum() and (last.isalnum() or last in ".,:!?)")):
        return False
    if last.isdigit() and text in ("st", "nd", "rd", "th", "er", "e"):
        return False
    if last in ".:" and first.isdigit():
        return before.parent is holder.parent and before.marks != holder.marks and len(text) > 2
    if _changes_case(previous, first):
        return True
    is_one_style = before.marks and before.marks == holder.marks and not first.isdigit()
    return not (before.emphasis or holder.emphasis or is_one_style or first.islower())


def _changes_case(previous: str, first: str) -> bool:
    """Whether letters meet digits, lower case meets a capital, or capitals meet lower case."""
    last = previous[-1]
    if last.isalpha() != first.isalpha() or (last.islower() and first.isupper()):
        return True
    return previous[-3:].isupper() and len(previous) > 2 and first.islower()
