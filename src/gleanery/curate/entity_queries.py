"""Finds entities and the crawls or imports that they came from, and describes them."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, cast, get_args

import sqlalchemy as sa

from gleanery.context import WorkspaceContext
from gleanery.core.entities.types import EntityType
from gleanery.core.errors import NotFoundError, UsageError
from gleanery.core.options import Names, as_names
from gleanery.core.records import ResultPage, check_window, iso
from gleanery.core.text import storable, suggest
from gleanery.curate.schemas import EntityInfo, ReviewPageInfo, ReviewStatus
from gleanery.curate.type_store import all_types, find_type
from gleanery.store.batches import rows_where_in, select_page
from gleanery.store.schema import crawl_jobs, entities, job_entities, observations

STATUSES = get_args(ReviewStatus)
DELETED = "deleted"
"""The status of a deleted crawl. Its row stays, so that its entities still name it."""

ENTITY_QUERY = sa.select(
    entities, *observations.c["method", "confidence", "source_text", "flags"]
).join(observations, observations.c.id == entities.c.observation_id)
"""Each entity, with how its current observation was read."""


class EntityFilter(NamedTuple):
    """Which entities to list or decide. Every condition that is set must hold."""

    types: Names = None
    job_id: str | None = None
    pages: Names = None
    status: str | None = None
    """A review status, `vanished`, or `changed` for those that have changed since approval."""

    def conditions(self, connection: sa.Connection) -> list[sa.ColumnElement[bool]]:
        found: list[sa.ColumnElement[bool]] = []
        if names := [find_type(connection, name).name for name in as_names(self.types)]:
            found.append(entities.c.entity_type.in_(names))
        if self.job_id:
            found.append(entities.c.id.in_(select_job_entities(self.job_id)))
        if pages := as_names(self.pages):
            found.append(entities.c.page_url.in_(pages))
        if self.status == "changed":
            found.append(entities.c.changed_since_review)
        elif self.status == "vanished":
            found.append(entities.c.vanished_at.is_not(None))
        elif self.status is not None:
            status = "pending_review" if self.status == "pending" else self.status
            if status not in STATUSES:
                hint = suggest(status, (*STATUSES, "changed", "vanished"))
                raise UsageError(f"There is no review status {status!r}. {hint}")
            found.append(entities.c.review_status == status)
        return found


def list_entities(
    context: WorkspaceContext,
    type: Names = None,
    *,
    job: str | None = None,
    page: Names = None,
    status: str | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> ResultPage[EntityInfo]:
    """Extracted entities, page by page, each with its fields at the top level."""
    wanted = EntityFilter(type, resolve_job(context, job), page, status)
    query = ENTITY_QUERY.order_by(*entities.c["page_url", "id"])
    with context.database.read() as connection:
        query = query.where(*wanted.conditions(connection))
        rows = select_page(connection, query, *check_window(limit, offset))
        types = all_types(connection)
    return rows.each(lambda row: entity_json(row, types[row.entity_type]))


def get_entity(context: WorkspaceContext, entity: str) -> EntityInfo:
    with context.database.read() as connection:
        (row,) = find_rows(connection, ENTITY_QUERY, [entity], "entity")
        jobs = sa.select(job_entities.c.job_id).where(job_entities.c.entity_id == entity)
        found = entity_json(row, find_type(connection, row.entity_type))
        return {**found, "job_ids": sorted(connection.scalars(jobs))}


def list_pages(
    context: WorkspaceContext, type: Names = None, *, job: str | None = None
) -> list[ReviewPageInfo]:
    """The pages that have entities, with their numbers by review status and by type."""
    wanted = EntityFilter(type, resolve_job(context, job))
    key = entities.c["page_url", "entity_type", "review_status", "changed_since_review"]
    query = sa.select(*key, sa.func.count()).group_by(*key)
    with context.database.read() as connection:
        rows: Sequence[Any] = connection.execute(query.where(*wanted.conditions(connection))).all()
    pages: dict[str, dict[str, Any]] = {}
    zeros = dict.fromkeys((*STATUSES, "changed"), 0)
    for url, type_name, status, changed, count in rows:
        page = pages.setdefault(url, {"page_url": url, **zeros, "types": {}})
        page[status] += count
        if changed:
            page["changed"] += count
        page["types"][type_name] = page["types"].get(type_name, 0) + count
    return [cast(ReviewPageInfo, pages[url]) for url in sorted(pages)]


def find_rows(
    connection: sa.Connection, query: sa.Select[Any], ids: Collection[str], noun: str
) -> list[sa.Row[Any]]:
    """The rows with these ids in the query's first column, in order. A missing one is an error."""
    if others := [id for id in ids if not isinstance(id, str)]:
        raise UsageError(f"An id is needed here, not an object of type {type(others[0]).__name__}.")
    rows = rows_where_in(connection, query, query.selected_columns[0], map(storable, ids))
    found = {row[0]: row for row in rows}
    if missing := [id for id in ids if id not in found]:
        raise NotFoundError(f"There is no {noun} {missing[0]!r}.")
    return [found[id] for id in dict.fromkeys(ids)]


