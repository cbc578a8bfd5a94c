"""The `pages` table, as a crawl reads and writes it.

A page that was fetched with a user's credentials is stored apart from the public page of that
URL, and from other users' copies. A crawl knows all of them by the URL's key alone.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from gleanery.curate.extraction.stored_pages import (
    CREDENTIALS,
    DOUBTED,
    GONE,
    UNFILLED,
    decompress_html,
)
from gleanery.fetch.response import Validators
from gleanery.store.database import upsert
from gleanery.store.schema import crawl_jobs, discovered_urls, pages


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


def find_stored(
    connection: sa.Connection, keys: Sequence[str], owner: str | None
) -> dict[str, StoredPage]:
    """The stored page of each key, or the one that an earlier crawl found it to duplicate."""
    columns, known = [pages.c[name] for name in StoredPage.__dataclass_fields__], discovered_urls.c
    duplicates = (
        sa.select(known.url_hash, *columns)
        .join(pages, pages.c.url_hash == known.page_hash)
        .where(known.job_id.in_(sa.select(crawl_jobs.c.id)), known.url_hash.in_(keys))
        .where(known.page_hash != known.url_hash + stored_key("", owner))
        .where(pages.c.owner.is_not_distinct_from(owner))
        .order_by(known.job_id)
    )
    found = {key: StoredPage(*row) for key, *row in connection.execute(duplicates)}
    wanted = [stored_key(key, owner) for key in keys]
    own = connection.execute(sa.select(*columns).where(pages.c.url_hash.in_(wanted)))
    return found | {address_key(row.url_hash): StoredPage(*row) for row in own}


def read_content(connection: sa.Connection, key: str) -> tuple[str, bytes]:
    """The page's Markdown, and its compressed HTML."""
    query = sa.select(pages.c.md, pages.c.html).where(pages.c.url_hash == key)
    row = connection.execute(query).one()
    return row.md, row.html


def read_html(connection: sa.Connection, key: str) -> tuple[str, str] | None:
    """The address and the HTML of the page, if it is stored."""
    row = connection.execute(
        sa.select(*pages.c["url", "html"]).where(pages.c.url_hash == key)
    ).first()
    return (row.url, decompress_html(row.html)) if row else None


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
