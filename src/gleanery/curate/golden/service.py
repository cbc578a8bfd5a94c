"""The workspace's operations on golden records: publishing, changing and exporting them."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TextIO

from gleanery.context import WorkspaceContext
from gleanery.core.errors import UsageError
from gleanery.core.options import Names, as_names
from gleanery.core.records import ResultPage, check_window
from gleanery.curate.golden import records
from gleanery.curate.review import golden_edits
from gleanery.curate.review.actions import clean_note
from gleanery.curate.review.service import begin_action, bulk_action
from gleanery.curate.schemas import GoldenRecordInfo, PublishResult, RecordWithLineage
from gleanery.curate.similarity.links import count_unpublished
from gleanery.curate.type_store import find_type, select_types
from gleanery.files.exporters.formats import write_atomically

Choices = Mapping[str, str]
"""For a field, the id of the entity whose value it takes."""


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
        return records.list_records(connection, select_types(connection, names), limit, offset)


def get_record(context: WorkspaceContext, record: str) -> RecordWithLineage:
    """A record with its `lineage`, by its id, an id that it absorbed, or a source's id."""
    with context.database.read() as connection:
        golden_id = records.find_record(connection, record).id
        return records.explain_records(connection, [golden_id])[0]


def preview(
    context: WorkspaceContext,
    links: Names = None,
    *,
    primary: str | None = None,
    choices: Choices | None = None,
) -> list[RecordWithLineage]:
    """The records that `commit` would make, with each field's candidates. Nothing changes."""
    link_ids = None if links is None else as_names(links)
    return golden_edits.preview(bulk_action(context), link_ids, primary, choices or {})


def commit(
    context: WorkspaceContext,
    links: Names = None,
    *,
    primary: str | None = None,
    choices: Choices | None = None,
) -> PublishResult:
    """Publish these pairs, or all that are marked. `choices` gives an entity by field."""
    link_ids = None if links is None else as_names(links)
    return golden_edits.commit(bulk_action(context), link_ids, primary, choices or {})


def publish_type(context: WorkspaceContext, type_name: str | None) -> PublishResult:
    """Publish all the marked pairs of a type."""
    return golden_edits.commit(bulk_action(context), None, None, {}, type_name)


def count_unpublished_merges(context: WorkspaceContext, type_name: str | None = None) -> int:
    with context.database.read() as connection:
        return count_unpublished(connection, type_name)


def choose(
    context: WorkspaceContext,
    record: str,
    *,
    primary: str | None = None,
    choices: Choices | None = None,
) -> PublishResult:
    """Say which source a record's values come from: for all fields, or field by field."""
    with begin_action(context) as action:
        return golden_edits.choose(action, record, primary, choices or {})


def add_sources(
    context: WorkspaceContext, record: str, others: Names, *, note: str | None = None
) -> PublishResult:
    """Merge entities or golden records into a record, whether or not they were proposed."""
    with begin_action(context) as action:
        return golden_edits.add(action, record, as_names(others), clean_note(note))


def preview_join(
    context: WorkspaceContext, ids: Sequence[str], choices: Choices
) -> RecordWithLineage:
    """The record that `join` would make. Nothing changes."""
    with begin_action(context) as action:
        return golden_edits.preview_join(action, ids, choices)


def join(context: WorkspaceContext, ids: Sequence[str], choices: Choices) -> PublishResult:
    """Make one record of these entities or golden records."""
    with begin_action(context) as action:
        return golden_edits.join(action, ids, choices)


def split(
    context: WorkspaceContext, record: str, entities: Names = None, *, note: str | None = None
) -> PublishResult:
    """Move these sources to a record of their own, or with none named, part them all."""
    with begin_action(context) as action:
        return golden_edits.split(action, record, as_names(entities), clean_note(note))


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
        vanished = records.count_vanished(connection, entity_type)
        unpublished = count_unpublished(connection, entity_type.name)
    warnings = records.warn_of_vanished(entity_type, vanished)
    warnings += records.warn_of_unpublished(unpublished)

    rows: records.Records = partial(records.stream_records, context.database, entity_type)
    if where or sort:
        rows = partial(iter, list_records(context, type, where=where, sort=sort))
    target = context.database.output_path(output) if isinstance(output, str | Path) else output
    ending = target.suffix[1:] if isinstance(target, Path) else ""
    if (format or ending).lower() not in records.CALENDAR_FORMATS:
        return warnings + context.write_table(records.as_table(entity_type, rows), target, format)

    text, calendar_warnings = records.as_calendar(entity_type, rows())
    if isinstance(target, Path):
        write_atomically(target, lambda draft: draft.write_bytes(text.encode()))
    else:
        target.write(text)
    return warnings + calendar_warnings
