"""Writes events as iCalendar (RFC 5545)."""

import math
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import NamedTuple, TextIO
from zoneinfo import ZoneInfo

import icalendar

from gleanery.core.entities.status import CANCELLED, POSTPONED, SCHEDULED, read_status
from gleanery.core.errors import UsageError
from gleanery.core.text import counted
from gleanery.core.values.dates.time_zones import tzinfo_of
from gleanery.core.version import VERSION
from gleanery.files.exporters.entries import (
    find_parts,
    part_link,
    part_text,
    plain_text,
    read_entries,
)
from gleanery.files.exporters.table import ExportTable, parse_iso_date

_STATUSES = {SCHEDULED: "CONFIRMED", POSTPONED: "TENTATIVE", CANCELLED: "CANCELLED"}


class CalendarEvent(NamedTuple):
    """Times are ISO 8601, as precise as they are known."""

    id: str
    created: str
    changed: str
    title: str
    start: str | None
    end: str | None
    zone: str | None
    place: str | None
    description: str | None
    url: str | None
    status: str | None


def write_calendar(table: ExportTable, file: TextIO) -> None:
    parts = find_parts(table)
    if "start" not in parts:
        rows = table.name or "these rows"
        raise UsageError(f"A calendar needs a date, and there is no such field in {rows}.")
    texts = ("start", "end", "zone", "place", "description")
    events = (
        CalendarEvent(
            id,
            created,
            changed,
            title=part_text(row, parts, "title") or "Untitled",
            url=part_link(row, parts),
            status=read_status(part_text(row, parts, "status") or ""),
            **{name: part_text(row, parts, name) for name in texts},
        )
        for id, created, changed, row in read_entries(table)
    )
    text, warnings = calendar_text(events, plain_text(table.name))
    table.warnings += warnings
    file.write(text)


def calendar_text(events: Iterable[CalendarEvent], name: str = "") -> tuple[str, list[str]]:
    """The file's text, and warnings about what it could not hold."""
    calendar = icalendar.Calendar()
    calendar.add("prodid", f"-//Gleanery//Gleanery {VERSION}//EN")
    calendar.add("version", "2.0")
    if name:
        calendar.add("x-wr-calname", icalendar.vText(name))
    undated, unzoned, years = [], [], set()
    for event in events:
        if (start := parse_iso_date(event.start or "")) is None:
            undated.append(event.title)
            continue
        years.add(start.year)
        zone = tzinfo_of(event.zone) if event.zone else None
        if event.zone and not zone and isinstance(start, datetime) and not start.tzinfo:
            unzoned.append(event)
        calendar.add_component(_build_event(event, start, zone))
    if years:
        last = date(min(max(years) + 5, date.max.year - 1), 1, 1)
        calendar.add_missing_timezones(date(max(min(years) - 1, 2), 1, 1), last)
    warnings = []
    if undated:
        warnings.append(
            f"Left out {counted(len(undated), 'record')} without a day, such as {undated[0]!r}."
        )
    if unzoned:
        warnings.append(
            f"Wrote {counted(len(unzoned), 'record')} in local time, since a zone such as "
            f"{unzoned[0].zone!r} (of {unzoned[0].title!r}) names no one place. Edit it to a name "
            "such as Europe/Dublin."
        )
    return calendar.to_ical().decode(), warnings


def _build_event(event: CalendarEvent, start: date, zone: tzinfo | None) -> icalendar.Event:
    component = icalendar.Event()
    component.add("uid", f"{event.id}@gleanery")
    created, changed = map(datetime.fromisoformat, (event.created, event.changed))
    component.add("dtstamp", changed)
    # Calendar programs take an event's changes only if this has grown.
    component.add("sequence", max(0, math.ceil((changed - created).total_seconds())))
    # iCalendar has no word for postponed, and programs show a tentative event like any other.
    prefix = "Postponed: " if event.status == POSTPONED else ""
    component.add("summary", prefix + event.title)
    if event.status:
        component.add("status", _STATUSES[event.status])
    start, end = _span(start, parse_iso_date(event.end or ""), zone)
    optional = {"location": event.place, "description": event.description, "url": event.url}
    for name, value in {"dtstart": start, "dtend": end, **optional}.items():
        if value:
            component.add(name, value)
    return component


def _span(start: date, end: date | None, zone: tzinfo | None) -> tuple[date, date | None]:
    """The start and end, both dates or both times. The end is the first moment after the event."""
    if not isinstance(start, datetime):
        last = end.date() if isinstance(end, datetime) else end or start
        return start, _day_after(max(last, start))
    if end is not None and not isinstance(end, datetime):
        end = None if end <= start.date() else datetime.combine(_day_after(end), time())
    known = zone or start.tzinfo
    begins = _localise(start, known, zone)
    ends = end and _localise(end, known, zone)
    return begins, ends if ends and ends > begins else None


def _localise(moment: datetime, known: tzinfo | None, zone: tzinfo | None) -> datetime:
    """In its named zone, or in UTC if only an offset is known, or else floating."""
    if known is None:
        return moment.replace(tzinfo=None)
    named = zone if isinstance(zone, ZoneInfo) else UTC
    return moment.replace(tzinfo=moment.tzinfo or known).astimezone(named)


def _day_after(day: date) -> date:
    return day + timedelta(days=1) if day < date.max else day
