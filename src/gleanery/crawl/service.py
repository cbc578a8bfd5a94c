"""The workspace's operations on crawls and their pages."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO, cast, get_args

import sqlalchemy as sa

from gleanery.context import WorkspaceContext
from gleanery.core.errors import NotFoundError, UsageError
from gleanery.core.limits import MAX_COUNT, check_count
from gleanery.core.notices import Notice, describe_notices, load_notice
from gleanery.core.options import Names, as_names
from gleanery.core.paths import expand_path
from gleanery.core.records import LOCAL_USER, ResultPage, check_window, iso, utc_now
from gleanery.core.settings import Settings
from gleanery.core.text import suggest
from gleanery.core.urls import same_site, web_url
from gleanery.core.urls.secrets import find_secrets, redact
from gleanery.crawl.frontier import RETRIED
from gleanery.crawl.options import DEFAULT_MAX_PAGES, CrawlOptions, ExtractOptions
from gleanery.crawl.request import (
    KIND,
    NOT_SHARED,
    CrawlCheckpoint,
    CrawlRequest,
    SitemapState,
    find_crawl_secrets,
)
from gleanery.crawl.schemas import Crawl, CrawledUrlInfo, CrawlInfo, StoredPageInfo, UrlStatus
from gleanery.crawl.search_term import SearchTerm
from gleanery.crawl.store import (
    EXTRACTION_FAILED,
    IS_FETCHED,
    copy_status,
    delete_pages,
    describe_shortfall,
    find_crawl,
    find_stored,
    read_counts,
)
from gleanery.crawl.urls import clean_url, compile_patterns, hash_url
from gleanery.curate.entity_queries import DELETED, find_job, is_visible_to
from gleanery.curate.extraction import job as extraction
from gleanery.curate.extraction.job import ExtractionPlan, ExtractionState
from gleanery.curate.extraction.stored_pages import FEED_ENGINE, decompress_html, unpack_feed
from gleanery.curate.observations import origin_hash
from gleanery.curate.type_store import select_types
from gleanery.extract.event_feeds.formats import without_webcal
from gleanery.fetch.options import build_execution, check_engine
from gleanery.files.exporters.formats import choose_destination
from gleanery.jobs.ai_models import check_chosen_model
from gleanery.jobs.kinds import JobKind, JobKinds, lazy_handler
from gleanery.jobs.liveness import running_jobs
from gleanery.jobs.outcomes import OnProgress
from gleanery.jobs.store import Job, JobTakenError, add_job, reopen
from gleanery.store.batches import rows_where_in, select_page
from gleanery.store.schema import crawl_jobs, discovered_urls, entities, jobs, pages

if TYPE_CHECKING:
    from gleanery.extract.content.reader import Page

_STATUSES = get_args(UrlStatus)
_urls = discovered_urls.c


def crawl(context: WorkspaceContext, options: CrawlOptions) -> Crawl:
    """Store a site's pages, breadth first from a URL, and send their entities to review.

    Dead links are listed and do not raise. A first page that cannot be fetched does. A crawl with
    credentials is visible to its user alone, and its entities go to review only with `share`.
    """
    request = _crawl_request(context, options)
    with context.database.write() as connection:
        job_id = add_job(connection, context.user, KIND, request.model_dump(mode="json"))
        connection.execute(
            crawl_jobs.insert().values(
                id=job_id,
                user_id=context.user,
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
    outcome: Crawl = context.launcher.start(job_id, options.background, options.on_progress)
    return outcome


def extract(context: WorkspaceContext, options: ExtractOptions) -> Crawl:
    """Read a crawl's stored pages for entities.

    A crawl with credentials needs `share` once, since every user sees what is in review.
    """
    settings = context.settings.overridden(model=options.model)
    plan, notices = _extraction_plan(context, options.type, settings, again=options.again)
    with context.database.write() as connection:
        crawl_id = find_crawl(connection, context.user, options.crawl)
        _require_shared(connection, crawl_id, share=options.share)
        arguments = sa.select(jobs.c.arguments).where(jobs.c.id == crawl_id)
        crawled = CrawlRequest(**connection.execute(arguments).scalar_one())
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
        job_id = find_crawl(connection, context.user, crawl)
        _reopen_crawl(connection, job_id)
    outcome: Crawl = context.launcher.start(job_id, background, on_progress)
    return outcome


def delete_crawl(context: WorkspaceContext, crawl: str) -> int:
    """Delete a crawl and the pages that no other crawl has. Returns the number of those.

    Its entities stay, with their provenance and all decisions on them.
    """
    from gleanery.crawl.content import find_vector_hashes
    from gleanery.store.vectors import delete_vectors

    with context.database.read() as connection:
        crawl_id = find_crawl(connection, context.user, crawl)
    embedded = find_vector_hashes(context.database, crawl_id)
    with context.database.write() as connection:
        crawl_id = find_crawl(connection, context.user, crawl_id)
        own = jobs.select().where(jobs.c.id == crawl_id).with_for_update()
        job = Job.from_row(connection.execute(own).one())
        if context.user not in (job.user_id, LOCAL_USER):
            raise UsageError(f"This crawl is {job.user_id}'s. You can delete only your own.")
        is_extraction = (jobs.c.kind == extraction.KIND) & (
            jobs.c.arguments["crawl_id"].as_string() == crawl_id
        )
        _refuse_if_in_use(connection, job, is_extraction)
        delete_vectors(connection, embedded)
        count = _delete_urls_and_pages(connection, crawl_id)
        connection.execute(jobs.delete().where((jobs.c.id == crawl_id) | is_extraction))
        url = job.arguments["url"]
        remains = {
            "status": DELETED,
            "seed_url": redact(url, find_secrets(url)),
            "search_term": None,
        }
        connection.execute(crawl_jobs.update().where(crawl_jobs.c.id == crawl_id).values(remains))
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
    own = crawl_jobs.c["id", "kind", "seed_url", "max_pages", "search_term", "include_subdomains"]
    ending = jobs.c["status", "complete", "stop_reason", "warnings", "created_at", "finished_at"]
    query = sa.select(*own, *crawl_jobs.c["user_id", "private", "shared"], *ending)
    query = query.join(jobs, jobs.c.id == crawl_jobs.c.id).where(is_visible_to(context.user))
    query = query.order_by(crawl_jobs.c.created_at.desc())

    def describe(row: sa.Row[Any]) -> CrawlInfo:
        times = {"created_at": iso(row.created_at), "finished_at": iso(row.finished_at)}
        facts = {**row._asdict(), **times, **read_counts(connection, row.id)}
        return cast(CrawlInfo, facts | {"notices": describe_notices(row.warnings)})

    with context.database.read() as connection:
        if crawl is not None:
            query = query.where(crawl_jobs.c.id == find_job(connection, crawl, context.user))
        return select_page(connection, query, *check_window(limit, offset)).each(describe)


def list_urls(
    context: WorkspaceContext,
    crawl: str,
    *,
    status: str | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> ResultPage[CrawledUrlInfo]:
    """Every address that a crawl met: `fetched`, `failed`, `skipped` or `pending`, and why.

    `failed` also gives the pages that were fetched, but whose extraction failed.
    """
    query = sa.select(
        *_urls["url", "status", "error", "depth", "found_on", "fetch_attempts", "page_hash"],
        *pages.c["title", "engine", "extraction_status", "extraction_error", "fetched_at"],
    ).select_from(
        discovered_urls.outerjoin(pages, (pages.c.url_hash == _urls.page_hash) & IS_FETCHED)
    )
    if status is not None:
        if status not in _STATUSES:
            raise UsageError(f"There is no page status {status!r}. {suggest(status, _STATUSES)}")
        wanted = _urls.status == status
        query = query.where(wanted | EXTRACTION_FAILED if status == "failed" else wanted)
    with context.database.read() as connection:
        query = query.where(_urls.job_id == find_crawl(connection, context.user, crawl))
        query = query.order_by(_urls.depth, _urls.position)
        rows = select_page(connection, query, *check_window(limit, offset))
        fetched = [row.page_hash for row in rows if row.status == "fetched"]
        counts = _entity_counts(connection, fetched)
    listed = []
    for row in rows:
        page = row._asdict() | {"fetched_at": iso(row.fetched_at)}
        del page["page_hash"]
        is_fetched = row.status == "fetched"
        page["reused"] = is_fetched and not row.fetch_attempts
        page["entities"] = counts[row.page_hash] if is_fetched else {}
        listed.append(cast(CrawledUrlInfo, page))
    return ResultPage(listed, rows.total)


def get_page(context: WorkspaceContext, url: str) -> StoredPageInfo:
    """A stored page, with its `md` and `html`."""
    with context.database.read() as connection:
        row = _find_page(connection, context.user, url)
        counts = _entity_counts(connection, [row.url_hash])
    names = ("url", "title", "md", "engine", "extraction_status", "extraction_error")
    is_feed = row.engine == FEED_ENGINE
    texts = (
        [page.text for page in unpack_feed(row.html)] if is_feed else [decompress_html(row.html)]
    )
    page = {name: getattr(row, name) for name in names} | {
        "html": "\n".join(texts),
        "fetched_at": iso(row.fetched_at),
        "entities": counts[row.url_hash],
    }
    return cast(StoredPageInfo, page)


def read_crawl(context: WorkspaceContext, crawl: str) -> Iterator["Page"]:
    """Each stored page of a crawl as `read` gives it. Nothing is fetched."""
    from gleanery.crawl.content import read_pages

    with context.database.read() as connection:
        return read_pages(context.database, find_crawl(connection, context.user, crawl))


def export_crawl(
    context: WorkspaceContext,
    crawl: str,
    output: str | Path | TextIO,
    *,
    format: str | None = None,
) -> list[str]:
    """Write a crawl's pages as `url`, `title`, `authors`, `date` and `markdown`. Returns warnings.

    The pages of an incomplete crawl replace no file, but go beside it.
    """
    from gleanery.crawl.content import as_table

    with context.database.read() as connection:
        crawl_id = find_crawl(connection, context.user, crawl)
        warnings = describe_shortfall(connection, crawl_id)
    if isinstance(output, str | Path):
        output, moved = choose_destination(expand_path(output), complete=not warnings)
        warnings += moved
    return warnings + context.write_table(as_table(context.database, crawl_id), output, format)


def job_kinds(context: WorkspaceContext) -> JobKinds:
    handler, outcome = lazy_handler("gleanery.crawl.job:CrawlJob"), partial(_read_outcome, context)
    return {
        KIND: JobKind(handler, outcome, again=_reopen, is_shared=True),
        extraction.KIND: JobKind(
            extraction.ExtractJob, outcome, is_shared=True, waits_for=_is_its_crawl
        ),
    }


def _crawl_request(context: WorkspaceContext, options: CrawlOptions) -> CrawlRequest:
    """Check every option, so that a mistake is reported before a job exists."""
    settings = context.settings.overridden(**options.pace, proxy=options.proxy, model=options.model)
    typed = without_webcal(options.url)
    url, access = context.parse_url(typed, options.headers, options.cookies, settings.proxy)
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
    is_private = access.has_credentials or bool(find_secrets(url))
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


def _read_outcome(context: WorkspaceContext, job: Job) -> Crawl:
    crawl_id = job.arguments.get("crawl_id", job.id)
    query = sa.select(crawl_jobs.c.seed_url).where(crawl_jobs.c.id == crawl_id)
    with context.database.read() as connection:
        url, counts = connection.execute(query).scalar_one(), read_counts(connection, crawl_id)
    return Crawl.of(job, crawl_id=crawl_id, url=url, **counts)


def _is_its_crawl(other: sa.FromClause) -> sa.ColumnElement[bool]:
    crawl_id: sa.ColumnElement[str] = jobs.c.arguments["crawl_id"].as_string()
    return other.c.id == crawl_id


def _reopen(connection: sa.Connection, job: Job) -> str:
    """A crawl is retried as the same job, since its pages are stored under that id."""
    _reopen_crawl(connection, job.id)
    return job.id


def _require_shared(connection: sa.Connection, crawl_id: str, *, share: bool) -> None:
    """Raise unless the crawl's entities may go to review. `share` allows it from now on."""
    own = crawl_jobs.c.id == crawl_id
    if connection.scalar(sa.select(crawl_jobs.c.shared).where(own)):
        return
    if not share:
        message = "This crawl used your credentials, and every user sees what is in review."
        raise UsageError(Notice(message, "sharing_not_allowed"))
    connection.execute(crawl_jobs.update().where(own).values(shared=True))
    job = connection.execute(jobs.select().where(jobs.c.id == crawl_id)).one()
    notices = [
        one for one in job.arguments["notices"] if not load_notice(one).startswith(NOT_SHARED)
    ]
    warnings = [warning for warning in job.warnings if not warning.startswith(NOT_SHARED)]
    changes = {"arguments": job.arguments | {"notices": notices}, "warnings": warnings}
    connection.execute(jobs.update().where(jobs.c.id == crawl_id).values(changes))


