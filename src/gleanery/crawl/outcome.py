"""A crawl as its caller sees it: its progress, and how it came out."""

from dataclasses import dataclass

import sqlalchemy as sa

from gleanery.crawl.queries import counts_of
from gleanery.jobs.outcomes import describe_ending
from gleanery.jobs.store import Job
from gleanery.store.schema import crawl_jobs


@dataclass(frozen=True)
class Crawl:
    """The outcome of a crawl, or of extracting from one again."""

    job_id: str
    crawl_id: str
    """The crawl that the pages and entities belong to. It is `job_id`, except after `extract`."""
    url: str
    status: str
    """The job's: `completed`, `failed`, `cancelled`, or `queued` if it was interrupted."""
    complete: bool
    stop_reason: str
    warnings: list[str]
    pages: int
    reused: int
    """How many of the pages an earlier crawl had stored, and were not asked for."""
    failed: int
    skipped: int
    left: int
    """How many addresses are still waiting."""
    extraction_errors: int
    entities: dict[str, int]
    """How many there are of each type."""


def crawl_of(connection: sa.Connection, job: Job) -> Crawl:
    crawl_id = job.arguments.get("crawl_id", job.id)
    url = sa.select(crawl_jobs.c.seed_url).where(crawl_jobs.c.id == crawl_id)
    return Crawl(
        job.id,
        crawl_id,
        connection.execute(url).scalar_one(),
        job.status,
        bool(job.complete),
        *describe_ending(job),
        **counts_of(connection, crawl_id),
    )
