"""The rules for every event, whatever its source: its status, its time zone, its start and end."""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from gleanery.core.entities.found import FoundEntity, Values
from gleanery.core.entities.status import SCHEDULED, split_title, worst_status
from gleanery.core.entities.types import EntityType
from gleanery.core.values.context import Culture
from gleanery.core.values.dates.time_zones import (
    NamedZone,
    find_zone,
    meaning_with_offset,
    tzinfo_of,
)

ZONE = "eventSchedule.scheduleTimezone"
_SPANS = (("startDate", "endDate"), ("birthDate", "deathDate"))
_LONGEST_NIGHT = timedelta(hours=16)
_LATEST_MORNING = 10
REVERSED = "is before its start"
_HAS_OFFSET = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[-+]\d\d:\d\d")


def complete_event(entity_type: EntityType, found: FoundEntity, culture: Culture) -> FoundEntity:
    """Give an event a status and a standard time zone name, and drop an end before its start."""
    values = dict(found.values)
    _add_status(entity_type, values)
    doubts = [
        _standardise_zone(entity_type, values, culture),
        _fix_reversed_span(entity_type, values),
    ]
    flags = tuple(dict.fromkeys([*found.flags, *filter(None, doubts)]))
    ordered = {name: values[name] for name in entity_type.fields if name in values}
    return replace(found, values=ordered, flags=flags)


def merge_values(entity_type: EntityType, first: Values, second: Values) -> Values:
    """Merge two readings of one entity. The first wins, except that the worse status is kept."""
    values = second | first
    if (name := entity_type.status_field) in values:
        values[name] = worst_status([first.get(name), second.get(name)])
    if find_reversed_span(entity_type, values) and not find_reversed_span(entity_type, first):
        values.pop(entity_type.field_for("endDate"), None)
    return values


def _add_status(entity_type: EntityType, values: Values) -> None:
    status, label = entity_type.status_field, entity_type.label
    if not status:
        return
    in_title = SCHEDULED
    if isinstance(values.get(label), str):
        values[label], notice = split_title(values[label])
        start = values.get(entity_type.field_for("startDate"))
        in_title = notice.status_on(start and str(start)) if notice else SCHEDULED
    values[status] = worst_status([values.get(status), in_title])


def _standardise_zone(entity_type: EntityType, values: Values, culture: Culture) -> str | None:
    name = entity_type.field_for(ZONE)
    written, start = values.get(name), str(values.get(entity_type.field_for("startDate")))
    if not isinstance(written, str) or (zone := find_zone(written, culture)) is None:
        return None
    if _HAS_OFFSET.fullmatch(start) and (meant := meaning_with_offset(zone, start)):
        zone = NamedZone(meant)
    if zone.name is None:
        return f"The time zone {written} may be {' or '.join(zone.rivals)}."
    values[name] = zone.name
    if rivals := [rival for rival in zone.rivals if _offsets_differ(zone.name, rival, start)]:
        return f"The time zone {written} was read as {zone.name}, but may be {' or '.join(rivals)}."
    return None


def _offsets_differ(zone: str, other: str, start: str) -> bool:
    try:
        moment = datetime.fromisoformat(start).replace(tzinfo=None)
    except ValueError:
        return False  # with no day, there is no time to get wrong
    return ZoneInfo(zone).utcoffset(moment) != ZoneInfo(other).utcoffset(moment)


def _fix_reversed_span(entity_type: EntityType, values: Values) -> str | None:
    first, last, zone = map(entity_type.field_for, ("startDate", "endDate", ZONE))
    start, end = values.get(first), values.get(last)
    if not ends_before(start, end, values.get(zone)):
        return None
    if morning := next_morning(start, end):
        values[last] = morning
        return f"Its end, {end}, {REVERSED}, and was read as the next morning."
    del values[last]
    return f"Left out {last}: {end} {REVERSED}, {start}."


def find_reversed_span(entity_type: EntityType, values: Values) -> tuple[str, str] | None:
    """The names of a start field and an end field whose values are in the wrong order."""
    zone = values.get(entity_type.field_for(ZONE))
    for span in _SPANS:
        first, last = map(entity_type.field_for, span)
        if ends_before(values.get(first), values.get(last), zone):
            return first, last
    return None


def ends_before(start: object, end: object, zone: object = None) -> bool:
    """The two may differ in precision. `zone` is used for a time with no offset of its own."""
    if start is None or end is None:
        return False
    if isinstance(start, int | float) and isinstance(end, int | float):
        return end < start
    first, last = _parse_time(start), _parse_time(end)
    if first is None or last is None:
        precision = min(len(str(start)), len(str(end)))
        return str(end)[:precision] < str(start)[:precision]
    named = tzinfo_of(str(zone)) if zone else None
    first, last = (one.replace(tzinfo=one.tzinfo or named) for one in (first, last))
    if first.tzinfo is None or last.tzinfo is None:
        first, last = first.replace(tzinfo=None), last.replace(tzinfo=None)
    return last < first


def is_multi_day(start: object, end: object) -> bool:
    """Whether it lasts longer than a day and its night."""
    first, last = _parse_time(start), _parse_time(end)
    if first is None or last is None:
        return str(end)[:10] > str(start)[:10]
    return last.replace(tzinfo=None) - first.replace(tzinfo=None) > timedelta(days=1)


def next_morning(start: object, end: object) -> str | None:
    """The end of a night, such as 22:00 to 02:00, that was written with the day of its start."""
    first, last = _parse_time(start), _parse_time(end)
    if first is None or last is None or first.date() != last.date() or first.year == 9999:
        return None
    later = last + timedelta(days=1)
    length = later.replace(tzinfo=None) - first.replace(tzinfo=None)
    return later.isoformat() if length <= _LONGEST_NIGHT and last.hour <= _LATEST_MORNING else None


def _parse_time(value: object) -> datetime | None:
    try:
        return datetime.fromisoformat(value) if isinstance(value, str) and "T" in value else None
    except ValueError:
        return None  # a user's type may keep its start as free text
