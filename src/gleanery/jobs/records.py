"""Jobs as they are stored."""

from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from gleanery.core.errors import NotFoundError
from gleanery.core.records import new_id, utc_now
from gleanery.store.database import Database
from gleanery.store.schema import jobs

Status = Literal["queued", "running", "completed", "failed", "cancelled"]
UNFINISHED = ("queued", "running")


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

    @classmethod
    def of(cls, row: sa.Row[Any]) -> "Job":
        return cls(**{name: getattr(row, name) for name in cls.__dataclass_fields__})


def create_job(database: Database, user_id: str, kind: str, arguments: dict[str, Any]) -> str:
    with database.write() as connection:
        return add_job(connection, user_id, kind, arguments)


def add_job(connection: sa.Connection, user_id: str, kind: str, arguments: dict[str, Any]) -> str:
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
            created_at=utc_now(),
        )
    )
    return job_id


def get_job(database: Database, user_id: str, job_id: str) -> Job:
    with database.read() as connection:
        query = jobs.select().where(jobs.c.id == job_id, jobs.c.user_id == user_id)
        row = connection.execute(query).first()
    if row is None:
        raise NotFoundError(f"There is no job {job_id!r}.")
    return Job.of(row)


def unfinished_jobs(database: Database, user_id: str) -> list[str]:
    query = sa.select(jobs.c.id).where(jobs.c.user_id == user_id, jobs.c.status.in_(UNFINISHED))
    with database.read() as connection:
        return list(connection.scalars(query.order_by(jobs.c.created_at)))


def request_cancel(database: Database, job_id: str) -> None:
    """Ask whoever runs the job, now or next, to end it."""
    with database.write() as connection:
        connection.execute(jobs.update().where(jobs.c.id == job_id).values(cancel_requested=True))
