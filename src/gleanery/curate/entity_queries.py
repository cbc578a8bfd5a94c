"""Finds entities and the crawls or imports that they came from, and describes them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

import sqlalchemy as sa

from gleanery.core.entities.types import EntityType
from gleanery.core.errors import NotFoundError, UsageError
from gleanery.core.records import ResultPage, iso
from gleanery.core.text import suggest
from gleanery.curate.schemas import EntityInfo, ReviewPageInfo
from gleanery.curate.type_store import all_types, find_type
from gleanery.store.batches import select_page
from gleanery.store.schema import crawl_jobs, entities, job_entities, observations

STATUSES = ("pending_review", "approved", "rejected")
DELETED = "deleted"
"""The status of a deleted crawl. Its row stays, so that its entities still name it."""

ENTITY_QUERY = sa.select(
    entities, *observations.c["method", "confidence", "source_text", "flags"]
).join(observations, observations.c.id == entities.c.observation_id)

"""Each entity, with how its current observation was read."""


@dataclass(frozen=True)
class EntityFilter:
    """Which entities to list or decide. Every condition that is set must hold."""

    types: tuple[str, ...] = ()
    job: str | None = None
    pages: tuple[str, ...] = ()
    status: str | None = None
    """A review status, `vanished`, or `changed` for those that have changed since approval."""

    def conditions(self, connection: sa.Connection) -> list[sa.ColumnElement[bool]]:
        found: list[sa.ColumnElement[bool]] = []
        if self.types:
            names = [find_type(connection, name).name for name in self.types]
            found.append(entities.c.entity_type.in_(names))
        if self.job is not None:
            found.append(entities.c.id.in_(select_job_entities(connection, self.job)))
        if self.pages:
            found.append(entities.c.page_url.in_(self.pages))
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


def select_job_entities(connection: sa.Connection, job_id: str) -> sa.Select[Any]:
    if not connection.scalar(sa.select(sa.exists().where(crawl_jobs.c.id == job_id))):
        raise NotFoundError(f"There is no crawl or import {job_id!r}.")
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


def list_entities(
    connection: sa.Connection, selection: EntityFilter, limit: int | None = None, offset: int = 0
) -> ResultPage[EntityInfo]:
    query = ENTITY_QUERY.where(*selection.conditions(connection))
    types = all_types(connection)
    rows = select_page(connection, query.order_by(*entities.c["page_url", "id"]), limit, offset)
    return rows.each(lambda row: entity_json(row, types[row.entity_type]))


def find_entity(connection: sa.Connection, entity_id: str) -> EntityInfo:
    row = connection.execute(ENTITY_QUERY.where(entities.c.id == entity_id)).first()
    if row is None:
        raise NotFoundError(f"There is no entity {entity_id!r}.")
    jobs = sa.select(job_entities.c.job_id).where(job_entities.c.entity_id == entity_id)
    entity = entity_json(row, find_type(connection, row.entity_type))
    entity["job_ids"] = sorted(connection.scalars(jobs))
    return entity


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


def list_pages(connection: sa.Connection, selection: EntityFilter) -> list[ReviewPageInfo]:
    """Each page that has such entities, with their numbers by review status and by type."""
    key = entities.c["page_url", "entity_type", "review_status", "changed_since_review"]
    query = sa.select(*key, sa.func.count()).where(*selection.conditions(connection))
    pages: dict[str, dict[str, Any]] = {}
    for row in connection.execute(query.group_by(*key)):
        url, type_name, status, changed, count = tuple[Any, ...](row)
        page = pages.setdefault(
            url, {"page_url": url, **dict.fromkeys((*STATUSES, "changed"), 0), "types": {}}
        )
        page[status] += count
        if changed:
            page["changed"] += count
        page["types"][type_name] = page["types"].get(type_name, 0) + count
    return [cast(ReviewPageInfo, pages[url]) for url in sorted(pages)]


def describe_entities(connection: sa.Connection, rows: Sequence[sa.Row[Any]]) -> str:
    """One entity by its name, and several by their numbers, as in `3 artists and 1 gallery`."""
    if len(rows) == 1:
        entity_type = all_types(connection)[rows[0].entity_type]
        return f"the {entity_type.noun} {rows[0].fields.get(entity_type.label, rows[0].id)!r}"
    return describe_counts(connection, Counter(row.entity_type for row in rows))


def describe_counts(connection: sa.Connection, counts: Mapping[str, int]) -> str:
    types = all_types(connection)
    parts = [types[name].counted(count) for name, count in counts.items()]
    if len(parts) > 1:
        return f"{', '.join(parts[:-1])} and {parts[-1]}"
    return parts[0] if parts else "nothing"
