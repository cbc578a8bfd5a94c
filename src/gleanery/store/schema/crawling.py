"""Crawls, their frontier and the pages that they stored."""

import sqlalchemy as sa

from gleanery.store.schema.columns import Json, Moment, metadata, needed

crawl_jobs = sa.Table(
    "crawl_jobs",
    metadata,
    needed("id", sa.Text, primary_key=True),  # its job's, which is gone once it is `deleted`
    needed("user_id", sa.Text),
    needed("kind", sa.Text),  # crawl, dataset or file: whatever brings entities to review
    needed("seed_url", sa.Text),
    needed("status", sa.Text),
    sa.Column("max_pages", sa.Integer),
    sa.Column("search_term", sa.Text),
    sa.Column("include_subdomains", sa.Boolean),
    needed("created_at", Moment),
    needed("private", sa.Boolean, server_default=sa.false()),  # only its user sees it
    needed("shared", sa.Boolean, server_default=sa.true()),  # its entities may go to review
)

pages = sa.Table(
    "pages",
    metadata,
    needed("url_hash", sa.Text, primary_key=True),
    needed("url", sa.Text),
    sa.Column("title", sa.Text),
    needed("md", sa.Text),
    needed("html", sa.LargeBinary),
    needed("content_hash", sa.Text),
    needed("engine", sa.Text),
    needed("headers", Json),
    needed("extraction_status", sa.Text),
    sa.Column("extraction_error", sa.Text),
    sa.Column("extracted_with", Json),
    needed("fetched_at", Moment),
    sa.Column("owner", sa.Text),  # whose credentials fetched it; `url_hash` then ends in `:owner`
)

discovered_urls = sa.Table(
    "discovered_urls",
    metadata,
    needed("job_id", sa.Text, sa.ForeignKey("crawl_jobs.id"), primary_key=True),
    needed("url_hash", sa.Text, primary_key=True),
    needed("url", sa.Text),
    needed("status", sa.Text),
    needed("fetch_attempts", sa.Integer),
    needed("depth", sa.Integer),
    needed("priority", sa.Double),
    needed("position", sa.Integer),
    sa.Column("found_on", sa.Text),
    sa.Column("error", sa.Text),
    sa.Column("page_hash", sa.Text, sa.ForeignKey("pages.url_hash"), index=True),
    sa.Index(None, "job_id", "status", "priority", "position"),
)
