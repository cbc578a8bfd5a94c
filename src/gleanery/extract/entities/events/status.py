"""Gives each event the status that its markup, its title or a notice beside it states.

A notice belongs to the event whose title is nearest in the page's tree, so that one card's badge
never reaches the next.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from gleanery.core.entities.status import (
    POSTPONED,
    SCHEDULED,
    StatusNotice,
    read_notice,
    read_status,
    worst_status,
)
from gleanery.core.values.dates.text import Mention
from gleanery.extract.entities.drafts import NO_DATE, STATUS, Draft, Props, as_text, values_at
from gleanery.extract.entities.events.notices import (
    PlacedNotice,
    elements_that_may_state,
    find_text_notices,
    is_new_date,
    read_attribute_notice,
    read_section_notice,
)
from gleanery.extract.entities.events.titles import clean_title
from gleanery.extract.entities.page import Span, TextPage
from gleanery.extract.entities.vocabulary import (
    EVENTS,
    ROOMS,
    TICKETS,
    VENUES,
    is_generic,
    is_genre,
    is_section_heading,
    name_key,
    normalize,
)
from gleanery.html.sections import is_sibling_url
from gleanery.html.text import STRUCK_TAGS
from gleanery.html.tree import HEADINGS, Element

_SOURCE_LENGTH = 600
_VAGUE = "The page calls it rescheduled, and does not say whether this is the old date or the new."
_IN_CAPITALS = "The word that makes it {} may be a part of its title."
_ITEMS = frozenset(("li", "tr", "article", "aside", "blockquote"))
_NEAR_TITLE = 600
_MAY_BE_NEIGHBOURS = "A notice that it is {} may be meant for the event beside it."
_LONGEST_TEASER = 200


def add_statuses(page: TextPage, events: list[Draft]) -> None:
    if not events:
        return
    assigner = _NoticeAssigner(page, events)
    found = chain(assigner.from_text(), assigner.from_attributes(), assigner.from_sections())
    for event, notice in found:
        event.notices.append(notice)
    for event in events:
        is_marked = event.method not in ("list", "page")  # its description may open with a notice
        if is_marked and (opening := read_notice(event.text("description")[:200])):
            event.notices.append(opening)
        statuses = [notice.status_on(event.start) for notice in event.notices]
        if POSTPONED in statuses and _is_on_its_new_date(page, event):
            statuses = [status for status in statuses if status != POSTPONED]
        event.props[STATUS] = status = worst_status([*statuses, *_markup_statuses(event)])
        if any(notice.is_vague for notice in event.notices):
            is_moved = event.text("previousStartDate") or _is_on_its_new_date(page, event)
            if status == SCHEDULED and not is_moved:
                event.flags = [*event.flags, _VAGUE]
            elif status not in (SCHEDULED, *_markup_statuses(event)):
                event.flags = [*event.flags, _IN_CAPITALS.format(status)]


def find_undated_subject(page: TextPage, events: list[Draft]) -> list[Draft]:
    """The event of a page that keeps its title, and has a notice in place of its date."""
    heading = page.heading
    if heading is None or not page.status_lines or any(e.method != "list" for e in events):
        return []
    span = page.lines.span(heading)
    name, in_title = clean_title(heading.text)
    if is_generic(name) or is_section_heading(name) or read_notice(name):
        return []
    if any(name_key(event.name) == name_key(name) for event in events):
        return []
    source = page.lines.between(span[0], span[1] + _SOURCE_LENGTH)
    props: Props = {"name": name, "url": page.document.url}
    subject = Draft(("Event",), props, "page", 0.5, source, [NO_DATE], span, about=span)
    assigner = _NoticeAssigner(page, [subject, *events])
    notices = [notice for event, notice in assigner.from_text() if event is subject]
    # An order or a train can be "Cancelled" too, so a bare word needs a page about events.
    is_event = not events and bool(EVENTS.search(page.topic))
    notices = [n for n in (*notices, in_title) if n and (n.is_about_this or is_event)]
    props[STATUS] = worst_status(notice.status for notice in notices if not notice.is_vague)
    return [] if props[STATUS] == SCHEDULED else [subject]


def _markup_statuses(event: Draft) -> Iterator[str | None]:
    for value in values_at(event.props, "eventStatus"):
        names = values_at(value, "@id") + values_at(value, "@type")
        yield from map(read_status, [as_text(value), *names])


def _is_on_its_new_date(page: TextPage, event: Draft) -> bool:
    """Whether its date is labelled as the new one, or stands beside one that is struck out."""
    mentions = page.mentions_in(*event.about) if event.about else []
    own = [mention for mention in mentions if _is_on(event, mention)]
    struck = [mention for mention in mentions if _is_struck(page, mention)]
    if own and struck and not any(_is_on(event, mention) for mention in struck):
        return True
    return any(is_new_date(page, mention.start) for mention in own)


def _is_struck(page: TextPage, mention: Mention) -> bool:
    holder = page.lines.holder_at(mention.end - 1)
    return any(
        one.tag in STRUCK_TAGS or "line-through" in one.get("style") + one.get("class")
        for one in holder.with_ancestors(1)
    )


class _NoticeAssigner:
    """Tells which of a page's events each notice is about."""

    def __init__(self, page: TextPage, events: list[Draft]) -> None:
        self._page = page
        self._at: defaultdict[Span, list[Draft]] = defaultdict(list)
        """The events, by the span of their title."""
        subject = next((e for e in events if e.method != "list" and e.span and e.about), None)
        count = len({event.name for event in events})
        for event in events:
            is_of_subject = subject and count == 1 and (event.is_in_series or not event.span)
            span = subject.span if subject and is_of_subject else event.span
            if span := span or self._find_name(event, count):
                self._at[span].append(event)
        self._titles = sorted(self._at)

    def from_text(self) -> Iterator[tuple[Draft, StatusNotice]]:
        for placed in find_text_notices(self._page, self._name_spans()):
            yield from ((event, placed.notice) for event in self._find_events(placed))

    def from_attributes(self) -> Iterator[tuple[Draft, StatusNotice]]:
        page = self._page
        inner: defaultdict[tuple[str, str], list[tuple[Draft, StatusNotice]]] = defaultdict(list)
        for element in elements_that_may_state(page) if self._titles else ():
            if not (notice := read_attribute_notice(element)) or page.is_boilerplate(element):
                continue
            titles = self._titles_in(page.lines.span(element))
            if len(titles) == 1:
                yield from ((event, notice) for event in self._at[titles[0]])
            elif not titles and self._may_be_a_mark(element):
                shown = element.parent if element.hidden and element.parent else element
                at = page.lines.span(shown)[0]
                placed = PlacedNotice(notice, at, at, element, page.lines.line_at(at + 1))
                owners = self._find_events(placed, is_written=False)
                inner[element.get("class"), element.get("alt")] += [(e, notice) for e in owners]
        for (classes, _), found in inner.items():
            # An empty element in every card is the template's, to be filled where it applies.
            everywhere = len({event.span for event, _ in found}) == len(self._titles)
            if not (everywhere and classes and len(self._titles) > 1):
                yield from found

    def from_sections(self) -> Iterator[tuple[Draft, StatusNotice]]:
        page = self._page
        for line in page.status_lines:
            heading = line.block
            if heading.tag not in HEADINGS or not heading.parent:
                continue
            notice = read_section_notice(heading.text)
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
        """Whether its class may count. Text overrules it: `<b class=cancelled>Sold out</b>`."""
        text = element.text
        if element.hidden:
            return True  # it is there for screen readers
        if not text:
            return element.tag == "img" or len(self._titles) > 1
        start, end = self._page.lines.span(element)
        is_dated = self._page.mentions_in(start, end) or self._page.clocks_in(start, end)
        return bool(is_dated) or ("status" in element.names and not is_generic(text))

    def _find_name(self, event: Draft, count: int) -> Span | None:
        """Where an event that only the markup dates is named in the text."""
        page, key = self._page, name_key(event.name)
        if count == 1 and page.heading and key in name_key(page.heading.text):
            return page.lines.span(page.heading)
        at = page.text.find(event.name) if event.name and count < 200 else -1
        is_once = at >= 0 and page.text.find(event.name, at + 1) < 0
        return (at, at + len(event.name)) if is_once else None

    def _name_spans(self) -> list[Span]:
        """Each event's name wherever it stands in a line with a status word."""
        page, spans = self._page, []
        events = chain.from_iterable(self._at.values())
        names = {event.text(key) for event in events for key in ("name", "headline")}
        for line in page.status_lines:
            for name in filter(None, names):
                if (at := page.text.find(name, line.start, line.end)) >= 0:
                    spans.append((at, at + len(name)))
        return spans

    def _titles_in(self, span: Span) -> list[Span]:
        first, last = (bisect_left(self._titles, (at, 0)) for at in span)
        return self._titles[first:last]

    def _find_events(self, placed: PlacedNotice, *, is_written: bool = True) -> list[Draft]:
        """The events that a notice is about. `is_written` is false for one in an attribute."""
        days = self._days_in((placed.start, placed.at), placed)
        titles: list[Span] = []
        for element, span in self._scopes(placed, is_written):
            if titles := self._titles_in(span):
                break
            days = days or self._days_in(span, placed)
            if element and not days and self._is_about_another(element, placed):
                return []
        named = self._named_in(placed) if is_written else []
        near = named or self._nearest_titles(titles, placed, has_days=bool(days))
        events = [event for title in near for event in self._at[title]]
        if not days:
            return [] if not named and self._is_of_another_page(near, placed) else events
        on_the_day = [event for event in events if any(_is_on(event, day) for day in days)]
        if not on_the_day and placed.notice.is_about_this and len(near) == 1 == len(events):
            return events  # the date is that of the notice
        return self._at_the_hour(on_the_day, placed)

    def _scopes(
        self, placed: PlacedNotice, is_written: bool
    ) -> Iterator[tuple[Element | None, Span]]:
        """Ever wider parts of the page round a notice: its line, then the elements above it."""
        if is_written:
            yield None, (placed.line.start, placed.line.end)
        for element in placed.element.with_ancestors():
            if not is_written or element.contains(placed.line.block):
                yield element, self._page.lines.span(element)

    def _is_of_another_page(self, titles: list[Span], placed: PlacedNotice) -> bool:
        """Whether a notice that would go to the page's subject marks a show that it links to."""
        if len(titles) != 1 or self._at[titles[0]][0].method == "list":
            return False
        return self._page.is_in_heading(titles[0][0] + 1) and _is_on_a_teaser(self._page, placed)

    def _named_in(self, placed: PlacedNotice) -> list[Span]:
        """The events that a sentence names, as in "Salt Choir has been cancelled"."""
        head = self._page.text[placed.start : placed.at]
        if len(head) < 4 or self._titles_in((placed.start - 1, placed.at)):
            return []
        return [t for t in self._titles if len(n := self._at[t][0].name) > 3 and n in head]

    def _days_in(self, span: Span, placed: PlacedNotice) -> list[Mention]:
        """The days that a notice is about, which are not those that it moves the event to."""
        page, line = self._page, placed.line
        quoted = " ".join([placed.notice.former_date, placed.notice.new_date, placed.notice.rest])
        in_line = page.mentions_in(line.start, line.end)
        moved = [m for m in in_line if _date_as_written(page, m) in quoted]
        mentions = [m for m in page.mentions_in(*span) if m not in moved]
        mentions = [m for m in mentions if not is_new_date(page, m.start)]
        before = [mention for mention in mentions if line.start <= mention.start < placed.at]
        return before[-1:] or mentions

    def _is_about_another(self, element: Element, placed: PlacedNotice) -> bool:
        """Whether an element without any event's title has a subject of its own."""
        line, (start, end) = placed.line, self._page.lines.span(element)
        if self._page.clocks_in(start, end):
            return False
        for other in self._page.lines.within(start, end)[:20]:
            text = other.text
            if other == line or is_generic(text) or read_notice(text) or text.lower() == "status":
                continue
            is_linked = self._page.lines.holder_at(other.start).link is not None
            is_heading = other.block.tag in HEADINGS and other.start < placed.at
            if placed.notice.is_about_this:
                if is_heading and is_linked:
                    return True
            elif is_heading or (element.tag in _ITEMS and other.start < placed.at):
                return True
        return False

    def _nearest_titles(
        self, titles: list[Span], placed: PlacedNotice, *, has_days: bool
    ) -> list[Span]:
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
        return titles if has_days else self._title_beside(titles, placed)

    def _title_below(self, titles: list[Span], placed: PlacedNotice) -> Span | None:
        """In a run of lines with no cards, the title that a notice heads and does not follow."""
        lines, line = self._page.lines, placed.line
        title = next((t for t in titles if 0 <= t[0] - line.end <= 1), None)
        if title is None:
            return None
        holder = lines.line_at(title[0] + 1).block.parent
        element = next((e for e in placed.element.with_ancestors() if e.parent is holder), None)
        if holder is None or element is None or element.length > len(line.text) + 1:
            return None
        at = holder.children.index(element)
        if title == titles[0] or (at and holder.children[at - 1].tag == "hr"):
            return title
        self._flag_neighbour(titles[titles.index(title) - 1], placed)
        return None

    def _title_beside(self, titles: list[Span], placed: PlacedNotice) -> list[Span]:
        """A notice outside all cards is about the page's subject, or about the row above it."""
        for title in titles:
            if self._page.is_in_heading(title[0] + 1):
                return self._nearest_titles([title], placed, has_days=False)
        for title in reversed(titles):
            if 0 <= placed.line.start - (self._at[title][0].about or title)[1] <= 1:
                if placed.line.block.tag not in ("td", "dd"):
                    if title == titles[-1]:
                        return []  # a legend below the list
                    self._flag_neighbour(title, placed)
                return [title]
        return []

    def _flag_neighbour(self, title: Span, placed: PlacedNotice) -> None:
        for event in self._at[title]:
            event.flags = [*event.flags, _MAY_BE_NEIGHBOURS.format(placed.notice.status)]

    def _at_the_hour(self, events: list[Draft], placed: PlacedNotice) -> list[Draft]:
        """Of one day's showings, the one whose time stands before the notice."""
        clocks = self._page.clocks_in(placed.line.start - 12, placed.at)
        hour = clocks[-1].at.isoformat()[:5] if clocks else None
        return [event for event in events if event.start[11:16] == hour] or events


