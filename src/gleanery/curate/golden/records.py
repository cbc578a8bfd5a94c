"""Reads golden records: as JSON, with the lineage of each value, or as a table to export."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TextIO, cast

import sqlalchemy as sa

from gleanery.context import WorkspaceContext
from gleanery.core.entities.events import ZONE
from gleanery.core.entities.types import EntityType
from gleanery.core.errors import NotFoundError, UsageError
from gleanery.core.notices import Notice
from gleanery.core.options import Names, as_names
from gleanery.core.records import ResultPage, check_window, iso
from gleanery.core.schemas import JsonObject
from gleanery.core.text import counted, storable
from gleanery.curate.entity_queries import ENTITY_QUERY, count_rows, entity_json
from gleanery.curate.golden.selection import find_primary, pick_values
from gleanery.curate.schemas import FieldLineage, GoldenRecordInfo, RecordWithLineage
from gleanery.curate.similarity.links import select_unpublished
from gleanery.curate.type_store import all_types, find_type, get_type, select_types
from gleanery.datasets.output import write_export
from gleanery.files.exporters.table import Entry, ExportColumn, ExportTable
from gleanery.store.batches import rows_where_in, select_page
from gleanery.store.database import Database
from gleanery.store.schema import entities, golden_records, job_entities, observations

Records = Callable[[], Iterator[Mapping[str, Any]]]

_ROWS_PER_FETCH = 2_000
_COLUMN_TYPES = {"number": "number", "year": "number", "date": "date", "url": "url"}


def list_records(
    context: WorkspaceContext,
    type: Names = None,
    *,
    where: Names = None,
    sort: str | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> ResultPage[GoldenRecordInfo]:
    """One record for each real thing, by type and name. `where` and `sort` are as for items."""
    check_window(limit, offset)
    names = as_names(type)
    if where or sort:
        from gleanery.curate.golden.view import golden_view  # numpy is slow to import

        if len(names) != 1:
            raise UsageError("To filter or sort golden records, name one type.")
        return golden_view(context, names[0]).page(where, sort, limit, offset)
    with context.database.read() as connection:
        types = {one.name: one for one in select_types(connection, names)}
        rows = select_page(connection, _select_active(*types), limit, offset)
    return rows.each(lambda row: record_json(row, types[row.entity_type]))


def get_record(context: WorkspaceContext, record: str) -> RecordWithLineage:
    """A record with its `lineage`, by its id, an id that it absorbed, or a source's id."""
    with context.database.read() as connection:
        return explain_records(connection, [find_record(connection, record).id])[0]


def export_records(
    context: WorkspaceContext,
    type: str,
    output: str | Path | TextIO,
    *,
    format: str | None = None,
    table: str | None = None,
    where: Names = None,
    sort: str | None = None,
) -> list[str]:
    """Write a type's records as `export` writes a dataset. Returns warnings."""
    with context.database.read() as connection:
        warnings = list(_warn_of_stale_records(connection, find_type(connection, type)))
    rows = open_records(context, type, where, sort)
    return warnings + write_export(context, rows, output, format, table)


def open_records(
    context: WorkspaceContext, type: str, where: Names, sort: str | None
) -> ExportTable:
    entity_type = get_type(context, type)
    if where or sort:
        selected = list_records(context, type, where=where, sort=sort)
        return as_table(entity_type, partial(iter, selected))
    return as_table(entity_type, partial(stream_records, context.database, entity_type))


def find_record(connection: sa.Connection, golden_id: str) -> sa.Row[Any]:
    """The record with this id, after redirects. An entity's id finds the record that holds it."""
    wanted = storable(golden_id)
    holder = sa.select(entities.c.golden_id).where(entities.c.id == wanted).scalar_subquery()
    query = golden_records.select().where(golden_records.c.id.in_([wanted, holder]))
    row = connection.execute(query).first()
    if row is None:
        raise NotFoundError(f"There is no golden record {golden_id!r}.")
    return find_record(connection, row.redirect_to) if row.redirect_to else row


def stream_records(database: Database, entity_type: EntityType) -> Iterator[GoldenRecordInfo]:
    query = _select_active(entity_type.name).execution_options(yield_per=_ROWS_PER_FETCH)
    with database.read() as connection:
        for row in connection.execute(query):
            yield record_json(row, entity_type)


def record_json(row: sa.Row[Any], entity_type: EntityType) -> GoldenRecordInfo:
    record = {
        "entity_id": row.id,
        "entity_type": row.entity_type,
        **dict.fromkeys(entity_type.golden_fields),
        **row.fields,
        "source_count": row.source_count,
        "created_at": iso(row.created_at),
        "updated_at": iso(row.updated_at),
    }
    return cast(GoldenRecordInfo, record)


