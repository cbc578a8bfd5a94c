"""Commits merges to golden records, and edits a record: joins, splits and choices of value."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import sqlalchemy as sa

from gleanery.context import WorkspaceContext
from gleanery.core.errors import ConflictError, UsageError
from gleanery.core.options import Names, as_names
from gleanery.core.text import counted, storable
from gleanery.curate.clusters import (
    DisjointSets,
    Row,
    all_ends,
    find_links_touching,
    link_ends,
    reword_contradiction,
)
from gleanery.curate.golden.records import explain_records, find_record
from gleanery.curate.golden.selection import PRIMARY
from gleanery.curate.review.actions import ReviewAction, begin_action
from gleanery.curate.review.pairs import mark_merged, plan_merges, require_approved, set_decision
from gleanery.curate.schemas import PublishResult, RecordWithLineage
from gleanery.curate.similarity.links import ensure_links, find_links, select_unpublished
from gleanery.curate.type_store import find_type
from gleanery.store.batches import rows_where_in, write_batch
from gleanery.store.schema import entities, entity_links, golden_records

Choices = Mapping[str, str]
"""For a field, the id of the entity whose value it takes."""

_STILL_JOINED = (
    "Merges that are marked but not published still join {pair}. Commit or reopen them first."
)


class _CommitBatch(NamedTuple):
    link_ids: Sequence[str]
    only_marked: bool
    """If so, a link that was reopened since the plan is left out."""
    primary: str | None = None
    choices: Choices | None = None


def commit(
    context: WorkspaceContext,
    links: Names = None,
    *,
    primary: str | None = None,
    choices: Choices | None = None,
) -> PublishResult:
    """Publish these pairs, or all that are marked. `choices` gives an entity by field."""
    return _commit(context, _plan_commit(context, links, primary, choices))


def publish_type(context: WorkspaceContext, type_name: str | None) -> PublishResult:
    """Publish all the marked pairs of a type."""
    return _commit(context, _plan_commit(context, None, None, None, type_name))


def preview(
    context: WorkspaceContext,
    links: Names = None,
    *,
    primary: str | None = None,
    choices: Choices | None = None,
) -> list[RecordWithLineage]:
    """The records that `commit` would make, with each field's candidates. Nothing changes."""
    records = []
    for number, batch in enumerate(_plan_commit(context, links, primary, choices)):
        with write_batch(context.database, number) as connection:
            records += _publish_and_roll_back(ReviewAction(context.user).begin(connection), batch)
    return records


def join(context: WorkspaceContext, ids: Sequence[str], choices: Choices) -> PublishResult:
    """Make one record of these entities or golden records."""
    with begin_action(context) as action:
        published, golden_ids = _publish_batch(action, _plan_join(action, ids, choices))
        summary = _summarise_commit(golden_ids, len(published))
        return {**action.finish("commit", summary, len(published)), "golden_ids": golden_ids}


def preview_join(
    context: WorkspaceContext, ids: Sequence[str], choices: Choices
) -> RecordWithLineage:
    """The record that `join` would make. Nothing changes."""
    with begin_action(context) as action:
        return _publish_and_roll_back(action, _plan_join(action, ids, choices))[0]


def choose(
    context: WorkspaceContext,
    record: str,
    *,
    primary: str | None = None,
    choices: Choices | None = None,
) -> PublishResult:
    """Say which source a record's values come from: for all fields, or field by field."""
    choices = choices or {}
    chosen = list(choices) if primary is None else ["the primary", *choices]
    with begin_action(context) as action:
        golden_id = find_record(action.connection, record).id
        if not chosen:
            raise UsageError("Name a primary entity, or choose an entity for a field.")
        _store_choices(action, [golden_id], primary, choices)
        summary = f"Chose {', '.join(chosen)} of {golden_id}."
        return {**action.finish("choose", summary, len(chosen)), "golden_ids": [golden_id]}


