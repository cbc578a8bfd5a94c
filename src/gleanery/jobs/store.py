"""Reads and writes the jobs table and the jobs' logs. A running job writes through its lease."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal, cast, get_args

import sqlalchemy as sa
from typing_extensions import TypedDict

from gleanery.core.errors import GleaneryError, NotFoundError, UsageError
from gleanery.core.notices import Notice, NoticeJson, describe_notices
from gleanery.core.records import ResultPage, iso, new_id, utc_now
from gleanery.core.schemas import JsonObject
from gleanery.core.text import clean
from gleanery.core.urls.secrets import without_secrets
from gleanery.jobs.liveness import is_held, live_workers, running_jobs
from gleanery.store.batches import insert_rows, select_page
from gleanery.store.database import Database, clock
from gleanery.store.schema import job_log, jobs

Status = Literal["queued", "running", "completed", "failed", "cancelled"]
UNFINISHED = ("queued", "running")

_SUBJECT_ARGUMENTS = ("name", "url", "crawl_id", "label")
"""The first of these that a job has is shown as its subject."""


class JobTakenError(GleaneryError):
    """The job has ended, or another runner holds it."""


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
    """Whether it is for the workers to run."""
    parent_id: str | None
    progress: dict[str, Any] | None

    @classmethod
    def from_row(cls, row: sa.Row[Any]) -> "Job":
        return cls(**{name: getattr(row, name) for name in cls.__dataclass_fields__})


class ProgressInfo(TypedDict):
    summary: str
    fraction: float | None


class JobInfo(TypedDict):
    """A job as users see it."""

    id: str
    kind: str
    status: Status
    complete: bool | None
    stop_reason: str | None
    warnings: list[str]
    notices: list[NoticeJson]
    progress: ProgressInfo | None
    background: bool
    parent_id: str | None
    user_id: str
    subject: str | None
    runner: str | None
    cancel_requested: bool
    created_at: str | None
    finished_at: str | None


class JobWithResult(JobInfo):
    result: JsonObject


class JobLogLine(TypedDict):
    at: str | None
    message: str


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


def create_job(database: Database, user_id: str, kind: str, arguments: dict[str, Any]) -> str:
    """As `add_job`, in a transaction of its own."""
    with database.write() as connection:
        return add_job(connection, user_id, kind, arguments)


def copy_job(connection: sa.Connection, job: Job) -> str:
    return add_job(connection, job.user_id, job.kind, job.arguments)


def reopen(connection: sa.Connection, job_id: str) -> Job:
    """Queue a job again, even one that has ended, and return it as it was before."""
    row = connection.execute(jobs.select().where(jobs.c.id == job_id).with_for_update()).one()
    refuse_if_running(connection, row)
    update = jobs.update().where(jobs.c.id == job_id)
    connection.execute(
        update.values(
            status="queued",
            background=False,
            complete=None,
            stop_reason=None,
            finished_at=None,
            warnings=[],
            cancel_requested=False,
            lease_owner=None,
            lease_epoch=row.lease_epoch + 1,
            worker_deaths=0,
        )
    )
    return Job.from_row(row)


def hand_to_workers(connection: sa.Connection, job_id: str, log_message: str) -> None:
    """Mark the job for the background. A worker sees the mark once the transaction commits."""
    connection.execute(jobs.update().where(jobs.c.id == job_id).values(background=True))
    write_log(connection, job_id, log_message)


def request_cancel(connection: sa.Connection, job_id: str) -> None:
    """Ask whoever runs the job, now or next, to end it and its children."""
    family = jobs.update().where((jobs.c.id == job_id) | (jobs.c.parent_id == job_id))
    connection.execute(family.values(cancel_requested=True))


def lock_unfinished(connection: sa.Connection, job_id: str) -> sa.Row[Any]:
    """Lock the job's row and return it. Raises `JobTakenError` if the job has ended."""
    row = connection.execute(jobs.select().where(jobs.c.id == job_id).with_for_update()).first()
    if row is None or row.status not in UNFINISHED:
        raise JobTakenError(f"Job {job_id} has already ended ({row.status if row else 'deleted'}).")
    return row


