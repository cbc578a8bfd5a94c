"""What holds for every event, whether a page, a model or a table gave it."""

import re
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from gleanery.core.entities.found import Found, Values
from gleanery.core.entities.spans import ZONE, ends_before, next_morning, reversed_span
from gleanery.core.entities.status import SCHEDULED, gravest, split_title
from gleanery.core.entities.types import EntityType
from gleanery.core.values.context import Culture
from gleanery.core.values.time_zones import Zone, find_zone, meaning_with_offset

REVERSED = "is before its start"
_HAS_OFFSET = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[-+]\d\d:\d\d")


def completed(entity_type: EntityType, found: Found, culture: Culture) -> Found:
    """With a status, a zone by its proper name, and no end before the start."""
    values = dict(found.values)
    _add_status(entity_type, values)
    doubts = [_name_zone(entity_type, values, culture), _order_span(entity_type, values)]
    flags = tuple(dict.fromkeys([*found.flags, *filter(None, doubts)]))
    ordered = {name: values[name] for name in entity_type.fields if name in values}
    return replace(found, values=ordered, flags=flags)


def joined_values(entity_type: EntityType, first: Values, second: Values) -> Values:
    """Two readings of one thing. The first counts, unless only the second knows that it is off."""
    values = second | first
    if (name := entity_type.status_field) in values:
        values[name] = gravest([first.get(name), second.get(name)])
    if reversed_span(entity_type, values) and not reversed_span(entity_type, first):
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
    values[status] = gravest([values.get(status), in_title])


def _name_zone(entity_type: EntityType, values: Values, culture: Culture) -> str | None:
    name = entity_type.field_for(ZONE)
    written, start = values.get(name), str(values.get(entity_type.field_for("startDate")))
    if not isinstance(written, str) or (zone := find_zone(written, culture)) is None:
        return None
    if _HAS_OFFSET.fullmatch(start) and (meant := meaning_with_offset(zone, start)):
        zone = Zone(meant)
    if zone.name is None:
        return f"The time zone {written} may be {' or '.join(zone.rivals)}."
    values[name] = zone.name
    if rivals := [rival for rival in zone.rivals if _differs(zone.name, rival, start)]:
        return f"The time zone {written} was read as {zone.name}, but may be {' or '.join(rivals)}."
    return None


def _differs(zone: str, other: str, start: str) -> bool:
    try:
        moment = datetime.fromisoformat(start).replace(tzinfo=None)
    except ValueError:
        return False  # with no day, there is no time to get wrong
    return ZoneInfo(zone).utcoffset(moment) != ZoneInfo(other).utcoffset(moment)


def _order_span(entity_type: EntityType, values: Values) -> str | None:
    first, last, zone = map(entity_type.field_for, ("startDate", "endDate", ZONE))
    start, end = values.get(first), values.get(last)
    if not ends_before(start, end, values.get(zone)):
        return None
    if morning := next_morning(start, end):
        values[last] = morning
        return f"Its end, {end}, {REVERSED}, and was read as the next morning."
    del values[last]
    return f"Left out {last}: {end} {REVERSED}, {start}."