def add_sources(
    context: WorkspaceContext, record: str, others: Names, *, note: str | None = None
) -> PublishResult:
    """Merge entities or golden records into a record, whether or not they were proposed."""
    with begin_action(context, note) as action:
        golden_id = find_record(action.connection, record).id
        links = _ensure_joining_links(action, record, as_names(others))
        count = len(mark_merged(action, links, commit=True))
        outcome = action.finish("add", f"Added {counted(count, 'source')} to {golden_id}.", count)
        return {**outcome, "golden_ids": [find_record(action.connection, golden_id).id]}


def split(
    context: WorkspaceContext, record: str, entities: Names = None, *, note: str | None = None
) -> PublishResult:
    """Move these sources to a record of their own, or with none named, part them all."""
    leaving = sorted(set(as_names(entities)))
    with begin_action(context, note) as action, reword_contradiction(_STILL_JOINED):
        golden = find_record(action.connection, record)
        sources = _find_sources(action, golden.id)
        if unknown := [id for id in leaving if id not in sources]:
            raise UsageError(f"{unknown[0]!r} is not a source of {golden.id}.")
        if len(sources) == 1:
            raise UsageError(f"{golden.id} has one source, so there is nothing to split.")
        staying = [id for id in sources if id not in leaving]
        if not staying:
            raise UsageError("Name only the sources that leave, or none to part them all.")
        rest = [row.id for row in _read_members(action, golden.id) if row.id not in leaving]
        parts = [rest, leaving] if leaving else [[id] for id in rest]
        _separate_parts(action, golden.entity_type, parts)
        if golden.anchor_id not in staying:  # the part that stays keeps the record's id
            action.change(golden_records, golden, anchor_id=staying[0])
        count = 2 if leaving else len(sources)
        outcome = action.finish("split", f"Split {golden.id} into {count:,} records.", count)
        return {**outcome, "golden_ids": _find_golden_ids(action, sources)}


def _ensure_joining_links(action: ReviewAction, golden: str, others: Sequence[str]) -> list[Row]:
    """The links that, once merged, join `others` to the record. Missing ones are created."""
    record = find_record(action.connection, golden)
    host = _find_sources(action, record.id)[0]
    ids = [_find_sources(action, id)[0] if id.startswith("gold_") else id for id in others]
    joining = [row for row in action.rows(entities, ids, "entity") if row.golden_id != record.id]
    for row in joining:
        if row.entity_type != record.entity_type:
            raise UsageError(f"{row.id} is one of the {row.entity_type}, not {record.entity_type}.")
    require_approved(action.connection, ids)
    return ensure_links(action.connection, record.entity_type, [(host, row.id) for row in joining])


def _separate_parts(action: ReviewAction, type_name: str, parts: list[list[str]]) -> None:
    """Dismiss the merges between parts, and add merges where a part would then fall apart."""
    part_of = {id: number for number, part in enumerate(parts) for id in part}
    within = DisjointSets()
    for link in find_links_touching(action.connection, part_of, entity_links.select()):
        a, b = link_ends(link)
        if link.curator_decision != "merged" or a not in part_of or b not in part_of:
            continue
        if part_of[a] != part_of[b]:
            set_decision(action, link, "dismissed", action.note, in_bulk=True)
            action.change(entity_links, link, committed=False)
        elif link.committed:
            within.join(a, b)
    gaps = [pair for part in parts for pair in pairwise(g[0] for g in within.partition(part))]
    for link in ensure_links(action.connection, type_name, gaps):
        if link.curator_decision == "pending":
            set_decision(action, link, "merged", None, in_bulk=True)
        action.change(entity_links, link, committed=True)


def _plan_commit(
    context: WorkspaceContext,
    link_ids: Names,
    primary: str | None,
    choices: Choices | None,
    type_name: str | None = None,
) -> list[_CommitBatch]:
    chosen = [storable(id) for id in (*(choices or {}).values(), primary) if id]
    only_marked = link_ids is None
    with context.database.read() as connection:
        if only_marked:
            links = list(connection.execute(select_unpublished(type_name)))
        else:
            links = find_links(connection, as_names(link_ids))
        first, *rest = plan_merges(connection, links, chosen)
    later = [_CommitBatch(batch, only_marked) for batch in rest]
    return [_CommitBatch(first, only_marked, primary, choices), *later]


