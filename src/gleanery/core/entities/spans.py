"""The order of a start and an end, which may differ in precision and in zone."""

from datetime import datetime, timedelta

from gleanery.core.entities.found import Values
from gleanery.core.entities.types import EntityType
from gleanery.core.values.time_zones import tzinfo_of

ZONE = "eventSchedule.scheduleTimezone"
_SPANS = (("startDate", "endDate"), ("birthDate", "deathDate"))
_LONGEST_NIGHT = timedelta(hours=16)
_LATEST_MORNING = 10


def reversed_span(entity_type: EntityType, values: Values) -> tuple[str, str] | None:
    """The fields of a start and of an end that comes before it."""
    zone = values.get(entity_type.field_for(ZONE))
    for span in _SPANS:
        first, last = map(entity_type.field_for, span)
        if ends_before(values.get(first), values.get(last), zone):
            return first, last
    return None


def ends_before(start: object, end: object, zone: object = None) -> bool:
    """`zone` is that of a time which has no offset of its own."""
    if start is None or end is None:
        return False
    if isinstance(start, int | float) and isinstance(end, int | float):
        return end < start
    first, last = _moment(start), _moment(end)
    if first is None or last is None:
        precision = min(len(str(start)), len(str(end)))
        return str(end)[:precision] < str(start)[:precision]
    named = tzinfo_of(str(zone)) if zone else None
    first, last = (one.replace(tzinfo=one.tzinfo or named) for one in (first, last))
    if first.tzinfo is None or last.tzinfo is None:
        first, last = first.replace(tzinfo=None), last.replace(tzinfo=None)
    return last < first


def is_run(start: object, end: object) -> bool:
    """Whether it lasts longer than a day and its night."""
    first, last = _moment(start), _moment(end)
    if first is None or last is None:
        return str(end)[:10] > str(start)[:10]
    return last.replace(tzinfo=None) - first.replace(tzinfo=None) > timedelta(days=1)


def next_morning(start: object, end: object) -> str | None:
    """The end of a night, such as 22:00 to 02:00, that was written with the day of its start."""
    first, last = _moment(start), _moment(end)
    if first is None or last is None or first.date() != last.date() or first.year == 9999:
        return None
    later = last + timedelta(days=1)
    length = later.replace(tzinfo=None) - first.replace(tzinfo=None)
    return later.isoformat() if length <= _LONGEST_NIGHT and last.hour <= _LATEST_MORNING else None


def _moment(value: object) -> datetime | None:
    try:
        return datetime.fromisoformat(value) if isinstance(value, str) and "T" in value else None
    except ValueError:
        return None  # a user's type may keep its start as free text