def explain_records(
    connection: sa.Connection, golden_ids: Sequence[str]
) -> list[RecordWithLineage]:
    """The records with their `lineage`: each field's candidates and choice, and the sources."""
    approved = ENTITY_QUERY.where(entities.c.review_status == "approved").add_columns(
        *observations.c["job_id", "place", "observed_at"]
    )
    sources = defaultdict(list)
    for row in rows_where_in(connection, approved, entities.c.golden_id, golden_ids):
        sources[row.golden_id].append(row)
    jobs = defaultdict(list)
    members = [row.id for rows in sources.values() for row in rows]
    for row in rows_where_in(connection, job_entities.select(), job_entities.c.entity_id, members):
        jobs[row.entity_id].append(row.job_id)
    types = all_types(connection)
    records = rows_where_in(connection, golden_records.select(), golden_records.c.id, golden_ids)
    return [
        _explain_record(r, types[r.entity_type], sorted(sources[r.id], key=lambda s: s.id), jobs)
        for r in sorted(records, key=lambda record: record.id)
    ]


def _explain_record(
    record: sa.Row[Any], entity_type: EntityType, sources: list[Any], jobs: dict[str, list[str]]
) -> RecordWithLineage:
    by_id, primary = {source.id: source for source in sources}, find_primary(sources)
    # A field named by `all_as` lists the values of another field.
    source_fields = {field.all_as: name for name, field in entity_type.fields.items()}
    fields = {}
    for name, pick in pick_values(entity_type, sources).items():
        source_field = source_fields.get(name, name)
        fields[name] = FieldLineage(
            value=pick.value,
            chosen_by=pick.why,
            origins=[_origin_json(by_id[entity_id], source_field) for entity_id in pick.entity_ids],
            candidates=_list_candidates(source_field, sources),
        )
    traced = [entity_json(one, entity_type) | {"job_ids": sorted(jobs[one.id])} for one in sources]
    places = {one.id: one.place for one in sources}
    return {
        **record_json(record, entity_type),
        "source_ids": list(by_id),
        "primary_id": primary.id if primary else None,
        "lineage": {"fields": fields, "sources": traced, "places": places},
    }


def _origin_json(source: sa.Row[Any], name: str) -> JsonObject:
    return {
        "entity_id": source.id,
        "page_url": source.page_url,
        "place": source.place,
        "job_id": source.job_id or None,  # one that was added by hand has none
        "observed_at": iso(source.observed_at),
        "edited": name in source.edits,
    }


def _list_candidates(name: str, sources: Sequence[sa.Row[Any]]) -> list[JsonObject]:
    found: dict[str, JsonObject] = {}
    for source in sources:
        if (value := source.fields.get(name)) is not None:
            candidate = found.setdefault(repr(value), {"value": value, "entity_ids": []})
            candidate["entity_ids"].append(source.id)
    return list(found.values())


def _select_active(*type_names: str) -> sa.Select[Any]:
    columns = golden_records.c
    is_wanted = columns.entity_type.in_(type_names) & (columns.status == "active")
    return sa.select(*columns).where(is_wanted).order_by(*columns["entity_type", "sort_key", "id"])


def _warn_of_stale_records(connection: sa.Connection, entity_type: EntityType) -> Iterator[str]:
    is_held = sa.exists().where(
        entities.c.golden_id == golden_records.c.id,
        entities.c.review_status == "approved",
        entities.c.vanished_at.is_(None),
    )
    if count := count_rows(connection, _select_active(entity_type.name).where(~is_held)):
        message = f"This holds {entity_type.counted(count)} that no source has any longer."
        yield Notice(message, "vanished_records")
    if count := count_rows(connection, select_unpublished(entity_type.name)):
        message = f"This does not show {counted(count, 'merge')} that no one has published."
        yield Notice(message, "unpublished_merges")


def as_table(entity_type: EntityType, records: Records) -> ExportTable:
    columns = [ExportColumn("entity_id")]
    for name, field in entity_type.golden_fields.items():
        columns.append(ExportColumn(name, _COLUMN_TYPES.get(field.kind, "string"), field.multiple))
    columns += [ExportColumn("source_count", "number"), ExportColumn("updated_at", "date")]

    def rows() -> Iterator[dict[str, Any]]:
        return (entry.row for entry in entries())

    def entries() -> Iterator[Entry]:
        for record in records():
            row = {column.name: record[column.name] for column in columns}
            yield Entry(record["entity_id"], record["created_at"], record["updated_at"], row)

    name, parts = entity_type.name, _find_entry_parts(entity_type)
    return ExportTable(columns, rows, name=name, id=f"golden {name}", entries=entries, parts=parts)


def _find_entry_parts(entity_type: EntityType) -> dict[str, str]:
    """The field that holds each part of a calendar's event or a feed's entry."""
    single = {name: field for name, field in entity_type.fields.items() if not field.multiple}

    def field_for(kind: str | None, *properties: str) -> str:
        fitting = [name for name, field in single.items() if kind in (None, field.kind)]
        mapped = [name for name in fitting if set(properties) & set(single[name].schema_org)]
        return next(iter(mapped if properties else fitting), "")

    parts = {
        "title": entity_type.label,
        "start": field_for("date", "startDate") or field_for("date"),
        "end": field_for("date", "endDate"),
        "zone": entity_type.field_for(ZONE),
        "place": field_for(None, "location.name", "location") or field_for("address"),
        "description": field_for("long_text"),
        "link": field_for("url"),
        "status": entity_type.status_field,
    }
    return {part: name for part, name in parts.items() if name}
