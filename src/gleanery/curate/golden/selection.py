"""Chooses a golden record's values from those of its entities. Pure."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from typing import Any, NamedTuple, Protocol

from gleanery.core.entities.events import ZONE, ends_before, is_multi_day
from gleanery.core.entities.found import Values, as_list
from gleanery.core.entities.status import POSTPONED, worst_status
from gleanery.core.entities.types import EntityField, EntityType
from gleanery.core.text import fold_key
from gleanery.core.urls import page_key

PRIMARY = "*"
"""In an entity's `preferred`, this stands for every field."""

_DAY_END, _SECONDS_END = len("2027-03-04"), len("2027-03-04T20:00:00")


class SourceEntity(Protocol):
    id: str
    fields: Values
    edits: Values
    preferred: Mapping[str, str] | None
    """When the curator chose this entity, by field."""
    vanished_at: datetime | None
    updated_at: datetime


class Pick(NamedTuple):
    value: Any
    why: str
    """`choice`, `union`, `primary`, `gravest` for a status, or the field's merge rule."""
    entity_ids: list[str]


def pick_values(entity_type: EntityType, sources: Sequence[SourceEntity]) -> dict[str, Pick]:
    """For each field that any source has, its value and where that came from."""
    label = entity_type.label
    # The most complete first. The sort is stable, so the oldest wins among equals.
    ranked = sorted(sources, key=lambda s: (-len(s.fields), -len(str(s.fields.get(label, "")))))
    picked, holders_by_field, primary = {}, {}, find_primary(sources)
    for name in dict.fromkeys([*entity_type.fields, *(n for s in ranked for n in s.fields)]):
        holders = [source for source in ranked if name in source.fields]
        if not holders:
            continue
        # A field that the type lacks is from an earlier version of it.
        field = entity_type.fields.get(name) or EntityField()
        holders.sort(key=lambda source: (name not in source.edits, source.vanished_at is not None))
        holders_by_field[name] = holders
        picked[name] = _pick(name, field, holders, primary)
        if field.all_as:
            picked[field.all_as] = _union(name, field, holders, picked[name].value)
    if entity_type.field_for("startDate") in picked:
        _align_with_start(entity_type, picked, holders_by_field, primary)
    return picked


def find_primary(sources: Sequence[SourceEntity]) -> SourceEntity | None:
    return _last_chosen(PRIMARY, sources)


def _pick(
    name: str, field: EntityField, holders: list[SourceEntity], primary: SourceEntity | None
) -> Pick:
    if source := _last_chosen(name, holders):
        return Pick(source.fields[name], "choice", [source.id])
    if field.multiple:
        return _union(name, field, holders)
    if field.kind == "event_status":  # a site that has not heard of it cannot undo a cancellation
        status = worst_status(source.fields[name] for source in holders)
        return Pick(status, "gravest", [s.id for s in holders if s.fields[name] == status])
    if primary and name in primary.fields:
        return Pick(primary.fields[name], "primary", [primary.id])
    value = _apply_merge_rule(name, field, [s for s in holders if name in s.edits] or holders)
    if field.kind == "date":  # the same day with an hour is better than the day alone
        finer = [s.fields[name] for s in holders if str(s.fields[name]).startswith(str(value))]
        value = max(finer, key=lambda date: len(str(date)))
    return Pick(value, field.merge, [s.id for s in holders if s.fields[name] == value])


def _apply_merge_rule(name: str, field: EntityField, holders: list[SourceEntity]) -> Any:
    values = [source.fields[name] for source in holders]
    match field.merge:
        case "longest":
            return max(values, key=lambda value: len(str(value)))
        case "most_common":
            counts = Counter(map(repr, values))
            return max(values, key=lambda value: (counts[repr(value)], _name_quality(field, value)))
        case "most_recent":
            newest = max((s.vanished_at is None, s.updated_at) for s in holders)
            last = [s for s in holders if (s.vanished_at is None, s.updated_at) == newest]
            tied = [source.fields[name] for source in last]
            return max(tied, key=_rank) if field.kind == "date" else tied[0]
        case "highest":
            return max(values, key=_rank)
        case "lowest":
            return min(values, key=_rank)
        case "most_complete":
            return values[0]


def _name_quality(field: EntityField, value: object) -> tuple[int, bool, bool]:
    """Ranks `Ilse Vargá` above `I. Vargá`, `VARGÁ, ILSE` and `Ilse Varga`."""
    text = str(value) if field.kind == "person" else ""
    is_inverted = "," in text or any(word.isupper() and word.isalpha() for word in text.split())
    return len(fold_key(text)), not is_inverted, not text.isascii()


def _rank(value: object) -> tuple[float, str]:
    return (value, "") if isinstance(value, int | float) else (0, str(value))


