"""Golden records as a table, or as a calendar."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from gleanery.core.entities.spans import ZONE
from gleanery.core.entities.types import EntityType
from gleanery.core.errors import UsageError
from gleanery.core.text import counted
from gleanery.files.table import Column, Table

Records = Callable[[], Iterator[dict[str, Any]]]

CALENDAR_FORMATS = ("ics", "ical", "icalendar")
_COLUMN_TYPES = {"number": "number", "year": "number", "date": "date", "url": "url"}


def of_vanished(entity_type: EntityType, count: int) -> list[str]:
    warning = (
        f"This holds {entity_type.counted(count)} that no source has any longer. To leave out the "
        "cancelled, reject them: gleanery review list --status vanished"
    )
    return [warning] if count else []


def of_unpublished(count: int) -> list[str]:
    warning = (
        f"This does not show {counted(count, 'merge')} that no one has published. "
        "`gleanery golden commit` publishes all that are marked."
    )
    return [warning] if count else []


def as_table(entity_type: EntityType, records: Records) -> Table:
    columns = [Column("entity_id")]
    for name, field in entity_type.golden_fields.items():
        columns.append(Column(name, _COLUMN_TYPES.get(field.kind, "string"), field.multiple))
    columns += [Column("source_count", "number"), Column("updated_at", "date")]
    return Table(columns, lambda: ({c.name: r[c.name] for c in columns} for r in records()))


def as_calendar(
    entity_type: EntityType, records: Iterable[dict[str, Any]]
) -> tuple[str, list[str]]:
    from gleanery.files.calendar import Entry, calendar_text

    single = {name: field for name, field in entity_type.fields.items() if not field.multiple}

    def field_for(kind: str | None, *properties: str) -> str:
        fitting = [name for name, field in single.items() if kind in (None, field.kind)]
        mapped = [name for name in fitting if set(properties) & set(single[name].schema_org)]
        return next(iter(mapped if properties else fitting), "")

    start = field_for("date", "startDate") or field_for("date")
    if not start:
        raise UsageError(f"A calendar needs a date, and {entity_type.name} have no such field.")
    names = {
        "end": field_for("date", "endDate"),
        "zone": entity_type.field_for(ZONE),
        "place": field_for(None, "location.name", "location") or field_for("address"),
        "description": field_for("long_text"),
        "url": field_for("url"),
        "status": entity_type.status_field,
    }
    return calendar_text(
        Entry(
            record["entity_id"],
            record["created_at"],
            record["updated_at"],
            str(record[entity_type.label]),
            record[start],
            **{part: record.get(name) for part, name in names.items()},
        )
        for record in records
    )