def count_rows(connection: sa.Connection, query: sa.Select[Any]) -> int:
    counting = sa.select(sa.func.count()).select_from(query.order_by(None).subquery())
    return connection.execute(counting).scalar_one()


def select_job_entities(job_id: str) -> sa.Select[Any]:
    return sa.select(job_entities.c.entity_id).where(job_entities.c.job_id == job_id)


def is_visible_to(user_id: str) -> sa.ColumnElement[bool]:
    """The condition for the crawls and imports that this user can see."""
    is_open = ~crawl_jobs.c.private | (crawl_jobs.c.user_id == user_id)
    return is_open & (crawl_jobs.c.status != DELETED)


def find_job(
    connection: sa.Connection, reference: str, user_id: str, *, any_by_id: bool = False
) -> str:
    """The id of a crawl or an import, given its id, its start URL or `latest`.

    A URL means the newest job that started there. With `any_by_id`, an id also finds a private or
    deleted job, since entities in review still name those.
    """
    has_id, wanted = crawl_jobs.c.id == reference, is_visible_to(user_id)
    if reference != "latest":
        wanted &= has_id | crawl_jobs.c.seed_url.in_([reference, f"{reference}/"])
    query = sa.select(crawl_jobs.c.id).where(wanted | has_id if any_by_id else wanted)
    job_id: str | None = connection.scalar(query.order_by(crawl_jobs.c.created_at.desc()).limit(1))
    if job_id is None:
        raise NotFoundError(f"There is no crawl or import {reference!r}.")
    return job_id


def resolve_job(context: WorkspaceContext, job: str | None) -> str | None:
    """The id of a crawl or an import. Only its id names another user's private crawl."""
    if job is None:
        return None
    with context.database.read() as connection:
        return find_job(connection, job, context.user, any_by_id=True)


def entity_json(row: sa.Row[Any], entity_type: EntityType) -> EntityInfo:
    """A row of `ENTITY_QUERY`, with the entity's fields at the top level."""
    entity = {
        "id": row.id,
        "entity_type": row.entity_type,
        **dict.fromkeys(entity_type.fields),
        **row.fields,
        "page_url": row.page_url,
        "method": row.method,
        "confidence": row.confidence,
        "source_text": row.source_text,
        "flags": row.flags,
        "extracted": row.extracted,
        "edits": row.edits,
        "review_status": row.review_status,
        "reviewed_at": iso(row.reviewed_at),
        "reviewed_by": row.reviewed_by,
        "auto_reviewed": row.auto_reviewed,
        "changed_since_review": row.changed_since_review,
        "vanished_at": iso(row.vanished_at),
        "golden_id": row.golden_id if row.review_status == "approved" else None,
        "created_at": iso(row.created_at),
        "updated_at": iso(row.updated_at),
    }
    return cast(EntityInfo, entity)


def describe_entity(connection: sa.Connection, row: sa.Row[Any]) -> str:
    entity_type = all_types(connection)[row.entity_type]
    return f"the {entity_type.noun} {row.fields.get(entity_type.label, row.id)!r}"