def _is_on(event: Draft, mention: Mention) -> bool:
    moment = event.text("endDate" if mention.is_end else "startDate")
    month, day = mention.first.month_and_day
    return moment[5:10] == f"{month:02}-{day:02}"


def _date_as_written(page: TextPage, mention: Mention) -> str:
    """The date as it is written, without any "until" that was read as part of it."""
    text = page.text[mention.start : mention.end]
    return text.partition(" ")[2] if mention.is_end else text


def _is_on_a_teaser(page: TextPage, placed: PlacedNotice) -> bool:
    """Whether the notice is under a heading like "You may also like", or by another show's link."""
    holders = placed.element.with_ancestors()
    around = [e for e in holders if not (page.heading and e.contains(page.heading))]
    if section := next((e for e in around if e in page.related_sections), None):
        # A lone notice may merely come after the other shows.
        is_inside = len(around) > 1 and section.length > placed.element.length
        return bool(_links_in(page, section)) or (is_inside and not placed.notice.is_about_this)
    teasers = [element for element in around if element.length <= _LONGEST_TEASER]
    if placed.notice.is_about_this or not teasers:
        return False
    is_aside = any(element.tag == "aside" for element in around)
    return any(_names_a_show(page, link, placed, is_aside) for link in _links_in(page, teasers[-1]))


def _links_in(page: TextPage, element: Element) -> list[Element]:
    return [one for one in page.tree.within(element) if one.link is one and one.length]


def _names_a_show(page: TextPage, link: Element, placed: PlacedNotice, is_aside: bool) -> bool:
    url, words = page.link_of(link), normalize(link.text)
    if not url or not url.startswith("http") or read_notice(link.text) or is_genre(link.text):
        return False
    if ROOMS.fullmatch(words) or VENUES.search(words) or TICKETS.search(words):
        return False
    start = page.lines.span(link)[0] + 1
    lines_before = page.lines.number_at(placed.at + 1) - page.lines.number_at(start)
    if start > placed.at or lines_before > 1:
        return False
    return is_sibling_url(page.document, url) or (is_aside and not lines_before)
