"""Makes a crawl's job, keeps its status in step, and opens it again for a retry."""

import sqlalchemy as sa

from gleanery.core.errors import UsageError
from gleanery.core.notices import Notice, load_notice
from gleanery.core.records import utc_now
from gleanery.crawl.frontier import RETRIED
from gleanery.crawl.privacy import NOT_SHARED
from gleanery.crawl.request import KIND, Checkpoint, CrawlRequest, SitemapState
from gleanery.curate.entity_queries import find_job
from gleanery.curate.extraction import job as extraction
from gleanery.curate.extraction.plan import ExtractionState
from gleanery.jobs.store import add_job, reopen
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


def request_of(connection: sa.Connection, crawl_id: str) -> CrawlRequest:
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
    status = sa.select(jobs.c.status).where(jobs.c.id == job_id).scalar_subquery()
    connection.execute(crawl_jobs.update().where(crawl_jobs.c.id == job_id).values(status=status))


def reopen_crawl(connection: sa.Connection, job_id: str) -> None:
    """Queue what failed, ahead of the rest, and give back the fetches that it cost."""
    job, known = reopen(connection, job_id), discovered_urls.c
    failed = discovered_urls.update().where(known.job_id == job_id, known.status == "failed")
    again = failed.values(status="pending", error=None, page_hash=None, priority=RETRIED)
    state = Checkpoint(**job.checkpoint or {})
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
