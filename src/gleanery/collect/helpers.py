"""Spreads a run over the workers: child jobs take from the same backlog, within the same limit."""

from typing import Any

import sqlalchemy as sa

from gleanery.collect.request import TABLES, Checkpoint, Request
from gleanery.core.records import utc_now
from gleanery.jobs.liveness import live_workers, running_jobs
from gleanery.jobs.store import UNFINISHED, Job, add_job, hand_to_workers
from gleanery.store.schema import jobs


def call_helpers(connection: sa.Connection, job: Job, request: Request, tasks: int) -> None:
    """One for each other worker, as far as there is work."""
    if job.background and job.parent_id is None:
        wanted = min(len(live_workers(connection)), tasks // request.workers) - 1
        called = sum(row.status in UNFINISHED for row in _relatives(connection, job))
        for _ in range(wanted - called):
            helper = add_job(connection, job.user_id, job.kind, job.arguments, parent_id=job.id)
            hand_to_workers(connection, helper, f"Queued to help {job.id}.")


def taken_by_relatives(connection: sa.Connection, job: Job, request: Request) -> int:
    """How much of the limit the other jobs of the run have used, or are using."""
    if not (relatives := _relatives(connection, job)):
        return 0
    table, running = TABLES[request.phase], set(running_jobs(connection))
    is_taken = table.c.taken_by.in_([row.id for row in relatives if row.id in running])
    held = connection.execute(sa.select(sa.func.count()).where(is_taken)).scalar_one()
    return held + sum(Checkpoint(**row.checkpoint or {}).tried for row in relatives)


def are_at_work(connection: sa.Connection, job: Job) -> bool:
    return not {row.id for row in _relatives(connection, job)}.isdisjoint(running_jobs(connection))


def dismiss(connection: sa.Connection, job: Job, own: Checkpoint) -> Checkpoint:
    """End the helpers that have not ended, and return what the whole run has done."""
    unfinished = jobs.update().where(jobs.c.parent_id == job.id, jobs.c.status.in_(UNFINISHED))
    ending = {"status": "completed", "complete": True, "stop_reason": "not_needed"}
    connection.execute(
        unfinished.values(
            **ending, finished_at=utc_now(), lease_owner=None, lease_epoch=jobs.c.lease_epoch + 1
        )
    )
    totals = own.model_dump()
    for row in _relatives(connection, job):
        totals = {name: totals[name] + part for name, part in Checkpoint(**row.checkpoint or {})}
    return Checkpoint(**totals)


def _relatives(connection: sa.Connection, job: Job) -> list[sa.Row[Any]]:
    head = job.parent_id or job.id
    query = sa.select(*jobs.c["id", "status", "checkpoint"]).where(jobs.c.id != job.id)
    return list(connection.execute(query.where((jobs.c.id == head) | (jobs.c.parent_id == head))))