def _reopen_crawl(connection: sa.Connection, job_id: str) -> None:
    """Queue what failed, ahead of the rest, and give back the fetches that it cost."""
    job = reopen(connection, job_id)
    failed = discovered_urls.update().where(_urls.job_id == job_id, _urls.status == "failed")
    again = failed.values(status="pending", error=None, page_hash=None, priority=RETRIED)
    state = CrawlCheckpoint(**job.checkpoint or {})
    state.fetches = max(0, state.fetches - connection.execute(again).rowcount)
    state.ending, state.pause, state.extraction = None, None, ExtractionState()
    state.refusals = state.lost = 0
    state.feeds.futile, state.feeds.tried, state.closed = {}, 0, {}
    if state.sitemaps.problems:
        state.sitemaps = SitemapState()
    plan = extraction.latest_plan(connection, job_id)
    arguments = job.arguments | ({"extraction": plan.model_dump()} if plan else {})
    changes = {"arguments": arguments, "checkpoint": state.model_dump(mode="json")}
    connection.execute(jobs.update().where(jobs.c.id == job_id).values(changes))
    copy_status(connection, job_id)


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
    # Another crawl's skipped address only points at a copy, which is no reason to keep that.
    is_held = _urls.status != "skipped"
    others = sa.select(_urls.page_hash).where(
        _urls.job_id != crawl_id, _urls.page_hash.is_not(None), is_held
    )
    own = sa.select(_urls.page_hash).where(_urls.job_id == crawl_id, _urls.page_hash.is_not(None))
    keys = connection.scalars(own.except_(others)).all()
    connection.execute(discovered_urls.delete().where(_urls.job_id == crawl_id))
    delete_pages(connection, keys)
    return len(keys)


