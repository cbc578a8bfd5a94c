"""Jobs as they are stored."""

from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from gleanery.core.errors import GleaneryError, NotFoundError
from gleanery.core.records import new_id, utc_now
from gleanery.jobs import log
from gleanery.store.database import Database
from gleanery.store.schema import jobs

Status = Literal["queued", "running", "completed", "failed", "cancelled"]
UNFINISHED = ("queued", "running")

_SHARED_KINDS = ("crawl", "extract", "import", "similarity", "collect", "classify")


class JobTakenError(GleaneryError):
    """The job is finished, or is another runner's."""


@dataclass(frozen=True)
class Job:
    id: str
    user_id: str
    kind: str
    status: Status
    arguments: dict[str, Any]
    checkpoint: dict[str, Any] | None
    complete: bool | None
    stop_reason: str | None
    warnings: list[str]
    background: bool
    """Whether it is for the workers."""
    parent_id: str | None
    progress: dict[str, Any] | None

    @classmethod
    def of(cls, row: sa.Row[Any]) -> "Job":
        return cls(**{name: getattr(row, name) for name in cls.__dataclass_fields__})


def create_job(database: Database, user_id: str, kind: str, arguments: dict[str, Any]) -> str:
    with database.write() as connection:
        return add_job(connection, user_id, kind, arguments)


def add_job(
    connection: sa.Connection,
    user_id: str,
    kind: str,
    arguments: dict[str, Any],
    *,
    parent_id: str | None = None,
) -> str:
    job_id = new_id("job")
    connection.execute(
        jobs.insert().values(
            id=job_id,
            user_id=user_id,
            kind=kind,
            status="queued",
            arguments=arguments,
            warnings=[],
            cancel_requested=False,
            lease_epoch=0,
            parent_id=parent_id,
            created_at=utc_now(),
        )
    )
    return job_id


def add_job_once(
    connection: sa.Connection, user_id: str, kind: str, arguments: dict[str, Any]
) -> tuple[str, bool]:
    """The id of a job for the workers that does this, and whether it had to be made."""
    alike = jobs.select().where(jobs.c.user_id == user_id, jobs.c.kind == kind, jobs.c.background)
    for row in connection.execute(alike.where(jobs.c.status.in_(UNFINISHED))).all():
        if row.arguments == arguments:
            return row.id, False
    return add_job(connection, user_id, kind, arguments), True


def delete_job(database: Database, job_id: str) -> None:
    with database.write() as connection:
        connection.execute(jobs.delete().where(jobs.c.id == job_id))


def add_copy(connection: sa.Connection, job: Job) -> str:
    return add_job(connection, job.user_id, job.kind, job.arguments)


def locked_if_unfinished(connection: sa.Connection, job_id: str) -> sa.Row[Any]:
    row = connection.execute(jobs.select().where(jobs.c.id == job_id).with_for_update()).first()
    if row is None or row.status not in UNFINISHED:
        raise JobTakenError(f"Job {job_id} has already ended ({row.status if row else 'deleted'}).")
    return row


def hand_to_workers(connection: sa.Connection, job_id: str, why: str) -> None:
    connection.execute(jobs.update().where(jobs.c.id == job_id).values(background=True))
    log.note(connection, job_id, why)


def is_visible_to(user_id: str) -> sa.ColumnElement[bool]:
    """Curation and collecting are the whole workspace's, unless the job names an `owner`."""
    is_shared = jobs.c.kind.in_(_SHARED_KINDS) & jobs.c.arguments["owner"].as_string().is_(None)
    return sa.or_(jobs.c.user_id == user_id, is_shared)


def get_job(database: Database, user_id: str, job_id: str) -> Job:
    with database.read() as connection:
        query = jobs.select().where(jobs.c.id == job_id, is_visible_to(user_id))
        row = connection.execute(query).first()
    if row is None:
        raise NotFoundError(f"There is no job {job_id!r}. `gleanery jobs` lists them.")
    return Job.of(row)


def unfinished_jobs(database: Database, user_id: str, *, parent_id: str | None = None) -> list[str]:
    query = sa.select(jobs.c.id).where(jobs.c.user_id == user_id, jobs.c.status.in_(UNFINISHED))
    query = query if parent_id is None else query.where(jobs.c.parent_id == parent_id)
    with database.read() as connection:
        return list(connection.scalars(query.order_by(jobs.c.created_at)))


def request_cancel(database: Database, job_id: str) -> None:
    """Ask whoever runs the job, now or next, to end it and its children."""
    family = jobs.update().where((jobs.c.id == job_id) | (jobs.c.parent_id == job_id))
    with database.write() as connection:
        connection.execute(family.values(cancel_requested=True))