def refuse_if_running(connection: sa.Connection, job: sa.Row[Any]) -> None:
    if is_held(job, clock(connection)):
        raise JobTakenError(f"Job {job.id} is running in process {job.lease_owner}.")


def get_job(
    database: Database, user_id: str, job_id: str, shared_kinds: Collection[str] = ()
) -> Job:
    """Raises `NotFoundError` unless the user may see the job."""
    query = jobs.select().where(jobs.c.id == job_id, is_visible_to(user_id, shared_kinds))
    with database.read() as connection:
        row = connection.execute(query).first()
    if row is None:
        raise NotFoundError(Notice(f"There is no job {job_id!r}.", "no_such_job"))
    return Job.from_row(row)


def is_visible_to(user_id: str, shared_kinds: Collection[str]) -> sa.ColumnElement[bool]:
    """A user sees their own jobs, and those of a shared kind that name no `owner`."""
    is_shared = jobs.c.kind.in_(shared_kinds) & jobs.c.arguments["owner"].as_string().is_(None)
    return sa.or_(jobs.c.user_id == user_id, is_shared)


def list_jobs(
    connection: sa.Connection,
    is_wanted: sa.ColumnElement[bool],
    status: str | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> ResultPage[JobInfo]:
    """The newest first. A job whose runner has died is shown as `queued`."""
    is_orphan = (jobs.c.status == "running") & jobs.c.id.not_in(running_jobs(connection))
    shown_status = sa.case((is_orphan, "queued"), else_=jobs.c.status)
    subjects = (jobs.c.arguments[key].as_string() for key in _SUBJECT_ARGUMENTS)
    query: sa.Select[Any] = sa.select(
        *jobs.c["id", "kind", "complete", "stop_reason", "warnings", "background", "parent_id"],
        *jobs.c["cancel_requested", "progress", "user_id", "created_at", "finished_at"],
        jobs.c.lease_owner.label("runner"),
        shown_status.label("status"),
        sa.func.coalesce(*subjects).label("subject"),
    ).where(is_wanted)
    if status is not None:
        query = query.where(_status_filter(shown_status, status))
    query = query.order_by(jobs.c.created_at.desc(), jobs.c.id.desc())
    return select_page(connection, query, limit, offset).each(_to_job_info)


def _status_filter(shown_status: sa.ColumnElement[str], status: str) -> sa.ColumnElement[bool]:
    filters: dict[str, sa.ColumnElement[bool]] = {
        name: shown_status == name for name in get_args(Status)
    }
    filters["interrupted"] = filters["queued"] & ~jobs.c.background
    filters["incomplete"] = filters["completed"] & ~jobs.c.complete
    if status not in filters:
        raise UsageError(f"A job cannot be {status!r}. Use {', '.join(filters)}.")
    return filters[status]


def _to_job_info(row: sa.Row[Any]) -> JobInfo:
    info = row._asdict() | {
        "notices": describe_notices(row.warnings),
        "subject": row.subject and without_secrets(row.subject),
        "runner": row.runner if row.status == "running" else None,
        "cancel_requested": row.cancel_requested and row.status in UNFINISHED,
        "created_at": iso(row.created_at),
        "finished_at": iso(row.finished_at),
    }
    return cast(JobInfo, info)


def list_workers(database: Database) -> list[str]:
    """The live workers, each as `PID@HOST`."""
    with database.read() as connection:
        return sorted(live_workers(connection).values())


def write_log(connection: sa.Connection, job_id: str, *messages: str) -> None:
    rows = [
        {"id": new_id("line"), "job_id": job_id, "at": utc_now(), "message": text}
        for text in (without_secrets(clean(message)) for message in messages)
    ]
    insert_rows(connection, job_log, rows)
