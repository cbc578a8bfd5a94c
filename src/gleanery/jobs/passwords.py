"""The passwords that jobs were given. A job's row is stored, so they stay in this process."""

import sqlalchemy as sa

from gleanery.jobs.liveness import this_process
from gleanery.jobs.store import UNFINISHED
from gleanery.store.database import Database
from gleanery.store.schema import jobs

_by_job: dict[str, str] = {}


def hold(database: Database, job_id: str, password: str) -> None:
    """Keep it until the job has ended. The workers of other processes then leave the job alone."""
    drop_ended(database)
    _by_job[job_id] = password
    with database.write() as connection:
        connection.execute(
            jobs.update().where(jobs.c.id == job_id).values(pinned_to=this_process())
        )


def find(job_id: str) -> str | None:
    return _by_job.get(job_id)


def drop(job_id: str) -> None:
    _by_job.pop(job_id, None)


def drop_ended(database: Database) -> None:
    if held := list(_by_job):
        query = sa.select(jobs.c.id).where(jobs.c.id.in_(held), jobs.c.status.not_in(UNFINISHED))
        with database.read() as connection:
            for job_id in connection.scalars(query):
                drop(job_id)
