"""The workspace's operations on crawls and their pages."""

from functools import partial

import sqlalchemy as sa

from gleanery.context import WorkspaceContext
from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_COUNT, check_count
from gleanery.core.options import Names, as_names
from gleanery.core.records import ResultPage, check_window
from gleanery.core.settings import Settings
from gleanery.crawl import queries, store
from gleanery.crawl.options import DEFAULT_MAX_PAGES, CrawlOptions, ExtractOptions
from gleanery.crawl.queries import Crawl
from gleanery.crawl.request import (
    KIND,
    NOT_SHARED,
    CrawlRequest,
    find_crawl_secrets,
    has_credentials,
)
from gleanery.crawl.schemas import CrawledUrlInfo, CrawlInfo, StoredPageInfo
from gleanery.crawl.scope import compile_patterns
from gleanery.crawl.search_term import SearchTerm
from gleanery.crawl.urls import clean_url
from gleanery.curate.entity_queries import find_job
from gleanery.curate.extraction import job as extraction
from gleanery.curate.extraction.job import ExtractionPlan
from gleanery.curate.type_store import select_types
from gleanery.fetch.execution import build_execution, check_engine
from gleanery.jobs.kinds import Handler, JobKind, JobKinds
from gleanery.jobs.leases import Lease
from gleanery.jobs.models import check_chosen_model
from gleanery.jobs.outcomes import OnProgress
from gleanery.jobs.store import Job


def crawl(context: WorkspaceContext, options: CrawlOptions) -> Crawl:
    """Store a site's pages, breadth first from a URL, and send their entities to review.

    Dead links are listed and do not raise. A first page that cannot be fetched does. A crawl with
    credentials is visible to its user alone, and its entities go to review only with `share`.
    """
    request = _crawl_request(context, options)
    with context.database.write() as connection:
        job_id = store.create_crawl(connection, context.user, request)
    outcome: Crawl = context.launcher.start(job_id, options.background, options.on_progress)
    return outcome


def extract(context: WorkspaceContext, options: ExtractOptions) -> Crawl:
    """Read a crawl's stored pages for entities.

    A crawl with credentials needs `share` once, since every user sees what is in review.
    """
    settings = context.settings.overridden(model=options.model)
    plan, notices = _extraction_plan(context, options.type, settings, again=options.again)
    with context.database.write() as connection:
        crawl_id = store.find_crawl(connection, context.user, options.crawl)
        store.require_shared(connection, crawl_id, share=options.share)
        crawled = store.read_request(connection, crawl_id)
    if crawled.owner:
        plan.secrets = find_crawl_secrets(crawled.url, crawled.access)
    request = extraction.ExtractRequest(
        crawl_id=crawl_id, plan=plan, notices=notices, owner=crawled.owner
    )
    outcome: Crawl = context.launcher.submit(
        extraction.KIND, request.model_dump(), options.background, options.on_progress
    )
    return outcome


def retry_crawl(
    context: WorkspaceContext,
    crawl: str,
    *,
    background: bool = False,
    on_progress: OnProgress | None = None,
) -> Crawl:
    """Try again the pages that could not be fetched, or not extracted from."""
    with context.database.write() as connection:
        job_id = store.find_crawl(connection, context.user, crawl)
        store.reopen_crawl(connection, job_id)
    outcome: Crawl = context.launcher.start(job_id, background, on_progress)
    return outcome


def delete_crawl(context: WorkspaceContext, crawl: str) -> int:
    """Delete a crawl and the pages that no other crawl has. Returns the number of those.

    Its entities stay, with their provenance and all decisions on them.
    """
    with context.database.write() as connection:
        job_id = store.find_crawl(connection, context.user, crawl)
        count = store.delete_crawl(connection, context.user, job_id)
    context.database.reclaim_space()
    return count


