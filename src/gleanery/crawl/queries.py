"""Reads crawls as their callers see them: outcomes, counts, URLs and stored pages."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, cast, get_args

import sqlalchemy as sa

from gleanery.core.errors import NotFoundError, UsageError
from gleanery.core.notices import describe_notices
from gleanery.core.records import ResultPage, iso
from gleanery.core.text import suggest
from gleanery.core.urls import web_url
from gleanery.crawl.page_store import find_stored
from gleanery.crawl.schemas import CrawlCounts, CrawledUrlInfo, CrawlInfo, StoredPageInfo, UrlStatus
from gleanery.crawl.urls import clean_url, hash_url
from gleanery.curate.entity_queries import is_visible_to
from gleanery.curate.extraction.stored_pages import decompress_html
from gleanery.curate.observations import origin_hash
from gleanery.jobs.outcomes import describe_ending
from gleanery.jobs.store import Job
from gleanery.store.batches import rows_where_in, select_page
from gleanery.store.schema import crawl_jobs, discovered_urls, entities, job_entities, jobs, pages

STATUSES = get_args(UrlStatus)

_urls = discovered_urls.c
_IS_FETCHED = _urls.status == "fetched"
_IS_REUSED = _IS_FETCHED & (_urls.fetch_attempts == 0)
_EXTRACTION_FAILED = _IS_FETCHED & (pages.c.extraction_status == "failed")
_WITH_PAGES = discovered_urls.outerjoin(pages, pages.c.url_hash == _urls.page_hash)
_COUNTS = {
    "pages": _IS_FETCHED,
    "reused": _IS_REUSED,
    "failed": _urls.status == "failed",
    "skipped": _urls.status == "skipped",
    "left": _urls.status == "pending",
    "extraction_errors": _EXTRACTION_FAILED,
}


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


def read_crawl(connection: sa.Connection, job: Job) -> Crawl:
    crawl_id = job.arguments.get("crawl_id", job.id)
    url = sa.select(crawl_jobs.c.seed_url).where(crawl_jobs.c.id == crawl_id)
    return Crawl(
        job.id,
        crawl_id,
        connection.execute(url).scalar_one(),
        job.status,
        bool(job.complete),
        *describe_ending(job),
        **read_counts(connection, crawl_id),
    )


def read_counts(connection: sa.Connection, job_id: str) -> CrawlCounts:
    counts = [sa.func.count().filter(condition).label(name) for name, condition in _COUNTS.items()]
    url_counts = sa.select(*counts).select_from(_WITH_PAGES).where(_urls.job_id == job_id)
    type_counts = (
        sa.select(entities.c.entity_type, sa.func.count())
        .join(job_entities, job_entities.c.entity_id == entities.c.id)
        .where(job_entities.c.job_id == job_id, entities.c.vanished_at.is_(None))
        .group_by(entities.c.entity_type)
    )
    found = {row[0]: row[1] for row in connection.execute(type_counts.order_by("entity_type"))}
    return cast(CrawlCounts, connection.execute(url_counts).one()._asdict() | {"entities": found})


def list_crawls(
    connection: sa.Connection, user_id: str, job_id: str | None, limit: int | None, offset: int
) -> ResultPage[CrawlInfo]:
    own = crawl_jobs.c["id", "kind", "seed_url", "max_pages", "search_term", "include_subdomains"]
    ending = jobs.c["status", "complete", "stop_reason", "warnings", "created_at", "finished_at"]
    query = sa.select(*own, *crawl_jobs.c["user_id", "private", "shared"], *ending)
    query = query.join(jobs, jobs.c.id == crawl_jobs.c.id).where(is_visible_to(user_id))
    query = query.order_by(crawl_jobs.c.created_at.desc())
    if job_id is not None:
        query = query.where(crawl_jobs.c.id == job_id)

    def describe(row: sa.Row[Any]) -> CrawlInfo:
        times = {"created_at": iso(row.created_at), "finished_at": iso(row.finished_at)}
        facts = {**row._asdict(), **times, **read_counts(connection, row.id)}
        return cast(CrawlInfo, facts | {"notices": describe_notices(row.warnings)})

    return select_page(connection, query, limit, offset).each(describe)


def list_pages(
    connection: sa.Connection, job_id: str, status: str | None, limit: int | None, offset: int
) -> ResultPage[CrawledUrlInfo]:
    """`failed` also gives the pages that were fetched, but whose extraction failed."""
    query = sa.select(
        *_urls["url", "status", "error", "depth", "found_on", "fetch_attempts", "page_hash"],
        *pages.c["title", "engine", "extraction_status", "extraction_error", "fetched_at"],
    ).select_from(
        discovered_urls.outerjoin(pages, (pages.c.url_hash == _urls.page_hash) & _IS_FETCHED)
    )
    if status is not None:
        if status not in STATUSES:
            raise UsageError(f"There is no page status {status!r}. {suggest(status, STATUSES)}")
        wanted = _urls.status == status
        query = query.where(wanted | _EXTRACTION_FAILED if status == "failed" else wanted)
    query = query.where(_urls.job_id == job_id).order_by(_urls.depth, _urls.position)
    rows = select_page(connection, query, limit, offset)
    counts = _entity_counts(connection, [row.page_hash for row in rows if row.status == "fetched"])
    listed = []
    for row in rows:
        page = row._asdict() | {"fetched_at": iso(row.fetched_at)}
        del page["page_hash"]
        is_fetched = row.status == "fetched"
        page["reused"] = is_fetched and not row.fetch_attempts
        page["entities"] = counts[row.page_hash] if is_fetched else {}
        listed.append(cast(CrawledUrlInfo, page))
    return ResultPage(listed, rows.total)


def find_page(connection: sa.Connection, user_id: str, url: str) -> StoredPageInfo:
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
        row = row if is_superseded else own
    names = ("url", "title", "md", "engine", "extraction_status", "extraction_error")
    page = {name: getattr(row, name) for name in names} | {
        "html": decompress_html(row.html),
        "fetched_at": iso(row.fetched_at),
        "entities": _entity_counts(connection, [row.url_hash])[row.url_hash],
    }
    return cast(StoredPageInfo, page)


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
