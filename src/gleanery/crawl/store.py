"""Creates a crawl's job, keeps its status in step, reopens it for a retry, and deletes it."""

import sqlalchemy as sa

from gleanery.core.errors import UsageError
from gleanery.core.notices import Notice, load_notice
from gleanery.core.records import LOCAL_USER, utc_now
from gleanery.core.urls import same_site
from gleanery.core.urls.secrets import find_secrets, redact
from gleanery.crawl.frontier import RETRIED
from gleanery.crawl.page_store import delete_pages
from gleanery.crawl.request import KIND, NOT_SHARED, CrawlCheckpoint, CrawlRequest, SitemapState
from gleanery.curate.entity_queries import DELETED, find_job
from gleanery.curate.extraction import job as extraction
from gleanery.curate.extraction.job import ExtractionState
from gleanery.jobs.liveness import running_jobs
from gleanery.jobs.store import Job, JobTakenError, add_job, reopen
from gleanery.store.schema import crawl_jobs, discovered_urls, jobs


def create_crawl(connection: sa.Connection, user_id: str, request: CrawlRequest) -> str:
    job_id = add_job(connection, user_id, KIND, request.model_dump(mode="json"))
    connection.execute(
        crawl_jobs.insert().values(
            id=job_id,
            user_id=user_id,
            kind=KIND,
            seed_url=request.url,
            status="queued",
            max_pages=request.max_pages,
            search_term=request.search_term,
            include_subdomains=request.include_subdomains,
            created_at=utc_now(),
            private=request.owner is not None,
            shared=request.owner is None or request.extraction is not None,
        )
    )
    return job_id


def find_crawl(connection: sa.Connection, user_id: str, reference: str) -> str:
    """As `find_job`, but an import will not do."""
    job_id = find_job(connection, reference, user_id)
    kind = connection.scalar(sa.select(crawl_jobs.c.kind).where(crawl_jobs.c.id == job_id))
    if kind != KIND:
        raise UsageError(f"{job_id} is the import of a {kind}, and has no pages. Name a crawl.")
    return job_id


def read_request(connection: sa.Connection, crawl_id: str) -> CrawlRequest:
    query = sa.select(jobs.c.arguments).where(jobs.c.id == crawl_id)
    return CrawlRequest(**connection.execute(query).scalar_one())


def require_shared(connection: sa.Connection, crawl_id: str, *, share: bool) -> None:
    """Raise unless the crawl's entities may go to review. `share` allows it from now on."""
    own = crawl_jobs.c.id == crawl_id
    if connection.scalar(sa.select(crawl_jobs.c.shared).where(own)):
        return
    if not share:
        raise UsageError(
            Notice(
                "This crawl used your credentials, and every user sees what is in review.",
                "sharing_not_allowed",
            )
        )
    connection.execute(crawl_jobs.update().where(own).values(shared=True))
    job = connection.execute(jobs.select().where(jobs.c.id == crawl_id)).one()
    notices = [
        one for one in job.arguments["notices"] if not load_notice(one).startswith(NOT_SHARED)
    ]
    warnings = [warning for warning in job.warnings if not warning.startswith(NOT_SHARED)]
    changes = {"arguments": job.arguments | {"notices": notices}, "warnings": warnings}
    connection.execute(jobs.update().where(jobs.c.id == crawl_id).values(changes))


def copy_status(connection: sa.Connection, job_id: str) -> None:
    """Copy the job's status to `crawl_jobs`."""
    status = sa.select(jobs.c.status).where(jobs.c.id == job_id).scalar_subquery()
    connection.execute(crawl_jobs.update().where(crawl_jobs.c.id == job_id).values(status=status))


def reopen_crawl(connection: sa.Connection, job_id: str) -> None:
    """Queue what failed, ahead of the rest, and give back the fetches that it cost."""
    job, known = reopen(connection, job_id), discovered_urls.c
    failed = discovered_urls.update().where(known.job_id == job_id, known.status == "failed")
    again = failed.values(status="pending", error=None, page_hash=None, priority=RETRIED)
    state = CrawlCheckpoint(**job.checkpoint or {})
    state.fetches = max(0, state.fetches - connection.execute(again).rowcount)
    state.ending, state.pause, state.extraction = None, None, ExtractionState()
    state.refusals = state.lost = 0
    if state.sitemaps.problems:
        state.sitemaps = SitemapState()
    plan = extraction.latest_plan(connection, job_id)
    arguments = job.arguments | ({"extraction": plan.model_dump()} if plan else {})
    changes = {"arguments": arguments, "checkpoint": state.model_dump(mode="json")}
    connection.execute(jobs.update().where(jobs.c.id == job_id).values(changes))
    copy_status(connection, job_id)


def delete_crawl(connection: sa.Connection, user_id: str, crawl_id: str) -> int:
    """Delete a crawl, and the pages that no other crawl has. Returns the number of those.

    Entities, their provenance and all decisions stay.
    """
    own = jobs.select().where(jobs.c.id == crawl_id).with_for_update()
    crawl = Job.from_row(connection.execute(own).one())
    if user_id not in (crawl.user_id, LOCAL_USER):
        raise UsageError(f"This crawl is {crawl.user_id}'s. You can delete only your own.")
    is_extraction = (jobs.c.kind == extraction.KIND) & (
        jobs.c.arguments["crawl_id"].as_string() == crawl_id
    )
    _refuse_if_in_use(connection, crawl, is_extraction)
    count = _delete_urls_and_pages(connection, crawl_id)
    connection.execute(jobs.delete().where((jobs.c.id == crawl_id) | is_extraction))
    url = crawl.arguments["url"]
    remains = {"status": DELETED, "seed_url": redact(url, find_secrets(url)), "search_term": None}
    connection.execute(crawl_jobs.update().where(crawl_jobs.c.id == crawl_id).values(remains))
    return count


def _refuse_if_in_use(
    connection: sa.Connection, crawl: Job, is_extraction: sa.ColumnElement[bool]
) -> None:
    """A running crawl of the same site may be about to reuse the pages."""
    running = jobs.select().where(jobs.c.id.in_(running_jobs(connection)))
    rows = connection.execute(running.where((jobs.c.kind == KIND) | is_extraction))
    for job in map(Job.from_row, rows):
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


def _delete_urls_and_pages(connection: sa.Connection, crawl_id: str) -> int:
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
