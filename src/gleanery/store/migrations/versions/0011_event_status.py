"""Gives a status to the events that were stored before there was one. No decision is touched."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

from gleanery.core.entities.events import ZONE, find_reversed_span, next_morning
from gleanery.core.entities.found import Values, apply_edits
from gleanery.core.entities.status import (
    SCHEDULED,
    read_notice,
    read_status,
    split_title,
    worst_status,
)
from gleanery.core.entities.types import EntityType, preset_types
from gleanery.core.limits import MAX_TABLE_FIELDS
from gleanery.core.records import utc_now
from gleanery.core.values.dates.time_zones import find_zone
from gleanery.store.batches import update_rows
from gleanery.store.schema import Json, UtcDateTime

revision = "0011"
down_revision = "0010"

_BATCH = 2_000
_LINES_OF_A_CARD = 12
_PROPERTY = re.compile(r'"(eventStatus|name)": (?:\[|\{"@id": )?"([^"]*)"')

_tables = sa.MetaData()


def _table(name: str, key: str, **columns: Any) -> sa.Table:
    others = (sa.Column(column, kind) for column, kind in columns.items())
    return sa.Table(name, _tables, sa.Column(key, sa.Text, primary_key=True), *others)


_types = _table(
    "entity_types", "name", version=sa.Integer, definition=sa.Text, is_preset=sa.Boolean,
    created_at=UtcDateTime,
)  # fmt: skip
_entities = _table(
    "entities", "id", entity_type=sa.Text, observation_id=sa.Text, extracted=Json, edits=Json,
    fields=Json, review_status=sa.Text, changed_since_review=sa.Boolean, golden_id=sa.Text,
)  # fmt: skip
_observations = _table("observations", "id", source_text=sa.Text, method=sa.Text)
_golden = _table("golden_records", "id", entity_type=sa.Text, fields=Json, updated_at=UtcDateTime)
_pages = _table("pages", "url_hash", extracted_with=Json)


def upgrade() -> None:
    connection = op.get_bind()
    latest = {row.name: row for row in connection.execute(_types.select().order_by("version"))}
    for row in latest.values():
        if new := _type_with_status(row):
            if not row.is_preset:
                definition = {"definition": new.model_dump_json(), "created_at": utc_now()}
                version = {**row._asdict(), **definition, "version": row.version + 1}
                connection.execute(_types.insert().values(version))
            _update_records(connection, new, _update_entities(connection, new))
            _restamp_pages_read_by_models(connection, row.definition, new)


def _type_with_status(row: sa.Row[Any]) -> EntityType | None:
    """The preset, or a user's own type of events with the preset's field added."""
    preset, old = preset_types()["events"], EntityType.model_validate_json(row.definition)
    if old.status_field or not {*old.schema_org} & {*preset.schema_org}:
        return None
    if row.is_preset:
        return preset
    name = next((n for n in ("status", "event_status") if n not in old.golden_fields), None)
    if name is None or len(old.fields) == MAX_TABLE_FIELDS:
        return None
    return old.model_copy(update={"fields": old.fields | {name: preset.fields["status"]}})


def _update_entities(connection: sa.Connection, entity_type: EntityType) -> dict[str, list[str]]:
    """Returns the statuses of each golden record's sources."""
    name = entity_type.status_field
    statuses: dict[str, list[str]] = defaultdict(list)
    query = sa.select(_entities, *_observations.c["source_text", "method"]).join(
        _observations, _observations.c.id == _entities.c.observation_id
    )
    for rows in _batches(connection, query.where(_entities.c.entity_type == entity_type.name)):
        changes = {}
        for row in rows:
            status = worst_status(_statuses_in_source(entity_type, row))
            extracted = _with_zone_named(entity_type, row.extracted) | {name: status}
            fields = apply_edits(extracted, row.edits)
            is_approved = row.review_status == "approved"
            is_changed = row.changed_since_review or (is_approved and status != SCHEDULED)
            changes[row.id] = {
                "extracted": extracted,
                "fields": fields,
                "changed_since_review": is_changed,
            }
            if is_approved:
                statuses[row.golden_id].append(status)
        update_rows(connection, _entities, changes)
    return statuses


def _statuses_in_source(entity_type: EntityType, row: sa.Row[Any]) -> Iterator[str | None]:
    """The statuses in the stored excerpt. The next crawl or import reads the whole source."""
    title = str(row.extracted.get(entity_type.label))
    start = str(row.extracted.get(entity_type.field_for("startDate")))
    lines = row.source_text.splitlines()
    if row.source_text.startswith('{"'):
        properties = _PROPERTY.findall(row.source_text)
        yield from (read_status(value) for key, value in properties if key == "eventStatus")
        lines = [value for key, value in properties if key == "name" and title in value]
    elif row.method == "import":
        lines = [line.partition(": ")[2] for line in lines]
    elif row.method == "model":  # its excerpt runs into the events around it
        lines = []
    else:
        lines = lines[:_LINES_OF_A_CARD]
    for line in (title, *lines):
        notice = split_title(line)[1] if title in line else read_notice(line)
        yield notice and notice.status_on(start)


def _with_zone_named(entity_type: EntityType, values: Values) -> Values:
    name = entity_type.field_for(ZONE)
    zone = find_zone(str(values[name])) if name in values else None
    return values | {name: zone.name} if zone and not zone.rivals else values


def _update_records(
    connection: sa.Connection, entity_type: EntityType, statuses: dict[str, list[str]]
) -> None:
    for rows in _batches(
        connection, _golden.select().where(_golden.c.entity_type == entity_type.name)
    ):
        changes: dict[str, dict[str, Any]] = {}
        for row in (row for row in rows if row.fields):
            status = worst_status(statuses.get(row.id, ()))
            fields = dict(_with_zone_named(entity_type, row.fields))
            if span := find_reversed_span(entity_type, fields):
                if morning := next_morning(fields[span[0]], fields.pop(span[1])):
                    fields[span[1]] = morning
            changes[row.id] = {"fields": fields | {entity_type.status_field: status}}
            if span or status != SCHEDULED:
                changes[row.id]["updated_at"] = utc_now()
        update_rows(connection, _golden, changes)


def _restamp_pages_read_by_models(
    connection: sa.Connection, definition: str, new: EntityType
) -> None:
    """Otherwise the type would seem changed, and a crawl with no model would read them again."""
    former = hashlib.sha256(definition.encode()).hexdigest()[:16]
    for rows in _batches(connection, _pages.select()):
        changes = {}
        for row in rows:
            stamp = (row.extracted_with or {}).get(new.name, {})
            if stamp.get("model") and stamp.get("type") == former:
                stamps = row.extracted_with | {new.name: stamp | {"type": new.fingerprint}}
                changes[row.url_hash] = {"extracted_with": stamps}
        update_rows(connection, _pages, changes)


def _batches(connection: sa.Connection, query: sa.Select[Any]) -> Iterator[list[sa.Row[Any]]]:
    """Page through the rows by their first column, which must be the key."""
    key, after = query.selected_columns[0], ""
    while rows := list(connection.execute(query.where(key > after).order_by(key).limit(_BATCH))):
        yield rows
        after = rows[-1][0]