def _has_crawled(connection: sa.Connection, user_id: str, page_hash: str, since: datetime) -> bool:
    query = sa.select(crawl_jobs.c.id).join(discovered_urls, _urls.job_id == crawl_jobs.c.id)
    query = query.where(crawl_jobs.c.user_id == user_id, crawl_jobs.c.created_at > since)
    return connection.scalar(query.where(_urls.page_hash == page_hash).limit(1)) is not None


def _entity_counts(connection: sa.Connection, keys: list[str]) -> dict[str, dict[str, int]]:
    by_origin = {origin_hash("page", key): key for key in keys}
    counts: dict[str, dict[str, int]] = {key: {} for key in keys}
    groups = entities.c["origin_hash", "entity_type"]
    query = sa.select(*groups, sa.func.count().label("number"))
    query = query.where(entities.c.vanished_at.is_(None))
    query = query.group_by(*groups).order_by(entities.c.entity_type)
    for row in rows_where_in(connection, query, entities.c.origin_hash, by_origin):
        counts[by_origin[row.origin_hash]][row.entity_type] = row.number
    return counts


def _find_page(connection: sa.Connection, user_id: str, url: str) -> sa.Row[Any]:
    """This user's own copy, unless a later crawl of theirs has a newer public page."""
    address = web_url(url)
    key = hash_url(address)
    copies = (find_stored(connection, [key], owner).get(key) for owner in (None, user_id))
    hashes = [stored.url_hash for stored in copies if stored]
    wanted = pages.c.url_hash.in_(hashes) if hashes else pages.c.url == clean_url(address)
    query = pages.select().where(wanted, pages.c.owner.is_(None) | (pages.c.owner == user_id))
    rows = connection.execute(query.order_by(pages.c.fetched_at.desc())).all()
    if not rows:
        raise NotFoundError(f"No crawl has stored the page {url}.")
    row, own = rows[0], next((one for one in rows if one.owner), None)
    if own and not row.owner:
        is_superseded = _has_crawled(connection, user_id, row.url_hash, since=own.fetched_at)
        return row if is_superseded else own
    return row
