"""Reads iCalendar (RFC 5545) into one event for each occurrence."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta, tzinfo
from typing import Any, NamedTuple

from icalendar import Calendar

from gleanery.core.entities.found import as_list
from gleanery.core.entities.status import CANCELLED
from gleanery.core.text import clean, counted, storable
from gleanery.core.urls import is_web, resolve
from gleanery.core.values.dates.time_zones import sure_tzinfo
from gleanery.extract.data.paths import html_to_text
from gleanery.extract.event_feeds.events import (
    EventFeed,
    FeedError,
    FeedEvent,
    FeedProblem,
    check_event_count,
    day_of,
    is_utc,
    zone_name,
)
from gleanery.extract.event_feeds.recurrence import Expander
from gleanery.extract.event_feeds.venues import parse_location

_FOLD = re.compile(r"\n[ \t]")
_BOUNDARY = re.compile(r"^(BEGIN|END):(VCALENDAR|VEVENT|VTIMEZONE)[ \t]*$", re.I | re.M)
_CALENDAR_ZONE = re.compile(r"^X-WR-TIMEZONE[^:\n]*:(.+)", re.I | re.M)
_ZONE_ID = re.compile(r"^TZID[^:\n]*:(.+)", re.I | re.M)
_PREFIXED_ZONE = re.compile(r'(;TZID="?)/[^:;"\n]*?/((?:Africa|America|Asia|Australia|Europe)/)')
_UID = re.compile(r"^UID[^:\n]*:(.+)", re.I | re.M)
# Only these are parsed, so that a fault in an alarm or an attendee does not cost the event.
_USED_LINE = re.compile(
    r"^(?:(?:UID|SUMMARY|DESCRIPTION|LOCATION|URL|STATUS|SEQUENCE|DTSTART|DTEND|DURATION|RRULE"
    r"|RDATE|EXDATE|EXRULE|RECURRENCE-ID)(?=[;:]))(?![^:\n]*:[ \t]*$).*",
    re.I | re.M,
)
_ALARM = re.compile(r"^BEGIN:VALARM\s*?$(?s:.*?)(?:^END:VALARM|\Z)", re.I | re.M)
_TIMES = ("DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID")
_MARKUP = re.compile(r"</?(?:p|br|a|b|i|em|strong|div|span|ul|li|h\d)\b[^<>]*>|&#?\w{2,8};")
_INHERITED = ("SUMMARY", "LOCATION", "URL", "DESCRIPTION")
# What icalendar, dateutil and recurring-ical-events raise for values that make no sense.
_BAD_VALUE = (ValueError, OverflowError, TypeError, AttributeError, LookupError)


class _NumberedEvent(NamedTuple):
    number: int
    component: Any


def read_calendar(text: str, url: str, today: date) -> EventFeed:
    text = _FOLD.sub("", re.sub(r"\r\r?\n|\r", "\n", text))
    zone = _find_calendar_zone(text)
    feed, expander = EventFeed(), Expander(today, zone_name(zone))
    by_uid: defaultdict[str, list[_NumberedEvent]] = defaultdict(list)
    for number, block in enumerate(_split_events(text), 1):
        uid = clean(found[1]) if (found := _UID.search(block)) else ""
        try:
            by_uid[uid or f"\n{number}"].append(_NumberedEvent(number, _parse_event(block)))
        except _BAD_VALUE as error:
            feed.problems.append(FeedProblem(number, uid, str(error)))
    # Without one of its overrides, a series would give that occurrence on the wrong date.
    broken = {problem.uid for problem in feed.problems}
    for uid, entries in by_uid.items():
        if uid in broken and any(_repeats(entry.component) for entry in entries):
            continue
        stated = "" if uid.startswith("\n") else uid
        try:
            feed.events += list(_read_uid(stated, entries, expander, zone, url))
        except _BAD_VALUE as error:
            title = _text(entries[0].component, "SUMMARY")[:60]
            feed.problems.append(FeedProblem(entries[0].number, stated, f"{title!r}: {error}"))
        check_event_count(len(feed.events))
    if untitled := sum(not event.title for event in feed.events):
        feed.events = [event for event in feed.events if event.title]
        feed.notes.append(f"Left out {counted(untitled, 'event')} with no title.")
    if expander.cut_series:
        feed.notes.append(
            f"Of {counted(expander.cut_series, 'repeating event')}, only the dates from "
            f"{expander.first} to {expander.last} were taken."
        )
    return feed


def _split_events(text: str) -> list[str]:
    """The inside of each VEVENT. Raises `FeedError` unless all that begins also ends."""
    opened: list[re.Match[str]] = []
    blocks = []
    for line in _BOUNDARY.finditer(text):
        kind = line[2].upper()
        if line[1].upper() == "BEGIN" and len(opened) == (kind != "VCALENDAR"):
            opened.append(line)
        elif line[1].upper() == "END" and opened and opened[-1][2].upper() == kind:
            begin = opened.pop()
            blocks += [text[begin.end() : line.start()]] if kind == "VEVENT" else []
        else:
            raise FeedError(f"it is damaged: {line[0]} is out of place after event {len(blocks):,}")
    if opened or not _BOUNDARY.search(text):
        raise FeedError("it breaks off before its end")
    check_event_count(len(blocks))
    return blocks


def _find_calendar_zone(text: str) -> tzinfo | None:
    """The zone that the calendar names as its own, or else the only one that it defines."""
    names = _CALENDAR_ZONE.findall(text)[:1] or set(_ZONE_ID.findall(text))
    zone = sure_tzinfo(next(iter(names)).strip()) if len(names) == 1 else None
    return zone if zone_name(zone) else None


def _parse_event(block: str) -> Any:
    """A zone is known by its name alone: icalendar would share a VTIMEZONE between all feeds."""
    lines = "\n".join(map(str.rstrip, _USED_LINE.findall(_ALARM.sub("", block))))
    lines = _PREFIXED_ZONE.sub(r"\1\2", lines)
    whole = f"BEGIN:VCALENDAR\nBEGIN:VEVENT\n{lines}\nEND:VEVENT\nEND:VCALENDAR\n"
    event: Any = Calendar.from_ical(storable(whole).encode()).subcomponents[0]
    title = _text(event, "SUMMARY")[:60]
    for name, _ in event.errors:
        if name is None or name.upper() in _TIMES:
            raise ValueError(f"{title!r}: its {name or 'text'} is not valid")
    if "DTSTART" not in event and "RECURRENCE-ID" in event:  # a bare cancellation
        event["DTSTART"] = event["RECURRENCE-ID"]
    if not isinstance(getattr(event.get("DTSTART"), "dt", None), date):
        raise ValueError(f"{title!r}: it needs one DTSTART")
    if not isinstance(event.get("SEQUENCE"), int):
        event["SEQUENCE"] = 0
    return event


def _repeats(component: Any) -> bool:
    return any(name in component for name in ("RRULE", "RDATE", "EXDATE"))


def _read_uid(
    uid: str, entries: list[_NumberedEvent], expander: Expander, zone: tzinfo | None, url: str
) -> Iterator[FeedEvent]:
    changes = [entry for entry in entries if "RECURRENCE-ID" in entry.component]
    masters = _current_versions([e for e in entries if "RECURRENCE-ID" not in e.component])
    for number, master in masters:
        # Some feeds give every event the same UID.
        own = uid if len(masters) == 1 else ""
        if _repeats(master) or (changes and own):
            overrides = [_inherit(master, change.component) for change in changes if own]
            occurrences = [
                _NumberedEvent(number, one) for one in expander.expand(master, overrides)
            ]
            yield from _read_occurrences(own, occurrences, zone, url)
        else:
            yield _read_event(own, _NumberedEvent(number, master), zone, url)
    if len(masters) != 1:
        changes.sort(key=lambda change: change.component["SEQUENCE"])
        latest = {change.component["RECURRENCE-ID"].dt: change for change in changes}
        yield from _read_occurrences(uid, list(latest.values()), zone, url)


def _current_versions(entries: list[_NumberedEvent]) -> list[_NumberedEvent]:
    """Leave out those of which the feed has a later version, with the same title or start."""

    def marks(event: Any) -> tuple[object, object]:
        return _text(event, "SUMMARY"), event["DTSTART"].dt

    newest: dict[object, int] = {}
    for _, event in entries:
        newest |= {mark: max(newest.get(mark, 0), event["SEQUENCE"]) for mark in marks(event)}
    current = {
        (marks(event), _text(event, "LOCATION")): _NumberedEvent(number, event)
        for number, event in entries
        if all(newest[mark] <= max(0, event["SEQUENCE"]) for mark in marks(event))
    }
    return list(current.values())


def _inherit(master: Any, change: Any) -> Any:
    """Many programs write only what an override changes."""
    for name in _INHERITED:
        if name in master and name not in change:
            change[name] = master[name]
    if _text(master, "STATUS").upper() == "CANCELLED":
        change["STATUS"] = master["STATUS"]
    return change


def _read_occurrences(
    uid: str, entries: list[_NumberedEvent], zone: tzinfo | None, url: str
) -> Iterator[FeedEvent]:
    """Each is known by its day, so that it is the same when the series changes its hour."""
    events = [_read_event(uid, entry, zone, url) for entry in entries]
    slots = [entry.component["RECURRENCE-ID"].dt for entry in entries]
    for at, (slot, event) in enumerate(zip(slots, events, strict=True)):
        if getattr(slot, "tzinfo", None) and (own := getattr(event.start, "tzinfo", None)):
            slots[at] = slot.astimezone(own)
    per_day = Counter(map(day_of, slots))
    for slot, event in sorted(zip(slots, events, strict=True), key=lambda pair: str(pair[0])):
        name = day_of(slot) if per_day[day_of(slot)] == 1 else slot
        yield replace(event, uid=uid and f"{uid} {name.isoformat()}")


def _read_event(uid: str, entry: _NumberedEvent, zone: tzinfo | None, url: str) -> FeedEvent:
    event = entry.component
    start, end = event["DTSTART"].dt, event["DTEND"].dt if "DTEND" in event else None
    if end is None and "DURATION" in event:
        end = start + event["DURATION"].dt
    if end is not None and not isinstance(end, date):
        raise ValueError("its DTEND is not valid")
    if end and not isinstance(start, datetime):  # the end is the day after its last
        end = day_of(end) if day_of(end) <= start else day_of(end) - timedelta(1)
    link = resolve(url, stated) if (stated := _text(event, "URL")) else None
    description = _text(event, "DESCRIPTION")
    return FeedEvent(
        uid,
        clean(_without_markup(_text(event, "SUMMARY"))),
        _localise(start, zone),
        end and _localise(end, zone),
        parse_location(_without_markup(_text(event, "LOCATION"))),
        link if link and is_web(link) else "",
        _without_markup(description),
        CANCELLED if _text(event, "STATUS").upper() in ("CANCELLED", "CANCELED") else "",
        entry.number,
    )


def _localise(moment: date, zone: tzinfo | None) -> date:
    if not isinstance(moment, datetime) or zone is None:
        return moment
    if moment.tzinfo is None:
        return moment.replace(tzinfo=zone)
    return moment.astimezone(zone) if is_utc(moment) else moment


def _text(component: Any, name: str) -> str:
    return str(next(iter(as_list(component.get(name))), "")).strip()


def _without_markup(text: str) -> str:
    """The format is plain text, but WordPress and Google Calendar write HTML into it."""
    return html_to_text(text) if _MARKUP.search(text) else text
