"""Finds the events in a page's text, telling them from other dated lists: news, posts and jobs."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise
from statistics import mean

from gleanery.core.entities.found import MAX_SOURCE_TEXT
from gleanery.core.entities.status import SCHEDULED, read_notice
from gleanery.core.text import truncate
from gleanery.core.values.dates.calendars import Day
from gleanery.extract.entities.artists import find_performers
from gleanery.extract.entities.drafts import NO_DATE, Draft
from gleanery.extract.entities.events.dates import DateAnchor, assign_years, find_anchors
from gleanery.extract.entities.events.records import (
    EventRecord,
    find_records,
    find_showings,
    has_subject,
)
from gleanery.extract.entities.events.titles import Title, find_titles
from gleanery.extract.entities.page import TextPage
from gleanery.extract.entities.venues import find_event_venue
from gleanery.extract.entities.vocabulary import (
    EVENTS,
    EXHIBITIONS,
    NEWS,
    TICKETS,
    class_words,
    is_generic,
    is_person_name,
    is_section_heading,
    name_key,
    normalize,
)
from gleanery.html.tree import HEADINGS

_MAX_DESCRIPTION = 2_000
_NOTHING_ON = re.compile(
    r"(?:(?:we are |museum |gallery |library )?closed|geschlossen|ferme|cerrado|chiuso|gesloten"
    r"|fermeture|relache|sommerpause|private (?:event|party|hire)|no events?|sin eventos"
    r"|keine (?:termine|veranstaltung\w*))(?:$| (?:for|por|pour|per|wegen|gesellschaft|found)\b)"
)
_MORE = re.compile(r"more|mehr|info|detail|plus|más|mais|meer|weiter", re.I)
_MIN_EVIDENCE = 2.0
_POST_WORDS = re.compile(
    r"\b(?:comments?|kommentare?|repl(?:y|ies)|min read|posted|views|likes|points|salary"
    r"|full time|apply|in stock|add to (?:cart|basket)|warenkorb|panier|shipping|delivery|ago)\b"
)
_SAMPLE_SIZE = 25
_MAX_EXHIBITION_TEXT = 600


def find_text_events(page: TextPage, marked: list[Draft]) -> list[Draft]:
    """`marked` are the events of the structured data, whose names help to find the titles."""
    anchors = find_anchors(page)
    may_be_undated = not marked and _lists_exhibitions(page)
    if not anchors and not may_be_undated:
        return []
    assign_years(page, anchors)
    names = {name_key(event.name) for event in marked if event.name}
    outside_prose = [anchor for anchor in anchors if not anchor.is_prose]
    titles = find_titles(page, outside_prose, names)
    groups = find_records(page, outside_prose, titles)
    groups += _find_subject_in_prose(page, anchors, titles, groups)
    events: list[Draft] = []
    accepted: list[EventRecord] = []
    for records, evidence in _accept_groups(page, groups, marked, names):
        events += [e for record in records for e in _make_events(page, record, records, evidence)]
        accepted += records
    events += _find_cancelled_undated(page, accepted, titles)
    if not events and may_be_undated:
        return _find_undated_exhibitions(page, titles)
    for event in events:
        _add_exhibition_title(page, event, titles)
    return sorted(events, key=lambda event: event.span or (0, 0))


def _accept_groups(
    page: TextPage, groups: list[list[EventRecord]], marked: list[Draft], names: set[str]
) -> Iterator[tuple[list[EventRecord], float]]:
    """The groups whose records are events, each with the evidence for that."""
    subjects = [r for records in groups for r in records if r.title.is_heading]
    is_about_one = len(subjects) == 1 or 0 < len(marked) <= 2
    own_days = {anchor.mention.first for record in subjects for anchor in record.anchors}
    stated = (re.findall(r"\d+", page.parse_moment(e.start)) for e in marked[:2])
    own_days |= {Day(*map(int, parts[:3])) for parts in stated if len(parts) > 2}
    for records in groups:
        is_marked = any(name_key(record.title.text) in names for record in records)
        if not is_marked and is_about_one and _is_accessory(page, records, own_days):
            continue
        evidence = _event_evidence(page, records) + (2 if is_marked else 0)
        if evidence >= _MIN_EVIDENCE + _extra_evidence_needed(page, records):
            yield records, evidence


def _find_cancelled_undated(
    page: TextPage, records: list[EventRecord], titles: list[Title]
) -> Iterator[Draft]:
    """Cards of an accepted style that have a status notice in place of their date."""
    styles = {record.title.style for record in records if not record.title.is_heading}
    alike = [title for title in titles if title.style in styles]
    taken = {record.title.element for record in records}
    for before, title, after in zip([None, *alike], alike, [*alike[1:], None], strict=False):
        if title.element in taken:
            continue
        others = [one.element for one in (before, after) if one]
        span = page.lines.span(title.element.widest_without(others) if others else title.element)
        lines = [one.text for one in page.lines.within(*span)[:20]]
        notice = title.notice or next(filter(None, map(read_notice, lines)), None)
        if notice and notice.status != SCHEDULED and not page.mentions_in(*span):
            props = {"name": title.text, "url": page.link_of(title.element)}
            event = Draft(("Event",), props, "list", 0.5, page.lines.between(*span), [NO_DATE])
            yield replace(event, span=(title.start, title.end), about=span, notices=[notice])


def _is_accessory(page: TextPage, records: list[EventRecord], own_days: set[Day]) -> bool:
    """On one event's page: a section that repeats its date, or a menu of links to others."""
    first = records[0]
    if first.title.is_heading:
        return False
    link = first.title.element.link
    if link and len(records) > 2:
        return link.contains(first.holder) and len(page.lines.within(*first.span)) == 1
    return not link and all(a.mention.first in own_days for r in records for a in r.anchors)


