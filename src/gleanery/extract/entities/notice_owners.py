"""Tells which of a page's events each notice is about.

A notice belongs to the event whose title is nearest in the page's tree, so that one card's badge
never reaches the next card.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from gleanery.core.entities.status import StatusNotice, read_notice
from gleanery.extract.entities.cues import is_stock, name_key
from gleanery.extract.entities.draft import Draft
from gleanery.extract.entities.notices import (
    PlacedNotice,
    Span,
    is_new_date,
    lines_with_status_words,
    marked_notice,
    section_notice,
    written_notices,
)
from gleanery.extract.entities.other_shows import OtherShows
from gleanery.extract.entities.page import Page
from gleanery.extract.entities.when.days import Mention
from gleanery.html.tree import HEADINGS, Element

_ITEMS = frozenset(("li", "tr", "article", "aside", "blockquote"))
_NEAR_TITLE = 600
_BETWEEN = "A notice that it is {} may be meant for the event beside it."


class NoticeOwners:
    """The events of a page, by where their titles stand."""

    def __init__(self, page: Page, events: list[Draft]) -> None:
        self._page, self._others = page, OtherShows(page)
        self._at: defaultdict[Span, list[Draft]] = defaultdict(list)
        subject = next((e for e in events if e.method != "list" and e.span and e.about), None)
        count = len({event.name for event in events})
        for event in events:
            is_of_subject = subject and count == 1 and (event.is_in_series or not event.span)
            span = subject.span if subject and is_of_subject else event.span
            if span := span or self._named_line(event, count):
                self._at[span].append(event)
        self._titles = sorted(self._at)

    def written(self) -> Iterator[tuple[Draft, StatusNotice]]:
        for placed in written_notices(self._page, self._names()):
            yield from ((event, placed.notice) for event in self._owners(placed))

    def marked(self) -> Iterator[tuple[Draft, StatusNotice]]:
        page = self._page
        inner: defaultdict[tuple[str, str], list[tuple[Draft, StatusNotice]]] = defaultdict(list)
        for element in page.tree.elements if self._titles else ():
            if not (notice := marked_notice(element)) or page.is_furniture(element):
                continue
            titles = self._titles_in(page.lines.span(element))
            if len(titles) == 1:
                yield from ((event, notice) for event in self._at[titles[0]])
            elif not titles and self._may_be_a_mark(element):
                at = page.lines.span(
                    element.parent if element.hidden and element.parent else element
                )[0]
                owners = self._owners(PlacedNotice(notice, at, at, element), is_written=False)
                inner[element.get("class"), element.get("alt")] += [(e, notice) for e in owners]
        for (classes, _), found in inner.items():
            # An empty element in every card is the template's, to be filled where it applies.
            everywhere = len({event.span for event, _ in found}) == len(self._titles)
            if not (everywhere and classes and len(self._titles) > 1):
                yield from found

    def in_sections(self) -> Iterator[tuple[Draft, StatusNotice]]:
        page = self._page
        for line in lines_with_status_words(page):
            heading = line.block
            if heading.tag not in HEADINGS or not heading.parent:
                continue
            notice = section_notice(heading.text)
            if not notice or self._titles_in((line.start, line.end)):
                continue
            section = heading.parent
            while section.parent and section.length < heading.length + 5:
                section = section.parent
            later = page.tree.elements[heading.end + 1 : section.end + 1]
            following = next((e for e in later if e.tag in HEADINGS and e.tag <= heading.tag), None)
            end = page.lines.span(following)[0] if following else page.lines.span(section)[1]
            for title in self._titles_in((line.end, end)):
                yield from ((event, notice) for event in self._at[title])

    def _may_be_a_mark(self, element: Element) -> bool:
        """Text that is understood speaks for itself: `<b class=cancelled>Sold out</b>` is live."""
        text = element.text
        if element.hidden:
            return True  # it is there for screen readers
        if not text:
            return element.tag == "img" or len(self._titles) > 1
        start, end = self._page.lines.span(element)
        is_dated = self._page.mentions_in(start, end) or self._page.clocks_in(start, end)
        return bool(is_dated) or ("status" in element.names and not is_stock(text))

    def _named_line(self, event: Draft, count: int) -> Span | None:
        """Where an event that only the markup dates is named in the text."""
        page, key = self._page, name_key(event.name)
        if count == 1 and page.heading and key in name_key(page.heading.text):
            return page.lines.span(page.heading)
        at = page.text.find(event.name) if event.name and count < 200 else -1
        is_once = at >= 0 and page.text.find(event.name, at + 1) < 0
        return (at, at + len(event.name)) if is_once else None

    def _names(self) -> list[Span]:
        """Each event's name wherever it stands in a line with a status word."""
        page, spans = self._page, []
        names = {
            e.text(key) for some in self._at.values() for e in some for key in ("name", "headline")
        }
        for line in lines_with_status_words(page):
            for name in filter(None, names):
                if (at := page.text.find(name, line.start, line.end)) >= 0:
                    spans.append((at, at + len(name)))
        return spans

    def _titles_in(self, span: Span) -> list[Span]:
        first, last = (bisect_left(self._titles, (at, 0)) for at in span)
        return self._titles[first:last]

    def _owners(self, placed: PlacedNotice, *, is_written: bool = True) -> list[Draft]:
        page, notice = self._page, placed.notice
        line = page.lines.line_at(placed.at + 1)
        scopes: list[tuple[Element | None, Span]] = [(None, (line.start, line.end))] * is_written
        elements = (placed.element, *placed.element.ancestors())
        scopes += [
            (e, page.lines.span(e)) for e in elements if not is_written or e.contains(line.block)
        ]
        days = self._days_in((placed.start, placed.at), placed)
        titles: list[Span] = []
        for element, span in scopes:
            if titles := self._titles_in(span):
                break
            days = days or self._days_in(span, placed)
            if element and not days and self._is_about_another(element, placed):
                return []
        named = self._named_in(placed) if is_written else []
        near = named or self._nearest(titles, placed, has_days=bool(days))
        events = [event for title in near for event in self._at[title]]
        if not days:
            is_foreign = not named and self._is_of_another_page(near, placed)
            return [] if is_foreign else events
        on_the_day = [event for event in events if any(is_on(event, day) for day in days)]
        if not on_the_day and notice.is_about_this and len(near) == 1 == len(events):
            return events  # the date is that of the notice
        return self._at_the_hour(on_the_day, placed)

    def _is_of_another_page(self, titles: list[Span], placed: PlacedNotice) -> bool:
        """Whether a notice that would go to the page's subject marks a show that it links to."""
        page = self._page
        if len(titles) != 1 or self._at[titles[0]][0].method == "list":
            return False
        return page.heads(page.lines.holder_at(titles[0][0] + 1)) and self._others.hold(placed)

    def _named_in(self, placed: PlacedNotice) -> list[Span]:
        """The events that a sentence names, as in "Salt Choir has been cancelled"."""
        head = self._page.text[placed.start : placed.at]
        if len(head) < 4 or self._titles_in((placed.start - 1, placed.at)):
            return []
        return [t for t in self._titles if len(n := self._at[t][0].name) > 3 and n in head]

    def _days_in(self, span: Span, placed: PlacedNotice) -> list[Mention]:
        """The days that a notice is about, which are not those that it moves the event to."""
        page = self._page
        line = page.lines.line_at(placed.at + 1)
        quoted = " ".join([placed.notice.former_date, placed.notice.new_date, placed.notice.rest])
        mentions = [
            mention
            for mention in page.mentions_in(*span)
            if not (line.start <= mention.start < line.end and _numerals(page, mention) in quoted)
            if not is_new_date(page, mention.start)
        ]
        before = [mention for mention in mentions if line.start <= mention.start < placed.at]
        return before[-1:] or mentions

    def _is_about_another(self, element: Element, placed: PlacedNotice) -> bool:
        """Whether an element without any event's title has a subject of its own."""
        line = self._page.lines.line_at(placed.at + 1)
        start, end = self._page.lines.span(element)
        if self._page.clocks_in(start, end):
            return False
        for other in self._page.lines.within(start, end)[:20]:
            text = self._page.lines.between(other.start, other.end)
            if other == line or is_stock(text) or read_notice(text) or text.lower() == "status":
                continue
            is_linked = self._page.lines.holder_at(other.start).link is not None
            is_heading = other.block.tag in HEADINGS and other.start < placed.at
            if placed.notice.is_about_this:
                if is_heading and is_linked:
                    return True
            elif is_heading or (element.tag in _ITEMS and other.start < placed.at):
                return True
        return False

    def _nearest(self, titles: list[Span], placed: PlacedNotice, *, has_days: bool) -> list[Span]:
        def holds(title: Span) -> bool:
            start, end = self._at[title][0].about or title
            return start <= placed.at < end

        if len(titles) == 1:
            gap = max(placed.at - titles[0][1], titles[0][0] - placed.at)
            is_near = gap < _NEAR_TITLE or holds(titles[0]) or placed.notice.is_about_this
            return titles if is_near or has_days else []
        if headed := self._title_below(titles, placed):
            return [headed]
        if around := [title for title in titles if holds(title)]:
            subjects = [t for t in around if self._at[t][0].method != "list"]
            before = [title for title in around if title[0] <= placed.at]
            return subjects[:1] if subjects and len(around) > 1 else before[-1:] or around[:1]
        return titles if has_days else self._beside(titles, placed)

    def _title_below(self, titles: list[Span], placed: PlacedNotice) -> Span | None:
        """In a run of lines with no cards, the title that a notice heads and does not follow."""
        lines = self._page.lines
        line = lines.line_at(placed.at + 1)
        title = next((t for t in titles if 0 <= t[0] - line.end <= 1), None)
        holder = lines.line_at(title[0] + 1).block.parent if title else None
        element = next(
            (e for e in (placed.element, *placed.element.ancestors()) if e.parent is holder), None
        )
        if (
            title is None
            or holder is None
            or element is None
            or element.length > line.end - line.start + 1
        ):
            return None
        at = holder.children.index(element)
        if title == titles[0] or (at and holder.children[at - 1].tag == "hr"):
            return title
        for event in self._at[titles[titles.index(title) - 1]]:
            event.flags = [*event.flags, _BETWEEN.format(placed.notice.status)]
        return None

    def _beside(self, titles: list[Span], placed: PlacedNotice) -> list[Span]:
        """A notice outside all cards is the page's subject's, or that of the row above it."""
        page = self._page
        for title in titles:
            if page.heads(page.lines.holder_at(title[0] + 1)):
                return self._nearest([title], placed, has_days=False)
        line = page.lines.line_at(placed.at + 1)
        for title in reversed(titles):
            if 0 <= line.start - (self._at[title][0].about or title)[1] <= 1:
                if line.block.tag not in ("td", "dd"):
                    if title == titles[-1]:
                        return []  # a legend below the list
                    for event in self._at[title]:
                        event.flags = [*event.flags, _BETWEEN.format(placed.notice.status)]
                return [title]
        return []

    def _at_the_hour(self, events: list[Draft], placed: PlacedNotice) -> list[Draft]:
        """Of one day's showings, the one whose time stands before the notice."""
        page = self._page
        clocks = page.clocks_in(page.lines.line_at(placed.at + 1).start - 12, placed.at)
        hour = clocks[-1].at.isoformat()[:5] if clocks else None
        return [event for event in events if event.text("startDate")[11:16] == hour] or events


def is_on(event: Draft, mention: Mention) -> bool:
    moment = event.text("endDate" if mention.is_end else "startDate")
    _, month, day = mention.first
    return moment[5:10] == f"{month or 0:02}-{day or 0:02}"


def _numerals(page: Page, mention: Mention) -> str:
    """The date as it is written, without any "until" that was read as part of it."""
    text = page.text[mention.start : mention.end]
    return text.partition(" ")[2] if mention.is_end else text
