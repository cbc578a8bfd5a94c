"""Deletes a crawl and its pages. Entities, their provenance and all decisions stay."""

import sqlalchemy as sa

from gleanery.core.errors import UsageError
from gleanery.core.records import LOCAL_USER
from gleanery.core.urls import same_site
from gleanery.core.urls.secrets import find_secrets, redact
from gleanery.crawl.page_store import delete_pages
from gleanery.crawl.request import KIND
from gleanery.curate.entity_queries import DELETED
from gleanery.curate.extraction import job as extraction
from gleanery.jobs.liveness import running_jobs
from gleanery.jobs.store import Job, JobTakenError
from gleanery.store.schema import crawl_jobs, discovered_urls, jobs


def delete_crawl(connection: sa.Connection, user_id: str, crawl_id: str) -> int:
    """Returns the number of pages deleted. One that another crawl has too is kept."""
    own = jobs.select().where(jobs.c.id == crawl_id).with_for_update()
    crawl = Job.from_row(connection.execute(own).one())
    if user_id not in (crawl.user_id, LOCAL_USER):
        raise UsageError(f"This crawl is {crawl.user_id}'s. You can delete only your own.")
    extracts = (jobs.c.kind == extraction.KIND) & (
        jobs.c.arguments["crawl_id"].as_string() == crawl_id
    )
    _refuse_if_in_use(connection, crawl, extracts)
    count = _delete_addresses(connection, crawl_id)
    connection.execute(jobs.delete().where((jobs.c.id == crawl_id) | extracts))
    url = crawl.arguments["url"]
    left = {"status": DELETED, "seed_url": redact(url, find_secrets(url)), "search_term": None}
    connection.execute(crawl_jobs.update().where(crawl_jobs.c.id == crawl_id).values(left))
    return count


def _refuse_if_in_use(
    connection: sa.Connection, crawl: Job, extracts: sa.ColumnElement[bool]
) -> None:
    """A running crawl of the same site may be about to reuse the pages."""
    running = jobs.select().where(jobs.c.id.in_(running_jobs(connection)))
    for job in map(
        Job.from_row, connection.execute(running.where((jobs.c.kind == KIND) | extracts))
    ):
        if job.kind != KIND or _may_share_pages(job, crawl):
            raise JobTakenError(
                f"Job {job.id} is running, and uses this crawl's pages. Cancel it or let it end."
            )


def _may_share_pages(one: Job, other: Job) -> bool:
    if one.arguments.get("owner") != other.arguments.get("owner"):
        return False
    return any(same_site(a, b) for a in _sites(one) for b in _sites(other))


def _sites(crawl: Job) -> list[str]:
    return [url for url in (crawl.arguments["url"], (crawl.checkpoint or {}).get("home")) if url]


def _delete_addresses(connection: sa.Connection, crawl_id: str) -> int:
    known = discovered_urls.c
    # Another crawl's skipped address only points at a copy, which is no reason to keep that.
    is_held = known.status != "skipped"
    others = sa.select(known.page_hash).where(
        known.job_id != crawl_id, known.page_hash.is_not(None), is_held
    )
    own = sa.select(known.page_hash).where(known.job_id == crawl_id, known.page_hash.is_not(None))
    keys = connection.scalars(own.except_(others)).all()
    connection.execute(discovered_urls.delete().where(known.job_id == crawl_id))
    delete_pages(connection, keys)
    return len(keys)