def _plan_join(action: ReviewAction, ids: Sequence[str], choices: Choices) -> _CommitBatch:
    links = _ensure_joining_links(action, ids[0], ids[1:]) if ids else []
    if not links:
        raise UsageError("Choose two or more records that are not yet one.")
    return _CommitBatch([link.link_id for link in links], only_marked=False, choices=choices)


def _commit(context: WorkspaceContext, planned: list[_CommitBatch]) -> PublishResult:
    action = ReviewAction(context.user)
    golden_ids: list[str] = []

    def publish(batch: _CommitBatch) -> list[Row]:
        published, made = _publish_batch(action, batch)
        golden_ids.extend(made)
        return published

    summarise = partial(_summarise_commit, golden_ids)
    outcome = action.run(context.database, "commit", planned, publish, summarise)
    return {**outcome, "golden_ids": sorted(golden_ids)}


def _publish_batch(action: ReviewAction, batch: _CommitBatch) -> tuple[list[Row], list[str]]:
    """Returns the links that this publishes, and the ids of their golden records."""
    links = find_links(action.connection, batch.link_ids)
    if batch.only_marked:
        links = [link for link in links if link.curator_decision == "merged"]
    published = mark_merged(action, links, commit=True)
    action.apply()
    golden_ids = _find_golden_ids(action, all_ends(links))
    if batch.primary is not None or batch.choices:
        _store_choices(action, golden_ids, batch.primary, batch.choices or {})
    return published, golden_ids


def _publish_and_roll_back(action: ReviewAction, batch: _CommitBatch) -> list[RecordWithLineage]:
    action.quorum = 1
    records = explain_records(action.connection, _publish_batch(action, batch)[1])
    action.connection.rollback()
    return records


def _summarise_commit(golden_ids: Sequence[str], count: int) -> str:
    return f"Published {counted(count, 'merge')} in {counted(len(golden_ids), 'golden record')}."


def _store_choices(
    action: ReviewAction, golden_ids: Sequence[str], primary: str | None, choices: Choices
) -> None:
    wanted = dict(choices)
    if primary is not None:
        wanted[PRIMARY] = primary
    for row in action.rows(entities, wanted.values(), "entity"):
        if row.golden_id not in golden_ids or row.review_status != "approved":
            raise UsageError(f"{row.id} is not among the sources, so it cannot be chosen.")
        keys = [key for key, entity_id in wanted.items() if entity_id == row.id]
        for key in keys:
            if key in choices and key not in row.fields:
                find_type(action.connection, row.entity_type).field(key)  # raises if it is unknown
                raise UsageError(f"{row.id} has no {key} to choose.")
        marks = dict.fromkeys(keys, action.now.isoformat(timespec="microseconds"))
        action.change(entities, row, preferred=(row.preferred or {}) | marks)
    action.apply()
    for name, entity_id in choices.items():
        record = find_record(action.connection, entity_id)
        if name == find_type(action.connection, record.entity_type).field_for("endDate"):
            (chosen,) = action.rows(entities, [entity_id], "entity")
            if record.fields.get(name) != chosen.fields[name]:
                raise UsageError(f"The {name} of {entity_id} would be before the record's start.")


def _read_members(action: ReviewAction, golden_id: str) -> list[Row]:
    query = entities.select().where(entities.c.golden_id == golden_id)
    return sorted(action.connection.execute(query), key=lambda row: row.id)


def _find_sources(action: ReviewAction, golden: str) -> list[str]:
    """The ids of a record's approved entities, oldest first."""
    members = _read_members(action, find_record(action.connection, golden).id)
    if approved := [row.id for row in members if row.review_status == "approved"]:
        return approved
    raise ConflictError(f"{golden} is withdrawn: none of its sources is approved.")


def _find_golden_ids(action: ReviewAction, entity_ids: Iterable[str]) -> list[str]:
    query = sa.select(entities.c.golden_id).where(entities.c.review_status == "approved")
    rows = rows_where_in(action.connection, query, entities.c.id, entity_ids)
    return sorted({row.golden_id for row in rows})
