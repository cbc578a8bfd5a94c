"""Keeps an event that is called off on its former date, where calendars still have it. Pure."""

from dataclasses import replace

from gleanery.core.entities.found import Found, Values
from gleanery.core.entities.status import POSTPONED, SCHEDULED, gravest, names_day
from gleanery.core.entities.types import EntityType
from gleanery.core.text import folded


def with_known_values(entity_type: EntityType, found: Found, stored: Values) -> Found:
    """A source may put "Cancelled" where the date was. The event keeps what was known of it."""
    is_off = found.values.get(entity_type.status_field, SCHEDULED) != SCHEDULED
    if is_off and entity_type.field_for("startDate") not in found.values:
        return replace(found, values=stored | found.values)
    return found


def calls_off_every_date(entity_type: EntityType, found: Found, stored: Values) -> bool:
    """Whether `found` is the stored event's own page, which now has a notice and no date."""
    label = entity_type.label
    return (
        found.method == "page"
        and found.values.get(entity_type.status_field, SCHEDULED) != SCHEDULED
        and entity_type.field_for("startDate") not in found.values
        and folded(str(stored.get(label))) == folded(str(found.values[label]))
    )


def on_former_date(entity_type: EntityType, found: Found, stored: Values) -> Found | None:
    """The stored event as postponed, if `found` says that it was moved from that event's day."""
    label, status = entity_type.label, entity_type.status_field
    start = str(stored.get(entity_type.field_for("startDate")))
    is_namesake = folded(str(stored.get(label))) == folded(str(found.values[label]))
    if not (status and is_namesake and any(names_day(text, start) for text in found.moved_from)):
        return None
    values = stored | {status: gravest([stored.get(status), POSTPONED])}
    return replace(found, values=values, flags=(), moved_from=())