def list_crawls(
    context: WorkspaceContext,
    crawl: str | None = None,
    *,
    limit: int | None = None,
    offset: int = 0,
) -> ResultPage[CrawlInfo]:
    """Crawls and imports with their counts, the newest first, or only the one named."""
    with context.database.read() as connection:
        job_id = None if crawl is None else find_job(connection, crawl, context.user)
        return queries.list_crawls(connection, context.user, job_id, *check_window(limit, offset))


def list_urls(
    context: WorkspaceContext,
    crawl: str,
    *,
    status: str | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> ResultPage[CrawledUrlInfo]:
    """Every address that a crawl met: `fetched`, `failed`, `skipped` or `pending`, and why."""
    with context.database.read() as connection:
        job_id = store.find_crawl(connection, context.user, crawl)
        return queries.list_pages(connection, job_id, status, *check_window(limit, offset))


def get_page(context: WorkspaceContext, url: str) -> StoredPageInfo:
    """A stored page, with its `md` and `html`."""
    with context.database.read() as connection:
        return queries.find_page(connection, context.user, url)


def job_kinds(context: WorkspaceContext) -> JobKinds:
    outcome = partial(_read_outcome, context)
    return {
        KIND: JobKind(_make_handler, outcome, again=_reopen),
        extraction.KIND: JobKind(extraction.ExtractJob, outcome),
    }


def _crawl_request(context: WorkspaceContext, options: CrawlOptions) -> CrawlRequest:
    """Check every option, so that a mistake is reported before a job exists."""
    settings = context.settings.overridden(**options.pace, proxy=options.proxy, model=options.model)
    url, access = context.parse_url(options.url, options.headers, options.cookies, settings.proxy)
    check_engine(options.engine, settings, access)
    include, exclude = list(as_names(options.include)), list(as_names(options.exclude))
    compile_patterns(include + exclude)
    if options.search_term is not None:
        SearchTerm(options.search_term)

    plan, notices = None, list[str]()
    if options.extract:
        plan, notices = _extraction_plan(context, options.type, settings, again=False)
    elif options.type or options.model or options.share:
        raise UsageError("A type, a model or sharing is for extraction, which is switched off.")
    url = clean_url(url)
    is_private = has_credentials(url, access)
    if plan and is_private:
        plan.secrets = find_crawl_secrets(url, access)
        if not options.share:
            plan, notices = None, [NOT_SHARED]

    execution = build_execution(settings, obey_robots=not options.ignore_robots)
    return CrawlRequest(
        url=url,
        max_pages=min(check_count("max_pages", options.max_pages) or DEFAULT_MAX_PAGES, MAX_COUNT),
        search_term=options.search_term,
        include_subdomains=options.include_subdomains,
        include=include,
        exclude=exclude,
        sitemaps=options.sitemaps,
        refresh=options.refresh,
        execution=execution.model_copy(update={"engine": options.engine}),
        access=access,
        extraction=plan,
        notices=notices,
        owner=context.user if is_private else None,
    )


def _extraction_plan(
    context: WorkspaceContext, type: Names, settings: Settings, *, again: bool
) -> tuple[ExtractionPlan, list[str]]:
    """The plan, and any notices about its model."""
    with context.database.read() as connection:
        names = [entity_type.name for entity_type in select_types(connection, as_names(type))]
    model, notices = check_chosen_model(settings)
    return ExtractionPlan(types=names, model=model, again=again), notices


def _make_handler(lease: Lease, settings: Settings, report: OnProgress) -> Handler:
    from gleanery.crawl.job import CrawlJob  # the readers are slow to import

    return CrawlJob(lease, settings, report)


def _read_outcome(context: WorkspaceContext, job: Job) -> Crawl:
    with context.database.read() as connection:
        return queries.read_crawl(connection, job)


def _reopen(connection: sa.Connection, job: Job) -> str:
    """A crawl is retried as the same job, since its pages are stored under that id."""
    store.reopen_crawl(connection, job.id)
    return job.id
