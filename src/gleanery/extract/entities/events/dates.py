"""The dates that a page displays for its events: written, in attributes, or in a grid."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import timedelta
from itertools import islice

from gleanery.core.entities.status import in_any_language
from gleanery.core.values.dates.calendars import Day
from gleanery.core.values.dates.text import Mention
from gleanery.core.values.dates.words import NAMED_DAYS
from gleanery.extract.entities.events.grids import (
    apply_tabs,
    apply_timetable_heads,
    find_calendar_days,
)
from gleanery.extract.entities.events.styles import BlockStyles, Style
from gleanery.extract.entities.events.wording import OPENING_LABEL, OTHER_DATE_LABEL, WHEN_LABEL
from gleanery.extract.entities.page import TextLine, TextPage
from gleanery.extract.entities.vocabulary import (
    class_words,
    has_class,
    normalize,
    word_set,
)
from gleanery.html.structured_data import json_ld_sources
from gleanery.html.tree import HEADINGS, Element

_POSTED_CLASSES = word_set("posted_classes")
_HIDDEN_CLASSES = word_set("hidden_classes")
_CODE_TAGS = ("pre", "code", "samp", "kbd")
_DATE_CLASSES = word_set("date_classes")
_END_CLASSES = word_set("end_classes")
_NOT_AN_END = ("start", "flex", "items", "justify", "text")  # as in `start-end` and `text-end`
_ISO_DAY = re.compile(r"((?:19|20)\d\d)-?([01]\d)-?([0-3]\d)(?:[T ]\d\d:\d\d|$)")
_DATE_ATTRIBUTES = ("datetime", "data-date", "data-day", "data-start", "data-start-date")
_SET_OFF = re.compile(r"(?:^|[^\w\s]|\d|\b(?:on|am|vom|ab|le|du|el|del|dal|il|op|from))\s*$", re.I)
_MAX_ANCHORS = 3_000
_LONGEST_RUN = 25  # in years
_DAYS_AHEAD = NAMED_DAYS | {"tonight": 0, "morgen": 1, "mañana": 1, "ce soir": 0, "vanavond": 0}
_NAMED_DAY = re.compile(rf"^({'|'.join(_DAYS_AHEAD)})(?:[ ,@|·–-]|at|T)*$", re.M)
_PUBLISHED = re.compile(r'"datePublished"\s*:\s*"(\d{4})-(\d\d)-(\d\d)')
_DAY_IN_URL = re.compile(r"/(20\d\d)[/-]([01]\d)[/-]([0-3]\d)[/-]\w")
_POST_CLASS = re.compile(r"(?:entry|post|article|blog|news)[-_]*(?:date|meta|time)", re.I)
_BY_AUTHOR = re.compile(r"(?:[ ,@|·•/–-]|at|um|à|T)*(?:by|von|par|por|door) \w")


@dataclass(eq=False)
class DateAnchor:
    """A date that may be an event's. The search for the event's title starts from it."""

    mention: Mention
    holder: Element
    style: Style
    """Equal for the dates of similar records."""
    is_prose: bool = False
    is_opening: bool = False
    """Whether it is the day of an exhibition's opening, which counts less than its run."""
    is_labelled: bool = False
    """Whether a word such as "When" stands before it."""
    is_post_date: bool = False
    """Whether it looks like the day of publication. Some sites date a post on its event's day."""
    is_year_assumed: bool = False
    timestamp: str = ""
    """The value of its `datetime` attribute, or the like."""
    flags: list[str] = field(default_factory=list)

    @property
    def start(self) -> int:
        return self.mention.start

    @property
    def end(self) -> int:
        return self.mention.end


def find_anchors(page: TextPage, styles: BlockStyles) -> list[DateAnchor]:
    """The dates in the page's order, without those of publication, of sale and the like."""
    if not page.text:
        return []
    written = [replace(m) for m in page.dates.mentions[: 2 * _MAX_ANCHORS]]
    timestamps = _apply_date_attributes(page, written)
    written = apply_timetable_heads(page, sorted(written, key=lambda mention: mention.start))
    mentions = sorted([*written, *find_calendar_days(page, written)], key=lambda m: m.start)
    mentions, panels = apply_tabs(page, mentions)
    anchors = [a for mention in mentions if (a := _make_anchor(page, mention, styles))]
    published = _publication_days(page) if anchors else set()
    for anchor in anchors:
        anchor.timestamp = timestamps.get(anchor.start, "")
        anchor.is_post_date = _is_post_date(page, anchor, published)
        if anchor.start == anchor.end and (panel := panels.get(anchor.start)):
            anchor.holder, anchor.style, anchor.is_prose = panel, styles.of(panel), False
    alike = Counter(a.style for a in anchors if not a.is_prose)
    anchors = sorted([*anchors, *_find_named_days(page, styles, alike)], key=lambda a: a.start)
    sure = [a for a in anchors if not a.mention.is_weak or _is_a_date(page, a, alike[a.style])]
    return list(islice(_join_ends(page, sure), _MAX_ANCHORS))


