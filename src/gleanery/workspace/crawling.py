"""The verbs of crawls and their pages."""

from collections.abc import Mapping

import sqlalchemy as sa

from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_COUNT, check_count
from gleanery.core.records import ResultPage, check_window
from gleanery.core.settings import Settings
from gleanery.crawl import queries
from gleanery.crawl.privacy import NOT_SHARED, has_credentials, secrets_of
from gleanery.crawl.queries import Crawl, read_crawl
from gleanery.crawl.request import KIND, USUAL_MAX_PAGES, CrawlRequest
from gleanery.crawl.schemas import CrawledUrlInfo, CrawlInfo, StoredPageInfo
from gleanery.crawl.scope import compile_patterns
from gleanery.crawl.search_term import SearchTerm
from gleanery.crawl.store import (
    create_crawl,
    delete_crawl,
    find_crawl,
    read_request,
    reopen_crawl,
    require_shared,
)
from gleanery.crawl.urls import clean_url
from gleanery.curate.entity_queries import find_job
from gleanery.curate.extraction import job as extraction
from gleanery.curate.extraction.plan import ExtractionPlan
from gleanery.curate.type_store import select_types
from gleanery.fetch.execution import build_execution, check_engine
from gleanery.jobs.leases import Lease
from gleanery.jobs.models import chosen_model
from gleanery.jobs.outcomes import OnProgress
from gleanery.jobs.runner import Handler
from gleanery.jobs.store import Job, create_job
from gleanery.workspace.base import Names, several
from gleanery.workspace.jobs import JobKind, Jobs


