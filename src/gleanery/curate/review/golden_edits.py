"""Commits merges to golden records, and edits a record: joins, splits and choices of value.

`choices` maps a field to the entity whose value it takes. `primary` is an entity for all fields.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import sqlalchemy as sa

from gleanery.core.errors import ConflictError, UsageError
from gleanery.core.text import counted, storable
from gleanery.curate.clusters import (
    ContradictionError,
    DisjointSets,
    Row,
    find_links_touching,
    link_ends,
)
from gleanery.curate.golden.records import explain_records, find_record
from gleanery.curate.golden.selection import PRIMARY
from gleanery.curate.review.actions import BulkAction, ReviewAction
from gleanery.curate.review.pairs import (
    find_links,
    mark_merged,
    plan_merges,
    require_approved,
    set_decision,
)
from gleanery.curate.schemas import PublishResult, RecordWithLineage
from gleanery.curate.similarity.links import ensure_links, select_unpublished
from gleanery.curate.type_store import find_type
from gleanery.store.batches import rows_where_in, write_batch
from gleanery.store.database import Database
from gleanery.store.schema import entities, entity_links, golden_records


class _CommitBatch(NamedTuple):
    link_ids: Sequence[str]
    only_marked: bool
    """If so, a link that was reopened since the plan is left out."""
    primary: str | None
    choices: Mapping[str, str]


def commit(
    bulk: BulkAction,
    link_ids: Sequence[str] | None,
    primary: str | None,
    choices: Mapping[str, str],
    type_name: str | None = None,
) -> PublishResult:
    """Publish these pairs, merging any that are pending. With none, publish all that are marked."""
    golden_ids: list[str] = []

    def publish(action: ReviewAction, batch: _CommitBatch) -> list[Row]:
        published, made = _publish_batch(action, batch)
        golden_ids.extend(made)
        return published

    planned = _plan_commit(bulk.database, link_ids, primary, choices, type_name)
    outcome = bulk.run(
        "commit", planned, publish, lambda _: _summarise_commit(bulk.counts.total(), golden_ids)
    )
    return {**outcome, "golden_ids": sorted(golden_ids)}


def preview(
    bulk: BulkAction,
    link_ids: Sequence[str] | None,
    primary: str | None,
    choices: Mapping[str, str],
) -> list[RecordWithLineage]:
    """The records that `commit` would make. It does the same work, and rolls it back."""
    records = []
    for number, batch in enumerate(_plan_commit(bulk.database, link_ids, primary, choices)):
        with write_batch(bulk.database, number) as connection:
            records += _preview_batch(ReviewAction(connection, bulk.user), batch)
    return records


def join(action: ReviewAction, ids: Sequence[str], choices: Mapping[str, str]) -> PublishResult:
    """Make one record of these entities or golden records."""
    published, golden_ids = _publish_batch(action, _plan_join(action, ids, choices))
    outcome = action.finish("commit", _summarise_commit(len(published), golden_ids), len(published))
    return {**outcome, "golden_ids": golden_ids}


def preview_join(
    action: ReviewAction, ids: Sequence[str], choices: Mapping[str, str]
) -> RecordWithLineage:
    with action.connection.begin_nested() as trial:
        (record,) = _preview_batch(action, _plan_join(action, ids, choices))
        trial.rollback()
    return record


def choose(
    action: ReviewAction, golden: str, primary: str | None, choices: Mapping[str, str]
) -> PublishResult:
    record = find_record(action.connection, golden)
    chosen = list(choices) if primary is None else ["the primary", *choices]
    if not chosen:
        raise UsageError("Name a primary entity, or choose an entity for a field.")
    _store_choices(action, [record.id], primary, choices)
    outcome = action.finish("choose", f"Chose {', '.join(chosen)} of {record.id}.", len(chosen))
    return {**outcome, "golden_ids": [record.id]}


def add(
    action: ReviewAction, golden: str, others: Sequence[str], note: str | None
) -> PublishResult:
    """Join entities, or whole golden records, to a record."""
    record = find_record(action.connection, golden)
    links = _ensure_joining_links(action, golden, others)
    count = len(mark_merged(action, links, note, commit=True))
    outcome = action.finish("add", f"Added {counted(count, 'source')} to {record.id}.", count, note)
    return {**outcome, "golden_ids": [find_record(action.connection, record.id).id]}


def split(
    action: ReviewAction, golden: str, entity_ids: Sequence[str], note: str | None
) -> PublishResult:
    """Move these entities to a record of their own. With none, give every source its own."""
    record = find_record(action.connection, golden)
    members, sources = _read_members(action, record.id), _find_sources(action, record.id)
    if unknown := [id for id in entity_ids if id not in sources]:
        raise UsageError(f"{unknown[0]!r} is not a source of {record.id}.")
    if len(sources) == 1:
        raise UsageError(f"{record.id} has one source, so there is nothing to split.")
    staying = [id for id in sources if id not in entity_ids]
    if not staying:
        raise UsageError("Name only the sources that leave, or none to part them all.")
    leaving = sorted(set(entity_ids))
    rest = [row.id for row in members if row.id not in leaving]
    parts = [rest, leaving] if leaving else [[id] for id in rest]
    _separate_parts(action, record.entity_type, parts, note)
    if record.anchor_id not in staying:  # the part that stays keeps the record's id
        action.change(golden_records, record, anchor_id=staying[0])
    count = 2 if leaving else len(sources)
    try:
        outcome = action.finish("split", f"Split {record.id} into {count:,} records.", count, note)
    except ContradictionError as error:
        raise ConflictError(
            f"Merges that are marked but not published still join {error.pair}. "
            "Commit or reopen them first."
        ) from error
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


def _separate_parts(
    action: ReviewAction, type_name: str, parts: list[list[str]], note: str | None
) -> None:
    """Dismiss the merges between parts, and add merges where a part would then fall apart."""
    part_of = {id: number for number, part in enumerate(parts) for id in part}
    within = DisjointSets()
    for link in find_links_touching(action.connection, part_of, entity_links.select()):
        a, b = link_ends(link)
        if link.curator_decision != "merged" or a not in part_of or b not in part_of:
            continue
        if part_of[a] != part_of[b]:
            set_decision(action, link, "dismissed", note, in_bulk=True)
            action.change(entity_links, link, committed=False)
        elif link.committed:
            within.join(a, b)
    gaps = [pair for part in parts for pair in pairwise(g[0] for g in within.partition(part))]
    for link in ensure_links(action.connection, type_name, gaps):
        if link.curator_decision == "pending":
            set_decision(action, link, "merged", None, in_bulk=True)
        action.change(entity_links, link, committed=True)


def _plan_commit(
    database: Database,
    link_ids: Sequence[str] | None,
    primary: str | None,
    choices: Mapping[str, str],
    type_name: str | None = None,
) -> list[_CommitBatch]:
    with database.read() as connection:
        if link_ids is None:
            links = list(connection.execute(select_unpublished(type_name)))
        else:
            links = find_links(connection, link_ids)
        chosen = [*choices.values(), primary] if primary else choices.values()
        first, *rest = plan_merges(connection, links, map(storable, chosen))
    only_marked = link_ids is None
    later = [_CommitBatch(batch, only_marked, None, {}) for batch in rest]
    return [_CommitBatch(first, only_marked, primary, choices), *later]


def _plan_join(
    action: ReviewAction, ids: Sequence[str], choices: Mapping[str, str]
) -> _CommitBatch:
    links = _ensure_joining_links(action, ids[0], ids[1:]) if ids else []
    if not links:
        raise UsageError("Choose two or more records that are not yet one.")
    return _CommitBatch([link.link_id for link in links], False, None, choices)


def _publish_batch(action: ReviewAction, batch: _CommitBatch) -> tuple[list[Row], list[str]]:
    """Returns the links that this publishes, and the ids of their golden records."""
    links = find_links(action.connection, batch.link_ids)
    if batch.only_marked:
        links = [link for link in links if link.curator_decision == "merged"]
    published = mark_merged(action, links, None, commit=True)
    action.apply()
    golden_ids = _find_golden_ids(action, [end for link in links for end in link_ends(link)])
    if batch.primary is not None or batch.choices:
        _store_choices(action, golden_ids, batch.primary, batch.choices)
    return published, golden_ids


def _preview_batch(action: ReviewAction, batch: _CommitBatch) -> list[RecordWithLineage]:
    action.quorum = 1
    with action.connection.begin_nested() as trial:
        records = explain_records(action.connection, _publish_batch(action, batch)[1])
        trial.rollback()
    return records


def _summarise_commit(count: int, golden_ids: Sequence[str]) -> str:
    return f"Published {counted(count, 'merge')} in {counted(len(golden_ids), 'golden record')}."


def _store_choices(
    action: ReviewAction, golden_ids: Sequence[str], primary: str | None, choices: Mapping[str, str]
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


def _find_golden_ids(action: ReviewAction, entity_ids: Sequence[str]) -> list[str]:
    query = sa.select(entities.c.golden_id).where(entities.c.review_status == "approved")
    rows = rows_where_in(action.connection, query, entities.c.id, entity_ids)
    return sorted({row.golden_id for row in rows})