def _apply_date_attributes(page: TextPage, mentions: list[Mention]) -> dict[int, str]:
    """Complete the mentions from attributes such as `datetime`, and add those that they lack.

    Returns the attributes' values by the start of their mention.
    """
    timestamps: dict[int, str] = {}
    ends = [mention.end for mention in mentions]
    taken = -1
    for element, day, timestamp in _dated_elements(page):
        start, end = page.lines.span(element)
        start += page.text[start : start + 1].isspace()
        if start >= end:
            continue
        at = bisect_left(ends, start + 1)
        if at < len(ends) and (mention := mentions[at]).start < end:
            swapped = mention.first.swapped
            if mention.numerals and not mention.last and swapped.month_and_day == day.month_and_day:
                mention.first = swapped
            if mention.first.month_and_day == day.month_and_day:
                mention.first = mention.first._replace(year=mention.first.year or day.year)
                mention.is_weak = mention.is_ambiguous = False
                timestamps.setdefault(mention.start, timestamp)
        elif start != taken and not _is_an_end(element):
            end = min(end, page.lines.line_at(start).end)
            is_brief = end - start <= (30 if element.tag == "time" else 6)
            is_close = at > 0 and start - ends[at - 1] < 12
            is_repeat = is_close and mentions[at - 1].first.month_and_day == day.month_and_day
            if not is_repeat and "ago" not in page.text[start : start + 30].split():
                mentions.append(Mention(start, end if is_brief else start, day))
                timestamps[start], taken = timestamp, start
    return timestamps


def _dated_elements(page: TextPage) -> Iterator[tuple[Element, Day, str]]:
    for element in page.tree.elements:
        if element.attributes.keys().isdisjoint(_DATE_ATTRIBUTES):
            continue
        stated = (element.get(name) for name in _DATE_ATTRIBUTES if name in element.attributes)
        found = next(filter(None, map(_ISO_DAY.match, stated)), None)
        if found and (day := Day(*map(int, found.groups()))).exists:
            yield element, day, found.string


def _make_anchor(page: TextPage, mention: Mention, styles: BlockStyles) -> DateAnchor | None:
    """None if the place or the label of the date shows that it is not an event's."""
    holder, line = page.lines.around(mention.start, mention.end), page.lines.line_at(mention.start)
    before = page.text[max(line.start, mention.start - 200) : mention.start]
    if page.is_boilerplate(holder) or not _may_be_event_day(page, mention, line, before):
        return None
    if _is_in_hidden_menu(holder, line) or page.is_in_pager(line):
        return None
    near = holder.with_ancestors(2)
    names = {word for element in near if element.length < 150 for word in class_words(element)}
    is_posted = names & _POSTED_CLASSES and not names & {"event", "dtstart"}
    label = normalize(before[-40:]) or _label_above(page, line)
    if is_posted or OTHER_DATE_LABEL.search(label) or any(e.tag in _CODE_TAGS for e in near):
        return None
    if mention.is_end:  # "postponed until 6 May" names a new day, and not a last one
        postponed = in_any_language("postponed").finditer(before)
        mention.is_end = not any(word.end() >= len(before) - 1 for word in postponed)
    is_prose = _is_in_prose(page, mention, holder, before)
    is_opening, is_labelled = bool(OPENING_LABEL.search(label)), bool(WHEN_LABEL.search(label))
    return DateAnchor(mention, holder, styles.of(line.block), is_prose, is_opening, is_labelled)


def _find_named_days(
    page: TextPage, styles: BlockStyles, alike: Counter[Style]
) -> Iterator[DateAnchor]:
    """ "Tonight" and "Tomorrow", where they stand in place of a list's dates."""
    for found in _NAMED_DAY.finditer(page.dates.masked.text) if alike else ():
        line = page.lines.line_at(found.start(1))
        if alike[style := styles.of(line.block)] > 1 and not page.mentions_in(
            line.end, line.end + 3
        ):
            day = page.today + timedelta(days=_DAYS_AHEAD[found[1]])
            doubt = f"The page says only “{found[1]}”, which was counted from the day of the fetch."
            mention = Mention(*found.span(1), Day(day.year, day.month, day.day), doubt=doubt)
            yield DateAnchor(mention, page.lines.around(*found.span(1)), style)


def _publication_days(page: TextPage) -> set[Day]:
    """The days on which the page's metadata and address say that it was published."""
    document = page.document
    stated = [
        _ISO_DAY.match(document.meta("article:published_time")),
        _DAY_IN_URL.search(document.url),
        *map(_PUBLISHED.search, json_ld_sources(document.parser)),
    ]
    return {Day(*map(int, found.groups())) for found in stated if found}


