"""Crawls with credentials become private, and a deleted crawl's row outlives its job."""

import hashlib
import json
from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

from gleanery.core.urls.secrets import find_secrets

revision = "0008"
down_revision = "0007"

JSON = sa.JSON().with_variant(JSONB(), "postgresql")

_PREFERENCE_HEADERS = {"User-Agent", "Accept", "Accept-Language", "Cache-Control", "Pragma", "Dnt"}
_CREDENTIALS = "gleanery-credentials"
_PAGE_COLUMNS = (
    "url, title, md, html, content_hash, engine, headers, extraction_status, extraction_error, "
    "extracted_with, fetched_at"
)
_SHARED_TEXT = {
    "entities": ["page_url"],
    "observations": ["page_url", "source_text"],
    "audit_log": ["summary"],
}
_SHARED_JSON = {
    "entities": ["extracted", "fields"],
    "observations": ["extracted", "place"],
    "golden_records": ["fields"],
    "audit_changes": ["changes"],
}

_jobs = sa.table(
    "jobs", sa.column("id"), sa.column("user_id"), sa.column("kind"), sa.column("arguments", JSON)
)


def upgrade() -> None:
    with op.batch_alter_table("crawl_jobs") as batch:
        batch.drop_constraint(op.f("fk_crawl_jobs_id"), type_="foreignkey")
        batch.add_column(
            sa.Column("private", sa.Boolean(), server_default=sa.false(), nullable=False)
        )
        batch.add_column(
            sa.Column("shared", sa.Boolean(), server_default=sa.true(), nullable=False)
        )
    op.add_column("pages", sa.Column("owner", sa.Text(), nullable=True))
    _make_crawls_private()
    for imported in _sql("SELECT id, seed_url FROM crawl_jobs WHERE kind = 'dataset'").all():
        for key, shown in find_secrets(imported.seed_url).items():
            _hide_in_review(key, shown)
            _sql(
                "UPDATE crawl_jobs SET seed_url = replace(seed_url, :key, :shown) WHERE id = :id",
                key=key,
                shown=shown,
                id=imported.id,
            )


def _make_crawls_private() -> None:
    found = (
        op.get_bind().execute(_jobs.select().where(_jobs.c.kind.in_(("crawl", "extract")))).all()
    )
    private = [job for job in found if job.kind == "crawl" and _has_credentials(job.arguments)]
    for crawl in private:
        _sql("UPDATE crawl_jobs SET private = TRUE WHERE id = :id", id=crawl.id)
    for crawl in private:
        keys = find_secrets(crawl.arguments["url"])
        family = [job for job in found if crawl.id in (job.id, job.arguments.get("crawl_id"))]
        for job in family:
            arguments = job.arguments | {"owner": crawl.user_id}
            for name in ("extraction", "plan"):
                if arguments.get(name):
                    arguments[name] |= {"secrets": keys}
            op.execute(_jobs.update().where(_jobs.c.id == job.id).values(arguments=arguments))
        if len(family) == 1 and not crawl.arguments["extraction"]:
            _sql("UPDATE crawl_jobs SET shared = FALSE WHERE id = :id", id=crawl.id)
        for key, shown in keys.items():
            _hide_in_review(key, shown)
    for crawl in private:
        for key in _own_pages(crawl):
            _move_page(key, crawl.user_id)


def _own_pages(crawl: sa.Row[Any]) -> list[str]:
    """Those whose stored copy this crawl's credentials fetched."""
    headers, cookies = (crawl.arguments["access"][name] for name in ("headers", "cookies"))
    given = json.dumps([headers, cookies], sort_keys=True)
    mark = hashlib.sha256(given.encode()).hexdigest()[:16] if headers or cookies else None
    query = sa.text(
        "SELECT url_hash, headers, EXISTS ("
        "  SELECT 1 FROM discovered_urls JOIN crawl_jobs ON id = job_id"
        "  WHERE page_hash = pages.url_hash AND fetch_attempts > 0 AND NOT private"
        ") AS is_public FROM pages WHERE owner IS NULL "
        "AND url_hash IN (SELECT page_hash FROM discovered_urls WHERE job_id = :id)"
    ).columns(headers=JSON)
    return [
        page.url_hash
        for page in op.get_bind().execute(query, {"id": crawl.id}).all()
        if page.headers.get(_CREDENTIALS) == mark and (mark or not page.is_public)
    ]


def _move_page(old: str, user: str) -> None:
    new = f"{old}:{user}"
    names = {"old": old, "new": new, "user": user}
    _sql(
        f"INSERT INTO pages (url_hash, owner, {_PAGE_COLUMNS}) "
        f"SELECT :new, :user, {_PAGE_COLUMNS} FROM pages WHERE url_hash = :old",
        **names,
    )
    _sql(
        "UPDATE discovered_urls SET page_hash = CASE WHEN job_id IN (SELECT id FROM crawl_jobs "
        "WHERE private AND user_id = :user) THEN :new END WHERE page_hash = :old",
        **names,
    )
    _sql("DELETE FROM pages WHERE url_hash = :old", old=old)
    before, after = (hashlib.sha256(f"page {key}".encode()).hexdigest()[:32] for key in (old, new))
    _sql("UPDATE entities SET origin_hash = :new WHERE origin_hash = :old", old=before, new=after)


def _hide_in_review(key: str, shown: str) -> None:
    is_postgres = op.get_bind().dialect.name == "postgresql"
    for tables, is_json in ((_SHARED_TEXT, False), (_SHARED_JSON, True)):
        for table, columns in tables.items():
            for column in columns:
                text = f"CAST({column} AS TEXT)"
                hidden = f"replace({text}, :key, :shown)"
                value = f"CAST({hidden} AS JSONB)" if is_json and is_postgres else hidden
                _sql(
                    f"UPDATE {table} SET {column} = {value} WHERE {hidden} != {text}",
                    key=key,
                    shown=shown,
                )


def _has_credentials(arguments: dict[str, Any]) -> bool:
    access = arguments["access"]
    return bool(
        find_secrets(arguments["url"])
        or access["cookies"]
        or set(access["headers"]) - _PREFERENCE_HEADERS
    )


def _sql(statement: str, **values: Any) -> sa.CursorResult[Any]:
    return op.get_bind().execute(sa.text(statement), values)
