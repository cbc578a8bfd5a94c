"""Counts the workers that die under a job, so that one which kills them is not taken for ever."""

from typing import Any

import sqlalchemy as sa

from gleanery.core.limits import MAX_WORKER_DEATHS


def count_deaths(job: sa.Row[Any]) -> int:
    """Of a job that no live process holds: the workers lost since it last got any further."""
    return int(job.worker_deaths) + bool(job.background and job.lease_owner)


def must_run_apart(deaths: int, other_deaths: int) -> bool:
    """A job's last try is not spent beside another job that may be the one that kills."""
    return bool(deaths and other_deaths) and MAX_WORKER_DEATHS - 1 in (deaths, other_deaths)


def explain_deaths(job_id: str, deaths: int) -> str:
    return (
        f"The job's worker died {deaths} times while the job got no further, so it is not tried "
        "again. The cause may be too little memory. What it stored is kept, and "
        f"`gleanery jobs retry {job_id}` tries once more."
    )