def _is_post_date(page: TextPage, anchor: DateAnchor, published: set[Day]) -> bool:
    mention = anchor.mention
    is_ahead = mention.first.year and mention.first[:2] > (page.today.year, page.today.month)
    if mention.last or mention.is_end or anchor.is_labelled or is_ahead:
        return False
    if mention.first in published or _BY_AUTHOR.match(page.dates.masked.text, mention.end):
        return True
    return any(_POST_CLASS.search(e.get("class")) for e in anchor.holder.with_ancestors(2))


def _is_in_hidden_menu(holder: Element, line: TextLine) -> bool:
    """Whether it is in a hidden list of bare links, which is there for search engines."""
    menu = line.block.parent
    if not (menu and holder.link and line.block.tag == "li" and len(line.block.children) == 1):
        return False
    return menu.hidden or not _HIDDEN_CLASSES.isdisjoint(menu.get("class").split())


def _may_be_event_day(page: TextPage, mention: Mention, line: TextLine, before: str) -> bool:
    year, _, day = mention.first
    if day is None and not (mention.last or mention.is_end):
        return False  # only a month
    if year and year < page.today.year - 10 and re.search(r"[*†] ?$", before):
        return False  # a birth or a death
    if year and mention.last and (mention.last.year or year) - year > _LONGEST_RUN:
        return False  # a life
    is_bare = year is None and mention.weekday is None
    if is_bare and mention.numerals[:1] == "." and page.language == "en":
        # In English, "24.1." numbers a section, and "04.01." does not.
        is_padded = re.search(r"\b0\d", page.text[mention.start : mention.end])
        return bool(is_padded or page.clocks_in(line.start, line.end))
    return True


def _label_above(page: TextPage, line: TextLine) -> str:
    above = page.lines.line_at(line.start - 1)
    if not line.start or len(above.text) >= 20 or above.block.tag in HEADINGS[:3]:
        return ""
    is_label = above.text.endswith(":") or above.block.tag in ("dt", "th")
    is_label = is_label or (
        above.block.tag in HEADINGS and bool(WHEN_LABEL.match(normalize(above.text)))
    )
    parent = above.block.parent  # or the two are a pair, in an element of their own
    is_label = is_label or bool(
        parent
        and parent is line.block.parent
        and len(parent.children) == 2
        and " " not in above.text
    )
    return normalize(above.text) if is_label else ""


def _is_in_prose(page: TextPage, mention: Mention, holder: Element, before: str) -> bool:
    """Whether the date is part of a sentence. `before` is the text before it on its line."""
    lines = page.lines
    after = page.text[mention.end : min(lines.line_at(mention.end).end, mention.end + 200)]
    if len(after) > 70 and re.match(r",? [a-zà-ÿ]+ [a-zà-ÿ]", after):
        return True
    if len(lines.text_of(holder)) < mention.end - mention.start + 25 and not holder.emphasis:
        return False  # it has an element to itself
    if len(before) > 90 and not re.search(r"[|·•–—-] ?$", before):
        return True
    is_heading = lines.line_at(mention.start).block.tag in HEADINGS
    if not _SET_OFF.search(before) and (len(before) > 40 or is_heading or len(after) > 60):
        return True
    is_running = len(before) > 25 and sum(word.islower() for word in before.split()[-6:]) >= 3
    return is_running and before.rstrip()[-1:].isalpha() and "." in after


def _is_a_date(page: TextPage, anchor: DateAnchor, alike: int) -> bool:
    """Whether numerals such as 5/6 stand where a date would."""
    line = page.lines.line_at(anchor.start)
    if anchor.is_prose:
        return False
    if page.clocks_in(anchor.end, min(line.end, anchor.end + 6)):
        return True
    if has_class(anchor.holder.with_ancestors(1), _DATE_CLASSES):
        return True
    is_padded = anchor.mention.numerals[:1] == "/" or anchor.end - anchor.start >= 5
    return anchor.start == line.start and alike >= 3 and is_padded


def _join_ends(page: TextPage, anchors: list[DateAnchor]) -> Iterator[DateAnchor]:
    """Join a start to an end that stands in an element or under a label of its own."""
    head: DateAnchor | None = None
    for anchor in anchors:
        mention = anchor.mention
        if head and not (head.mention.last or head.mention.is_end or mention.last):
            between = page.dates.masked.text[head.end : anchor.start]
            is_end = mention.is_end or _is_an_end(anchor.holder)
            if is_end and len(between) < 40 and len(re.findall("[a-z]", between)) < 8:
                head.mention.last, head.mention.end = mention.first, mention.end
                head.is_opening = False
                continue
        head = anchor
        yield anchor


def _is_an_end(element: Element) -> bool:
    near = (e for e in element.with_ancestors(1) if e.length < 60)
    return has_class((e for e in near if not has_class([e], _NOT_AN_END)), _END_CLASSES)
