"""Which sources of a golden event speak of the same occasion as its start. Pure."""

from collections.abc import Callable
from datetime import date

from gleanery.core.entities.found import Values
from gleanery.core.entities.spans import ZONE, ends_before, is_run
from gleanery.core.entities.status import POSTPONED
from gleanery.core.entities.types import EntityType

_DAY, _SECOND = len("2027-03-04"), len("2027-03-04T20:00:00")


def agreement_tests(entity_type: EntityType, start: str) -> dict[str, Callable[[Values], bool]]:
    """By field, whether a source's value may stand beside this start."""
    own, end, doors, zone = map(entity_type.field_for, ("startDate", "endDate", "doorTime", ZONE))
    status = entity_type.status_field
    return {
        zone: lambda fields: _has_zone_of(start, fields.get(own)),
        doors: lambda fields: _is_same_day(start, fields.get(own) or fields[doors]),
        end: lambda fields: _may_end(start, fields.get(own), fields[end]),
        status: lambda fields: fields[status] != POSTPONED or not is_later(start, fields.get(own)),
    }


def is_later(start: object, other: object) -> bool:
    """Whether it is a new date. The next day may be the same evening in another zone."""
    try:
        first, second = (date.fromisoformat(str(moment)[:_DAY]) for moment in (other, start))
    except ValueError:
        return False  # one of them names no day
    return (second - first).days > 1


def _is_same_day(start: str, other: object) -> bool:
    return other is None or start.startswith(str(other)[:_DAY]) or str(other).startswith(start)


def _has_zone_of(start: str, other: object) -> bool:
    """Two sources that give 17:00 and 20:00 may both be right, each in its own zone."""
    is_local = "T" in start and not start[_SECOND:]
    return not is_local or "T" not in str(other) or str(other)[_DAY:_SECOND] == start[_DAY:]


def _may_end(start: str, other_start: object, other_end: object) -> bool:
    """The end of an evening on another day is no end of this one, but a run's last day is."""
    is_related = _is_same_day(start, other_start) or is_run(other_start, other_end)
    return is_related and not ends_before(start, other_end)