def _extra_evidence_needed(page: TextPage, records: list[EventRecord]) -> float:
    """One or two records need more evidence, since no repeated style confirms their titles."""
    if len(records) > 2:
        return 0
    first = records[0]
    mention = first.anchors[0].mention
    is_today = mention.first == page.today.timetuple()[:3] and not mention.last
    if is_today and not page.clocks_in(mention.start, mention.end + 30):
        return 4  # sites print the day of the visit
    if first.title.is_heading:
        return 3 if is_section_heading(first.title.text) else 0
    return 0.7 + max(0, 1.5 - max(record.score for record in records))


def _find_subject_in_prose(
    page: TextPage, anchors: list[DateAnchor], titles: list[Title], groups: list[list[EventRecord]]
) -> list[list[EventRecord]]:
    """The page's own subject, if only a sentence says when it is."""
    subject = max((t for t in titles if t.is_heading), key=lambda t: t.score, default=None)
    if subject is None or any(has_subject(group) for group in groups):
        return []
    others = [record.title.start for group in groups for record in group]
    end = min([subject.end + 1_500, *(start for start in others if start > subject.end)])
    for anchor in anchors:
        is_timed = anchor.mention.last or page.clocks_in(anchor.start - 20, anchor.end + 25)
        if subject.start <= anchor.start < end and anchor.is_prose and is_timed:
            holder = page.lines.around(subject.start, anchor.end)
            return [[EventRecord(subject, [anchor], (subject.start, end), holder)]]
    return []


def _make_events(
    page: TextPage, record: EventRecord, group: list[EventRecord], evidence: float
) -> Iterator[Draft]:
    if _NOTHING_ON.match(normalize(record.title.text)):
        return
    is_subject = record.title.is_heading
    shared = {
        "name": record.title.text,
        "url": page.document.url if is_subject else _find_link(page, record),
        "description": _find_description(page, record, is_subject),
    }
    venue = find_event_venue(page, record.span, record.title)
    support = 0.4 + 0.05 * evidence + 0.04 * max(record.score, 0) + 0.01 * len(group[:5])
    confidence = min(0.85, support)
    first = record.anchors[0]
    day_heading = page.lines.between(first.start, first.end) if record.is_under_day else ""
    for showing in find_showings(page, record):
        is_whole = showing.span == record.span
        own = None if is_whole else find_event_venue(page, showing.span, record.title)
        start, end = showing.span
        source = page.lines.between(max(start, record.title.start - 300), end)[:MAX_SOURCE_TEXT]
        missing = [text for text in (record.title.text, day_heading) if text not in source]
        yield Draft(
            ("Event",),
            shared | showing.props | {"location": own or venue},
            "page" if is_subject else "list",
            confidence - 0.1 if showing.flags else confidence,
            "\n".join([*missing, source]),
            showing.flags,
            (record.title.start, record.title.end),
            about=record.span,
            notices=[record.title.notice] if record.title.notice else [],
        )


def _find_link(page: TextPage, record: EventRecord) -> str | None:
    """The title's link, or else the record's first that is not to a ticket shop."""
    runs = page.lines.runs_in(*record.span)[:60]
    links = [record.title.element.link, record.holder.link, *(run.holder.link for run in runs)]
    for number, link in enumerate(links):
        if link and (url := page.link_of(link)) and url.startswith("http"):
            is_own = name_key(record.title.text)[:12] in name_key(url) or _MORE.search(link.text)
            if number < 2 or (is_own and not TICKETS.search(normalize(link.text[:40]))):
                return url
    return None


def _find_description(page: TextPage, record: EventRecord, is_subject: bool) -> str:
    start, end = record.span
    end = max(end, record.title.end + 3_000) if is_subject else end
    lines = page.lines.within(max(start, record.title.end + 1), end)[:80]
    texts = [line.text for line in page.without_boilerplate(lines)]
    prose = [text for text in texts if len(text) > 80 and text.count(" ") > 10]
    return truncate("\n\n".join(prose[: 4 if is_subject else 2]), _MAX_DESCRIPTION)


