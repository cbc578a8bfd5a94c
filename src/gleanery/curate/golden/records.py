"""Reads golden records: as JSON, with the lineage of each value, or as a table or calendar."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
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
from gleanery.curate.type_store import all_types, find_type, select_types
from gleanery.files.exporters.formats import write_atomically
from gleanery.files.exporters.table import ExportColumn, ExportTable
from gleanery.store.batches import rows_where_in, select_page
from gleanery.store.database import Database
from gleanery.store.schema import entities, golden_records, job_entities, observations

Records = Callable[[], Iterator[Mapping[str, Any]]]

_CALENDAR_FORMATS = ("ics", "ical", "icalendar")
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
    where: Names = None,
    sort: str | None = None,
) -> list[str]:
    """Write a type's records as `export` does, or as iCalendar (`ics`). Returns warnings."""
    with context.database.read() as connection:
        entity_type = find_type(connection, type)
        warnings = list(_warn_of_stale_records(connection, entity_type))
    rows: Records = partial(stream_records, context.database, entity_type)
    if where or sort:
        rows = partial(iter, list_records(context, type, where=where, sort=sort))
    target = context.database.output_path(output) if isinstance(output, str | Path) else output
    ending = target.suffix[1:] if isinstance(target, Path) else ""
    if (format or ending).lower() not in _CALENDAR_FORMATS:
        return warnings + context.write_table(as_table(entity_type, rows), target, format)
    text, calendar_warnings = _as_calendar(entity_type, rows())
    if isinstance(target, Path):
        write_atomically(target, lambda draft: draft.write_bytes(text.encode()))
    else:
        target.write(text)
    return warnings + calendar_warnings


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
    return {
        **record_json(record, entity_type),
        "source_ids": list(by_id),
        "primary_id": primary.id if primary else None,
        "lineage": {"fields": fields, "sources": traced},
    }


def _origin_json(source: sa.Row[Any], name: str) -> JsonObject:
    return {
        "entity_id": source.id,
        "page_url": source.page_url,
        "place": source.place,
        "job_id": source.job_id,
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
    return ExportTable(columns, lambda: ({c.name: r[c.name] for c in columns} for r in records()))


def _as_calendar(
    entity_type: EntityType, records: Iterable[Mapping[str, Any]]
) -> tuple[str, list[str]]:
    """The text of an iCalendar file, and warnings."""
    from gleanery.files.exporters.ical import CalendarEvent, calendar_text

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
        CalendarEvent(
            record["entity_id"],
            record["created_at"],
            record["updated_at"],
            str(record[entity_type.label]),
            record[start],
            **{part: record.get(name) for part, name in names.items()},
        )
        for record in records
    )