def _union(name: str, field: EntityField, holders: list[SourceEntity], first: Any = None) -> Pick:
    distinct: dict[object, Any] = {}
    for value in [first, *(source.fields[name] for source in holders)]:
        for part in as_list(value):
            distinct.setdefault(_union_key(field, part), part)
    return Pick(list(distinct.values()), "union", [source.id for source in holders])


def _union_key(field: EntityField, value: object) -> object:
    """Values with the same key are listed once."""
    if field.kind == "url":
        return page_key(str(value))
    if field.kind == "person":
        return tuple(sorted(map(fold_key, str(value).split())))
    return fold_key(str(value)) if field.kind in ("organisation", "address") else value


def _last_chosen(key: str, sources: Sequence[SourceEntity]) -> SourceEntity | None:
    chosen = [(s.preferred[key], s) for s in sources if s.preferred and key in s.preferred]
    return max(chosen, key=lambda pair: pair[0])[1] if chosen else None


def _align_with_start(
    entity_type: EntityType,
    picked: dict[str, Pick],
    holders_by_field: Mapping[str, list[SourceEntity]],
    primary: SourceEntity | None,
) -> None:
    """Take an event's end, doors, zone and status only from sources that agree with its start."""
    start, end, zone = map(entity_type.field_for, ("startDate", "endDate", ZONE))
    status = entity_type.status_field

    def is_set_by_curator(name: str) -> bool:
        is_edited = any(name in source.edits for source in holders_by_field.get(name, ()))
        return name in picked and (is_edited or picked[name].why == "choice")

    def pick_among(name: str, fits: Callable[[Values], bool]) -> bool:
        fitting = [source for source in holders_by_field[name] if fits(source.fields)]
        if fitting:
            own = primary if primary in fitting else None
            picked[name] = _pick(name, entity_type.fields[name], fitting, own)
        return bool(fitting)

    def value(name: str) -> Any:
        return picked[name].value if name in picked else None

    if not is_set_by_curator(start):
        dated = [source.fields for source in holders_by_field[start]]
        former = [fields[start] for fields in dated if fields.get(status) == POSTPONED]
        if former and picked[start].why != "primary":
            pick_among(start, lambda fields: all(_is_later(fields[start], day) for day in former))
        if is_set_by_curator(end) and ends_before(value(start), value(end)):
            pick_among(start, lambda fields: not ends_before(fields[start], value(end)))
    for name, fits in _agreement_tests(entity_type, str(value(start))).items():
        if name not in holders_by_field or picked[name].why == "choice":
            continue
        if name == status:
            pick_among(name, fits)
        elif not is_set_by_curator(name) and not pick_among(name, fits):
            del picked[name]

    def ends_in_time(fields: Values) -> bool:
        return not ends_before(value(start), fields[end], value(zone))

    if end in picked and not ends_in_time({end: value(end)}) and not pick_among(end, ends_in_time):
        del picked[end]


def _agreement_tests(entity_type: EntityType, start: str) -> dict[str, Callable[[Values], bool]]:
    """By field, a test of whether a source's value belongs with this start."""
    own, end, doors, zone = map(entity_type.field_for, ("startDate", "endDate", "doorTime", ZONE))
    status = entity_type.status_field
    return {
        zone: lambda fields: _has_zone_of(start, fields.get(own)),
        doors: lambda fields: _is_same_day(start, fields.get(own) or fields[doors]),
        end: lambda fields: _may_end(start, fields.get(own), fields[end]),
        status: lambda fields: fields[status] != POSTPONED or not _is_later(start, fields.get(own)),
    }


def _is_later(start: object, other: object) -> bool:
    """Whether `start` is a new, later date. The next day may be one evening in two zones."""
    try:
        first, second = (date.fromisoformat(str(moment)[:_DAY_END]) for moment in (other, start))
    except ValueError:
        return False  # one of them names no day
    return (second - first).days > 1


def _is_same_day(start: str, other: object) -> bool:
    return other is None or start.startswith(str(other)[:_DAY_END]) or str(other).startswith(start)


def _has_zone_of(start: str, other: object) -> bool:
    """Whether the other source's zone applies to this start.

    Two sources that give 17:00 and 20:00 may both be right, each in its own zone.
    """
    is_local = "T" in start and not start[_SECONDS_END:]
    has_same_time = str(other)[_DAY_END:_SECONDS_END] == start[_DAY_END:]
    return not is_local or "T" not in str(other) or has_same_time


def _may_end(start: str, other_start: object, other_end: object) -> bool:
    """Whether the other source's end applies: it starts that day, or is a run of many days."""
    is_related = _is_same_day(start, other_start) or is_multi_day(other_start, other_end)
    return is_related and not ends_before(start, other_end)
