"""Finds the events in a page's text, telling them from other dated lists: news, posts and jobs."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

from gleanery.core.entities.found import MAX_SOURCE_TEXT
from gleanery.core.entities.status import SCHEDULED, read_notice
from gleanery.core.text import truncate
from gleanery.extract.entities.artists import find_performers
from gleanery.extract.entities.artists.names import name_features
from gleanery.extract.entities.drafts import NO_DATE, Draft
from gleanery.extract.entities.events.dates import DateAnchor, find_anchors
from gleanery.extract.entities.events.ends import join_ends
from gleanery.extract.entities.events.evidence import EVENT_MODEL, group_features, record_features
from gleanery.extract.entities.events.records import (
    EventRecord,
    find_records,
)
from gleanery.extract.entities.events.repeats import drop_repeats
from gleanery.extract.entities.events.showings import find_showings
from gleanery.extract.entities.events.styles import BlockStyles
from gleanery.extract.entities.events.subjects import (
    drop_site_run,
    find_festival_in_menu,
    settle_subject,
)
from gleanery.extract.entities.events.title_features import PageNames
from gleanery.extract.entities.events.titles import Title, find_titles
from gleanery.extract.entities.events.wording import GROUP_SHOW, NOTHING_ON, TOUR
from gleanery.extract.entities.events.years import assign_years
from gleanery.extract.entities.page import TextPage
from gleanery.extract.entities.venues import find_event_venue
from gleanery.extract.entities.venues.places import names_a_town
from gleanery.extract.entities.vocabulary import (
    EXHIBITIONS,
    TICKETS,
    VENUES,
    is_generic,
    is_person_name,
    name_key,
    normalize,
)

_MAX_DESCRIPTION = 2_000
_MORE = re.compile(r"more|mehr|info|detail|plus|más|mais|meer|weiter", re.I)
_MIN_PROBABILITY = 0.45
_MAX_CONFIDENCE = 0.95  # the features cannot see that a layout is an unfamiliar one
_IN_MENU_CONFIDENCE = 0.6  # set by judgement
_MAX_EXHIBITION_TEXT = 600


def find_text_events(page: TextPage, marked: list[Draft]) -> list[Draft]:
    """`marked` are the events of the structured data, whose names help to find the titles."""
    may_be_undated = not marked and _lists_exhibitions(page)
    styles = BlockStyles(page)
    anchors = find_anchors(page, styles)
    titles, groups = (
        find_candidates(page, styles, anchors, marked) if anchors or may_be_undated else ([], [])
    )
    events: list[Draft] = []
    accepted: list[EventRecord] = []
    for records in groups:
        shared = group_features(page, records, groups)
        chances = [EVENT_MODEL.probability({**shared, **record_features(r)}) for r in records]
        if fmean(chances) >= _MIN_PROBABILITY:
            events += make_events(page, records, chances, titles)
            accepted += records
    events += _find_cancelled_undated(page, accepted, titles)
    if not events and may_be_undated:
        return _find_undated_exhibitions(page, titles)
    if not (events or marked) and (festival := find_festival_in_menu(page)):
        return list(make_events(page, [festival], [_IN_MENU_CONFIDENCE], []))
    return sorted(drop_repeats(events), key=lambda event: event.span or (0, 0))


def find_candidates(
    page: TextPage, styles: BlockStyles, anchors: list[DateAnchor], marked: list[Draft]
) -> tuple[list[Title], list[list[EventRecord]]]:
    """The page's possible titles, and the groups of records that may be events."""
    assign_years(page, anchors)
    anchors = drop_site_run(page, anchors)
    names = {name_key(event.name) for event in marked if event.name}
    outside_prose = [anchor for anchor in anchors if not anchor.is_prose]
    titles = find_titles(page, styles, outside_prose, names)
    groups = find_records(page, outside_prose, titles)
    groups = settle_subject(page, anchors, titles, groups, marked)
    for group in groups:
        join_ends(page, group, anchors)
    return titles, groups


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


def make_events(
    page: TextPage, records: list[EventRecord], chances: list[float], titles: list[Title]
) -> Iterator[Draft]:
    """An event for each showing. `chances` are the probabilities that the records are events."""
    is_tour = _is_tour(page, records)
    for record, chance in zip(records, chances, strict=True):
        if not NOTHING_ON.match(normalize(record.title.text)):
            for event in _make_showings(page, record, min(chance, _MAX_CONFIDENCE)):
                if is_tour:
                    event.props["name"] = _site_name(page) or event.name
                _add_exhibition_title(page, event, titles)
                yield event


def _make_showings(page: TextPage, record: EventRecord, confidence: float) -> Iterator[Draft]:
    is_subject = record.title.is_heading
    shared = {
        "name": record.title.text,
        "url": page.document.url if is_subject else _find_link(page, record),
        "description": _find_description(page, record, is_subject),
    }
    venue = find_event_venue(page, record.span, record.title)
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
            confidence,
            "\n".join([*missing, source]),
            showing.flags,
            (record.title.start, record.title.end),
            about=record.span,
            notices=[record.title.notice] if record.title.notice else [],
        )


def _is_tour(page: TextPage, records: list[EventRecord]) -> bool:
    """Whether they are the dates of the performer whose site it is, under a heading like "Tour"."""
    first = records[0]
    if first.title.is_heading:
        return bool(TOUR.fullmatch(normalize(first.title.text)))
    section = page.section_heading(min(first.title.start, first.anchors[0].start))
    if not (page.is_home and "tour" in section and TOUR.fullmatch(section)):
        return False
    return all(
        not record.title.features.get("heading")
        and any(names_a_town(line.text) for line in page.lines.within(*record.span)[:8])
        for record in records
    )


def _site_name(page: TextPage) -> str | None:
    names, parts = PageNames(page), [*page.title_parts, page.document.meta("og:site_name")]
    return next((part for part in parts if part and names.is_site(name_key(part))), None)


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


def _add_exhibition_title(page: TextPage, event: Draft, titles: list[Title]) -> None:
    """Complete "Artist" to "Artist: Title", where the title stands before the dates."""
    if not (event.is_run and event.span):
        return
    end = event.span[1]
    at = bisect_left(titles, end, key=lambda title: title.start)
    if at == len(titles) or not _is_subtitle(page, titles[at], end):
        return
    subtitle = titles[at].text
    if GROUP_SHOW.fullmatch(normalize(event.name)):
        event.props["name"] = subtitle
    elif is_person_name(event.name, page.common_words):
        first, second = (name_features(one, page.language) for one in (event.name, subtitle))
        if first["given_name"] or not second["given_name"]:  # or the title comes first
            event.props["name"] = f"{event.name}: {subtitle}"


def _is_subtitle(page: TextPage, title: Title, above: int) -> bool:
    """Whether it stands between that offset and a date, and is no place, label or credit."""
    if title.start - above >= 4 or not page.mentions_in(title.end, title.end + 60):
        return False
    key = normalize(title.text)
    is_place = page.has_class_word(title.start, "location", "venue") or VENUES.search(key)
    is_other = any(map(title.features.get, ("address", "town", "room", "genre", "field_name")))
    return not (is_place or is_other or " by " in f" {key} ") and len(title.text) < 90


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