def _event_evidence(page: TextPage, records: list[EventRecord]) -> float:
    """How strongly a group of records looks like events, to be compared with `_MIN_EVIDENCE`."""
    sample = records[:: max(1, len(records) // _SAMPLE_SIZE)]
    days = [tuple(part or 1 for part in r.anchors[0].mention.first) for r in records]
    today = page.today.timetuple()[:3]
    texts = [normalize(page.text[r.span[0] : min(r.span[1], r.span[0] + 1500)]) for r in sample]
    mentions = [record.anchors[0].mention for record in sample]
    # An assumed year is chosen to be near, so it says little about the future.
    ahead = mean(
        (m.first > today if m.first.day else 0) * (0.5 if r.anchors[0].is_year_assumed else 1)
        for m, r in zip(mentions, sample, strict=True)
    )
    steps = [(a < b) - (a > b) for a, b in pairwise(days) if a != b]
    runs = mean(bool(m.last or m.is_end) for m in mentions)
    order = mean(steps) if len(steps) > 1 else 0
    return (
        _score_context(page, records[0])
        + 2.0 * ahead
        + 1.5 * runs
        + 1.5 * mean(_score_time(page, record) for record in sample)
        + 1.2 * mean(bool(TICKETS.search(text)) for text in texts)
        + 0.5 * mean(m.weekday is not None for m in mentions)
        + (0.7 * order if order > 0 else 1.2 * order * (1 - runs))
        - 1.5 * mean(bool(_POST_WORDS.search(text)) for text in texts)
    )


def _score_time(page: TextPage, record: EventRecord) -> float:
    """Events start at round minutes, and posts appear at any minute."""
    clocks = [clock for clock in page.clocks_in(*record.span) if clock.role != "other"]
    if not clocks:
        return 0
    return 1 if clocks[0].at.minute % 5 == 0 else -1.5


def _score_context(page: TextPage, record: EventRecord) -> float:
    """What the page, the section and the record's own markup say they are about."""
    element = record.title.element
    near = [record.anchors[0].holder, element, *islice(element.ancestors(), 8)]
    classes = [" ".join(class_words(e)) for e in near if e.tag not in ("body", "html")]
    href = element.link.get("href") if element.link else ""
    link = normalize(href.split("//")[-1].partition("/")[2])
    heading = _section_heading(page, record)
    return (
        1.2 * _score_words(page.topic)
        + 1.3 * next(filter(None, map(_score_words, classes)), 0)
        + 0.8 * _score_words(link[:40])
        + 1.2 * _score_words(heading)
    )


def _score_words(text: str) -> int:
    """1 if the text speaks of events, -1 if of news, and 0 if of both or neither."""
    return bool(EVENTS.search(text)) - bool(NEWS.search(text))


def _section_heading(page: TextPage, record: EventRecord) -> str:
    at = page.lines.number_at(min(record.title.start, record.anchors[0].start))
    for line in reversed(page.lines.all[max(0, at - 6) : at]):
        if line.block.tag in HEADINGS and len(line.text) < 50:
            return normalize(line.text)
    return ""


def _add_exhibition_title(page: TextPage, event: Draft, titles: list[Title]) -> None:
    """Complete "Artist" to "Artist: Title", where the title stands before the dates."""
    if not (event.is_run and event.span and is_person_name(event.name, page.common_words)):
        return
    end = event.span[1]
    for title in titles[bisect_left(titles, end, key=lambda title: title.start) :][:1]:
        is_next = title.start - end < 4 and page.mentions_in(title.end, title.end + 60)
        is_place = page.has_class_word(title.start, "location", "venue")
        if is_next and not is_place and len(title.text) < 90:
            event.props["name"] = f"{event.name}: {title.text}"


def _lists_exhibitions(page: TextPage) -> bool:
    """Whether the page's heading is only something like "Current exhibitions"."""
    heading = page.heading.text if page.heading else ""
    return is_generic(heading) and bool(EXHIBITIONS.search(normalize(heading)))


def _find_undated_exhibitions(page: TextPage, titles: list[Title]) -> list[Draft]:
    assert page.heading is not None
    alike: defaultdict[object, list[Title]] = defaultdict(list)
    for title in titles:
        if title.score >= 2 and title.element.index > page.heading.end:
            alike[page.lines.line_at(title.start + 1).block.tag].append(title)
    best = max(alike.values(), key=len, default=[])
    shows = []
    for title, end in zip(best, [*(t.start for t in best[1:]), len(page.text)], strict=False):
        span, link = (title.start, min(end, title.end + _MAX_EXHIBITION_TEXT)), title.element.link
        billed = find_performers(page, title.text, span, title.start, is_run=True)
        if link or any(map(is_person_name, billed)):
            props = {"name": title.text, "url": page.link_of(title.element), "performer": billed}
            source = page.lines.between(*span)
            shows.append(Draft(("Event",), props, "list", 0.4, source, [NO_DATE]))
    return shows if len(shows) > 1 else []