class Crawling(Jobs):
    def crawl(
        self,
        url: str,
        *,
        max_pages: int = USUAL_MAX_PAGES,
        search_term: str | None = None,
        include_subdomains: bool = False,
        include: Names = None,
        exclude: Names = None,
        sitemaps: bool = True,
        refresh: bool = False,
        extract: bool = True,
        share: bool = False,
        type: Names = None,
        model: str | None = None,
        engine: str | None = None,
        delay: int | None = None,
        concurrency: int | None = None,
        attempts: int | None = None,
        backoff: int | None = None,
        timeout: int | None = None,
        headers: Mapping[str, str] | None = None,
        cookies: Mapping[str, str] | None = None,
        proxy: str | None = None,
        ignore_robots: bool = False,
        background: bool = False,
        on_progress: OnProgress | None = None,
    ) -> Crawl:
        """Store a site's pages, breadth first from a URL, and send their entities to review.

        The arguments are the flags of `gleanery crawl`; times are in milliseconds. Dead links are
        listed and do not raise. A first page that cannot be had does. A crawl with credentials is
        its user's alone, and its entities go to review only with `share`.
        """
        settings = self._settings.overridden(
            delay=delay,
            concurrency=concurrency,
            attempts=attempts,
            backoff=backoff,
            timeout=timeout,
            proxy=proxy,
            model=model,
        )
        address, access = self._named(url, headers or {}, cookies or {}, settings.proxy)
        check_engine(engine, settings, access)
        compile_patterns([*several(include), *several(exclude)])
        if search_term is not None:
            SearchTerm(search_term)
        if not extract and (type or model or share):
            raise UsageError("A type, a model or sharing is for extraction, which is switched off.")
        plan, notices = self._plan(type, settings, again=False) if extract else (None, [])
        address = clean_url(address)
        is_private = has_credentials(address, access)
        if plan and is_private:
            plan.secrets = secrets_of(address, access)
            if not share:
                plan, notices = None, [NOT_SHARED]
        fetching = build_execution(settings, obey_robots=not ignore_robots)
        request = CrawlRequest(
            url=address,
            max_pages=min(check_count("max_pages", max_pages) or USUAL_MAX_PAGES, MAX_COUNT),
            search_term=search_term,
            include_subdomains=include_subdomains,
            include=list(several(include)),
            exclude=list(several(exclude)),
            sitemaps=sitemaps,
            refresh=refresh,
            execution=fetching.model_copy(update={"engine": engine}),
            access=access,
            extraction=plan,
            notices=notices,
            owner=self._user if is_private else None,
        )
        with self._database.write() as connection:
            job_id = create_crawl(connection, self._user, request)
        return self._crawl(job_id, background, on_progress)

    def extract(
        self,
        crawl: str,
        *,
        type: Names = None,
        model: str | None = None,
        again: bool = False,
        share: bool = False,
        background: bool = False,
        on_progress: OnProgress | None = None,
    ) -> Crawl:
        """Read a crawl's stored pages for entities. With `again`, also those that have been.

        A crawl with credentials needs `share` once, since every user sees what is in review.
        """
        plan, notices = self._plan(type, self._settings.overridden(model=model), again)
        with self._database.write() as connection:
            crawl_id = find_crawl(connection, self._user, crawl)
            require_shared(connection, crawl_id, share=share)
            crawled = read_request(connection, crawl_id)
        if crawled.owner:
            plan.secrets = secrets_of(crawled.url, crawled.access)
        request = extraction.ExtractRequest(
            crawl_id=crawl_id, plan=plan, notices=notices, owner=crawled.owner
        )
        job_id = create_job(self._database, self._user, extraction.KIND, request.model_dump())
        return self._crawl(job_id, background, on_progress)

    def retry_crawl(
        self, crawl: str, *, background: bool = False, on_progress: OnProgress | None = None
    ) -> Crawl:
        """Try again the pages that could not be fetched, or not extracted from."""
        with self._database.write() as connection:
            reopen_crawl(connection, job_id := find_crawl(connection, self._user, crawl))
        return self._crawl(job_id, background, on_progress)

    def delete_crawl(self, crawl: str) -> int:
        """Delete a crawl and the pages that no other crawl has. Returns the number of those.

        Its entities stay, with their provenance and all decisions on them.
        """
        with self._database.write() as connection:
            count = delete_crawl(connection, self._user, find_crawl(connection, self._user, crawl))
        self._database.reclaim_space()
        return count

    def crawls(
        self, crawl: str | None = None, *, limit: int | None = None, offset: int = 0
    ) -> ResultPage[CrawlInfo]:
        """Crawls and imports with their counts, the newest first, or only the one named."""
        with self._database.read() as connection:
            job_id = None if crawl is None else find_job(connection, crawl, self._user)
            return queries.list_crawls(connection, self._user, job_id, *check_window(limit, offset))

    def crawl_pages(
        self, crawl: str, *, status: str | None = None, limit: int | None = None, offset: int = 0
    ) -> ResultPage[CrawledUrlInfo]:
        """Every address that a crawl met: `fetched`, `failed`, `skipped` or `pending`, and why."""
        with self._database.read() as connection:
            job_id = find_crawl(connection, self._user, crawl)
            return queries.list_pages(connection, job_id, status, *check_window(limit, offset))

    def page(self, url: str) -> StoredPageInfo:
        """A stored page, with its `md` and `html`."""
        with self._database.read() as connection:
            return queries.find_page(connection, self._user, url)

    def _plan(
        self, type: Names, settings: Settings, again: bool
    ) -> tuple[ExtractionPlan, list[str]]:
        with self._database.read() as connection:
            names = [entity_type.name for entity_type in select_types(connection, several(type))]
        model, notices = chosen_model(settings)
        return ExtractionPlan(types=names, model=model, again=again), notices

    def _job_kinds(self) -> dict[str, JobKind]:
        return super()._job_kinds() | {
            KIND: JobKind(_crawl_job, self._crawl_outcome, again=_reopened),
            extraction.KIND: JobKind(extraction.ExtractJob, self._crawl_outcome),
        }

    def _crawl(self, job_id: str, background: bool, on_progress: OnProgress | None) -> Crawl:
        crawl: Crawl = self._start(job_id, background, on_progress)
        return crawl

    def _crawl_outcome(self, job: Job) -> Crawl:
        with self._database.read() as connection:
            return read_crawl(connection, job)


def _crawl_job(lease: Lease, settings: Settings, report: OnProgress) -> Handler:
    from gleanery.crawl.job import CrawlJob  # only a job needs its readers

    return CrawlJob(lease, settings, report)


def _reopened(connection: sa.Connection, job: Job) -> str:
    reopen_crawl(connection, job.id)
    return job.id
