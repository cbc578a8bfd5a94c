"""Lists crawls, their addresses and their pages, as JSON."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa

from gleanery.core.errors import NotFoundError, UsageError
from gleanery.core.records import ResultPage, iso
from gleanery.core.text import suggest
from gleanery.core.urls import web_url
from gleanery.crawl.addresses import page_key, tidied
from gleanery.crawl.page_store import find_stored
from gleanery.curate.entity_queries import is_visible_to
from gleanery.curate.extraction.stored_pages import decompress_html
from gleanery.curate.observations import origin_hash
from gleanery.store.batches import rows_where_in, select_page
from gleanery.store.schema import crawl_jobs, discovered_urls, entities, job_entities, jobs, pages

Json = dict[str, Any]
STATUSES = ("fetched", "failed", "skipped", "pending")

_known = discovered_urls.c
_IS_FETCHED = _known.status == "fetched"
_IS_REUSED = _IS_FETCHED & (_known.fetch_attempts == 0)
_IS_UNREAD = _IS_FETCHED & (pages.c.extraction_status == "failed")
_WITH_PAGES = discovered_urls.outerjoin(pages, pages.c.url_hash == _known.page_hash)
_COUNTS = {
    "pages": _IS_FETCHED,
    "reused": _IS_REUSED,
    "failed": _known.status == "failed",
    "skipped": _known.status == "skipped",
    "left": _known.status == "pending",
    "extraction_errors": _IS_UNREAD,
}


def counts_of(connection: sa.Connection, job_id: str) -> Json:
    counts = [sa.func.count().filter(holds).label(name) for name, holds in _COUNTS.items()]
    of_urls = sa.select(*counts).select_from(_WITH_PAGES).where(_known.job_id == job_id)
    of_types = (
        sa.select(entities.c.entity_type, sa.func.count())
        .join(job_entities, job_entities.c.entity_id == entities.c.id)
        .where(job_entities.c.job_id == job_id, entities.c.vanished_at.is_(None))
        .group_by(entities.c.entity_type)
    )
    found = {row[0]: row[1] for row in connection.execute(of_types.order_by("entity_type"))}
    return connection.execute(of_urls).one()._asdict() | {"entities": found}


def list_crawls(
    connection: sa.Connection, user_id: str, job_id: str | None, limit: int | None, offset: int
) -> ResultPage[Json]:
    own = crawl_jobs.c["id", "kind", "seed_url", "max_pages", "search_term", "include_subdomains"]
    ending = jobs.c["status", "complete", "stop_reason", "warnings", "created_at", "finished_at"]
    query = sa.select(*own, *crawl_jobs.c["user_id", "private", "shared"], *ending)
    query = query.join(jobs, jobs.c.id == crawl_jobs.c.id).where(is_visible_to(user_id))
    query = query.order_by(crawl_jobs.c.created_at.desc())
    if job_id is not None:
        query = query.where(crawl_jobs.c.id == job_id)
    return select_page(connection, query, limit, offset).each(
        lambda row: (
            row._asdict()
            | {"created_at": iso(row.created_at), "finished_at": iso(row.finished_at)}
            | counts_of(connection, row.id)
        )
    )


def list_pages(
    connection: sa.Connection, job_id: str, status: str | None, limit: int | None, offset: int
) -> ResultPage[Json]:
    """`failed` also gives the pages that were fetched, but whose extraction failed."""
    query = sa.select(
        *_known["url", "status", "error", "depth", "found_on", "fetch_attempts", "page_hash"],
        *pages.c["title", "engine", "extraction_status", "extraction_error", "fetched_at"],
    ).select_from(
        discovered_urls.outerjoin(pages, (pages.c.url_hash == _known.page_hash) & _IS_FETCHED)
    )
    if status is not None:
        if status not in STATUSES:
            raise UsageError(f"There is no page status {status!r}. {suggest(status, STATUSES)}")
        wanted = _known.status == status
        query = query.where(wanted | _IS_UNREAD if status == "failed" else wanted)
    query = query.where(_known.job_id == job_id).order_by(_known.depth, _known.position)
    rows = select_page(connection, query, limit, offset)
    counts = _entity_counts(connection, [row.page_hash for row in rows if row.status == "fetched"])
    listed = []
    for row in rows:
        page: Json = row._asdict() | {"fetched_at": iso(row.fetched_at)}
        del page["page_hash"]
        is_fetched = row.status == "fetched"
        page["reused"] = is_fetched and not row.fetch_attempts
        listed.append(page | {"entities": counts[row.page_hash] if is_fetched else {}})
    return ResultPage(listed, rows.total)


def find_page(connection: sa.Connection, user_id: str, url: str) -> Json:
    """This user's own copy, unless a later crawl of theirs has a newer public page."""
    address = web_url(url)
    key = page_key(address)
    copies = (find_stored(connection, [key], owner).get(key) for owner in (None, user_id))
    hashes = [stored.url_hash for stored in copies if stored]
    wanted = pages.c.url_hash.in_(hashes) if hashes else pages.c.url == tidied(address)
    query = pages.select().where(wanted, pages.c.owner.is_(None) | (pages.c.owner == user_id))
    rows = connection.execute(query.order_by(pages.c.fetched_at.desc())).all()
    if not rows:
        raise NotFoundError(f"No crawl has stored the page {url}.")
    row, own = rows[0], next((one for one in rows if one.owner), None)
    if (
        own
        and not row.owner
        and not _has_crawled(connection, user_id, row.url_hash, own.fetched_at)
    ):
        row = own
    names = ("url", "title", "md", "engine", "extraction_status", "extraction_error")
    return {name: getattr(row, name) for name in names} | {
        "html": decompress_html(row.html),
        "fetched_at": iso(row.fetched_at),
        "entities": _entity_counts(connection, [row.url_hash])[row.url_hash],
    }


def _has_crawled(connection: sa.Connection, user_id: str, page_hash: str, since: datetime) -> bool:
    query = sa.select(crawl_jobs.c.id).join(discovered_urls, _known.job_id == crawl_jobs.c.id)
    query = query.where(crawl_jobs.c.user_id == user_id, crawl_jobs.c.created_at > since)
    return connection.scalar(query.where(_known.page_hash == page_hash).limit(1)) is not None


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
