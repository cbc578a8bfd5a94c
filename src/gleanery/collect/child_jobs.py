"""Spreads a run over the workers: child jobs take from the same backlog, within the same limit."""

from typing import Any

import sqlalchemy as sa

from gleanery.collect.request import TABLES, CollectCounts, CollectRequest
from gleanery.core.records import utc_now
from gleanery.jobs.liveness import live_workers, running_jobs
from gleanery.jobs.store import UNFINISHED, Job, add_job, hand_to_workers
from gleanery.store.schema import jobs


def start_child_jobs(
    connection: sa.Connection, job: Job, request: CollectRequest, tasks: int
) -> None:
    """Queue one for each other worker, as far as there is work for them."""
    if job.background and job.parent_id is None:
        wanted = min(len(live_workers(connection)), tasks // request.workers) - 1
        started = sum(row.status in UNFINISHED for row in _other_jobs(connection, job))
        for _ in range(wanted - started):
            child = add_job(connection, job.user_id, job.kind, job.arguments, parent_id=job.id)
            hand_to_workers(connection, child, f"Queued to help {job.id}.")


def count_taken_by_others(connection: sa.Connection, job: Job, request: CollectRequest) -> int:
    """How much of the limit the other jobs of the run have used, or are using."""
    if not (others := _other_jobs(connection, job)):
        return 0
    table, running = TABLES[request.phase], set(running_jobs(connection))
    is_taken = table.c.taken_by.in_([row.id for row in others if row.id in running])
    held = connection.execute(sa.select(sa.func.count()).where(is_taken)).scalar_one()
    return held + sum(CollectCounts(**row.checkpoint or {}).tried for row in others)


def are_others_running(connection: sa.Connection, job: Job) -> bool:
    return not {row.id for row in _other_jobs(connection, job)}.isdisjoint(running_jobs(connection))


def end_child_jobs(connection: sa.Connection, job: Job, own: CollectCounts) -> CollectCounts:
    """End the child jobs that have not ended, and return the counts of the whole run."""
    unfinished = jobs.update().where(jobs.c.parent_id == job.id, jobs.c.status.in_(UNFINISHED))
    ending = {"status": "completed", "complete": True, "stop_reason": "not_needed"}
    connection.execute(
        unfinished.values(
            **ending, finished_at=utc_now(), lease_owner=None, lease_epoch=jobs.c.lease_epoch + 1
        )
    )
    totals = own.model_dump()
    for row in _other_jobs(connection, job):
        totals = {name: totals[name] + part for name, part in CollectCounts(**row.checkpoint or {})}
    return CollectCounts(**totals)


def _other_jobs(connection: sa.Connection, job: Job) -> list[sa.Row[Any]]:
    """The run's other jobs: this job's parent and siblings, or its children."""
    root = job.parent_id or job.id
    query = sa.select(*jobs.c["id", "status", "checkpoint"]).where(jobs.c.id != job.id)
    return list(connection.execute(query.where((jobs.c.id == root) | (jobs.c.parent_id == root))))
