"""Reads and writes a crawl's stored pages, its counts and its status.

A page that was fetched with a user's credentials is stored apart from the public page of that
URL, and from other users' copies. A crawl knows all of them by the URL's key alone.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, cast

import sqlalchemy as sa

from gleanery.core.errors import UsageError
from gleanery.core.notices import restate
from gleanery.crawl.request import KIND
from gleanery.crawl.schemas import CrawlCounts
from gleanery.curate.entity_queries import find_job
from gleanery.curate.extraction.stored_pages import CREDENTIALS, DOUBTED, GONE, UNFILLED
from gleanery.fetch.response import Validators
from gleanery.store.database import upsert
from gleanery.store.schema import crawl_jobs, discovered_urls, entities, job_entities, jobs, pages

_urls = discovered_urls.c
IS_FETCHED = _urls.status == "fetched"
EXTRACTION_FAILED = IS_FETCHED & (pages.c.extraction_status == "failed")
_WITH_PAGES = discovered_urls.outerjoin(pages, pages.c.url_hash == _urls.page_hash)
_COUNTS = {
    "pages": IS_FETCHED,
    "reused": IS_FETCHED & (_urls.fetch_attempts == 0),
    "failed": _urls.status == "failed",
    "skipped": _urls.status == "skipped",
    "left": _urls.status == "pending",
    "extraction_errors": EXTRACTION_FAILED,
}


@dataclass(frozen=True)
class StoredPage:
    """A page that some crawl has stored, without its content."""

    url_hash: str
    """As it is stored: see `stored_key`."""
    url: str
    content_hash: str
    engine: str
    headers: dict[str, str]

    @property
    def key(self) -> str:
        return address_key(self.url_hash)

    @property
    def validators(self) -> Validators:
        return Validators(self.url, self.headers)

    def is_reusable(self, engine: str | None, credentials: str | None) -> bool:
        """Whether it is what this engine and these cookies would get, had the site not changed."""
        if GONE in self.headers or DOUBTED in self.headers:
            return False
        if self.headers.get(CREDENTIALS) != credentials:
            return False
        return self.engine == engine if engine else UNFILLED not in self.headers


@dataclass(frozen=True)
class PageRow:
    url_hash: str
    owner: str | None
    url: str
    title: str | None
    md: str
    html: bytes
    content_hash: str
    engine: str
    headers: dict[str, str]
    fetched_at: datetime


def stored_key(key: str, owner: str | None) -> str:
    """The `url_hash` of a page in the table: its key, and its owner if it is private."""
    return key if owner is None else f"{key}:{owner}"


def address_key(url_hash: str) -> str:
    return url_hash.partition(":")[0]


def find_crawl(connection: sa.Connection, user_id: str, reference: str) -> str:
    """As `find_job`, but an import will not do."""
    job_id = find_job(connection, reference, user_id)
    kind = connection.scalar(sa.select(crawl_jobs.c.kind).where(crawl_jobs.c.id == job_id))
    if kind != KIND:
        raise UsageError(f"{job_id} is the import of a {kind}, and has no pages. Name a crawl.")
    return job_id


def describe_shortfall(connection: sa.Connection, crawl_id: str) -> list[str]:
    """A warning if the crawl lacks pages that it was asked for."""
    job = connection.execute(jobs.select().where(jobs.c.id == crawl_id)).one()
    if job.complete:
        return []
    why = job.warnings[0] if job.warnings and job.complete is not None else "It has not finished."
    return [restate(f"This crawl is incomplete. {why}", why)]


def find_stored(
    connection: sa.Connection, keys: Sequence[str], owner: str | None
) -> dict[str, StoredPage]:
    """The stored page of each key, or the one that an earlier crawl found it to duplicate."""
    columns = [pages.c[name] for name in StoredPage.__dataclass_fields__]
    duplicates = (
        sa.select(_urls.url_hash, *columns)
        .join(pages, pages.c.url_hash == _urls.page_hash)
        .where(_urls.job_id.in_(sa.select(crawl_jobs.c.id)), _urls.url_hash.in_(keys))
        .where(_urls.page_hash != _urls.url_hash + stored_key("", owner))
        .where(pages.c.owner.is_not_distinct_from(owner))
        .order_by(_urls.job_id)
    )
    found = {key: StoredPage(*row) for key, *row in connection.execute(duplicates)}
    wanted = [stored_key(key, owner) for key in keys]
    own = connection.execute(sa.select(*columns).where(pages.c.url_hash.in_(wanted)))
    return found | {address_key(row.url_hash): StoredPage(*row) for row in own}


def read_page(connection: sa.Connection, url_hash: str) -> sa.Row[Any] | None:
    """The stored page's `url`, `md` and compressed `html`."""
    query = sa.select(*pages.c["url", "md", "html"]).where(pages.c.url_hash == url_hash)
    return connection.execute(query).first()


def save_pages(connection: sa.Connection, rows: Sequence[PageRow]) -> None:
    if not rows:
        return
    insert = upsert(connection, pages)
    changes: dict[str, Any] = {name: insert.excluded[name] for name in PageRow.__dataclass_fields__}
    del changes["url_hash"]
    is_same = pages.c.content_hash == insert.excluded.content_hash
    changes["extraction_status"] = sa.case((is_same, pages.c.extraction_status), else_="pending")
    changes["extraction_error"] = sa.case((is_same, pages.c.extraction_error), else_=None)
    in_order = sorted(rows, key=lambda row: row.url_hash)  # or two crawls could deadlock
    connection.execute(
        insert.on_conflict_do_update(index_elements=["url_hash"], set_=changes),
        [vars(row) | {"extraction_status": "pending"} for row in in_order],
    )


def mark_gone(connection: sa.Connection, page: StoredPage) -> None:
    """The site no longer has the page. Our copy stays, as the source of its entities."""
    update = pages.update().where(pages.c.url_hash == page.url_hash)
    connection.execute(update.values(headers={GONE: "true"}, extraction_status="pending"))


def mark_doubted(connection: sa.Connection, key: str) -> None:
    """The stored page may be a bad one, so the next crawl fetches it again."""
    own = pages.c.url_hash == key
    if (headers := connection.scalar(sa.select(pages.c.headers).where(own))) is not None:
        connection.execute(pages.update().where(own).values(headers=headers | {DOUBTED: "true"}))


def delete_pages(connection: sa.Connection, keys: Collection[str]) -> None:
    if keys:
        rows, key = [{"page": key} for key in sorted(keys)], sa.bindparam("page", type_=sa.Text)
        pointers = discovered_urls.update().where(discovered_urls.c.page_hash == key)
        connection.execute(pointers.values(page_hash=None), rows)
        connection.execute(pages.delete().where(pages.c.url_hash == key), rows)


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


def copy_status(connection: sa.Connection, job_id: str) -> None:
    """Copy the job's status to `crawl_jobs`."""
    status = sa.select(jobs.c.status).where(jobs.c.id == job_id).scalar_subquery()
    connection.execute(crawl_jobs.update().where(crawl_jobs.c.id == job_id).values(status=status))
