"""Every table of a workspace.

A change here needs a migration in `migrations/versions/` and a new `REVISION`. A test checks that
the migrations lead from the first release to exactly these tables.
"""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB

from gleanery.core.notices import dump_notice, load_notice

REVISION = "0013"
"""The latest migration, which users see as the workspace's format."""

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)
Json = sa.JSON(none_as_null=True).with_variant(JSONB(none_as_null=True), "postgresql")


class UtcDateTime(sa.TypeDecorator[datetime]):
    """A time in UTC. SQLite forgets time zones."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


class NoticeList(sa.TypeDecorator[list[str]]):
    """A list of warnings, as JSON that keeps their codes."""

    impl = Json
    cache_ok = True

    def process_bind_param(self, value: list[str] | None, dialect: sa.Dialect) -> Any:
        return value and [dump_notice(warning) for warning in value]

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> Any:
        return value and [load_notice(stored) for stored in value]


def _table(name: str, *parts: sa.schema.SchemaItem, **options: Any) -> sa.Table:
    return sa.Table(name, metadata, *parts, **options)


def _required(name: str, kind: Any, *extras: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, *extras, nullable=False, **options)


def _id_column() -> sa.Column[str]:
    return _required("id", sa.Text, primary_key=True)


# Sources, recipes and their datasets.

sources = _table(
    "sources",
    _id_column(),
    _required("canonical_hash", sa.Text, unique=True),  # a long URL would not fit an index
    _required("canonical_url", sa.Text),
    _required("url", sa.Text),
    _required("version", sa.Integer),
    _required("total_scrapes", sa.Integer),
    _required("total_pages", sa.BigInteger),
    _required("total_items", sa.BigInteger),
    sa.Column("last_used", UtcDateTime),
    _required("created_by", sa.Text),
    _required("created_at", UtcDateTime),
    _required("updated_at", UtcDateTime),
)

source_versions = _table(
    "source_versions",
    _required("source_id", sa.Text, sa.ForeignKey("sources.id"), primary_key=True),
    _required("version", sa.Integer, primary_key=True),
    _required("overrides", Json),
    _required("structure", Json),
    _required("validation", Json),
    _required("created_at", UtcDateTime),
)

source_samples = _table(
    "source_samples",
    _required("source_id", sa.Text, sa.ForeignKey("sources.id"), primary_key=True),
    _required("version", sa.Integer, primary_key=True),
    _required("user_id", sa.Text, primary_key=True),
    _required("markdown_excerpt", sa.Text),
    _required("html_excerpt", sa.Text),
    _required("sample_items", Json),
    sa.Column("screenshot", sa.LargeBinary),
)

recipes = _table(
    "recipes",
    _id_column(),
    _required("user_id", sa.Text),
    _required("name", sa.Text),
    _required("auto_named", sa.Boolean),
    sa.Column("description", sa.Text),
    _required("source_id", sa.Text, sa.ForeignKey("sources.id"), index=True),
    _required("source_version", sa.Integer),
    _required("base_url", sa.Text),
    _required("extraction", Json),
    _required("execution", Json),
    sa.Column("access", Json),
    sa.Column("saved_from", sa.Text),
    sa.Column("retention", Json),
    sa.Column("memory", Json),
    sa.Column("detail_plan", Json),
    sa.Column("schedule", Json),
    sa.Column("webhook", Json),
    _required("status", sa.Text),
    sa.Column("active_dataset_id", sa.Text),
    _required("total_runs", sa.Integer),
    _required("created_at", UtcDateTime),
    _required("updated_at", UtcDateTime),
    sa.UniqueConstraint("user_id", "name"),
)

datasets = _table(
    "datasets",
    _id_column(),
    sa.Column("recipe_id", sa.Text, sa.ForeignKey("recipes.id"), index=True),
    _required("user_id", sa.Text),
    _required("status", sa.Text),
    _required("fields", Json),
    _required("total_items", sa.Integer),
    _required("pages_scraped", sa.Integer),
    _required("last_page_scraped", sa.Integer),
    _required("errors", sa.Integer),
    _required("duration_ms", sa.BigInteger),
    _required("size_bytes", sa.BigInteger),
    sa.Column("stop_reason", sa.Text),
    _required("warnings", NoticeList),
    _required("metadata", Json),
    _required("created_at", UtcDateTime),
    sa.Column("completed_at", UtcDateTime),
    _required("revision", sa.Integer, server_default="0"),  # rises with each change to its items
    sa.Column("embedded_revision", sa.Integer),
)

items = _table(
    "items",
    _id_column(),
    _required("dataset_id", sa.Text, sa.ForeignKey("datasets.id", ondelete="CASCADE")),
    _required("page_number", sa.Integer),
    _required("item_index", sa.Integer),
    _required("item_key", sa.Text),
    _required("extracted_data", Json),
    _required("displayed", Json),
    sa.Column("raw_markdown", sa.Text),
    sa.Column("raw_html", sa.Text),
    _required("scraped_at", UtcDateTime),
    sa.Column("source_url", sa.Text),
    sa.Column("page_url", sa.Text),
    sa.UniqueConstraint("dataset_id", "page_number", "item_index", name="unique_item_per_page"),
)

page_copies = _table(
    "page_copies",
    _required(
        "recipe_id", sa.Text, sa.ForeignKey("recipes.id", ondelete="CASCADE"), primary_key=True
    ),
    _required("url_hash", sa.Text, primary_key=True),
    _required("url", sa.Text),
    _required("headers", Json),
    _required("body", sa.LargeBinary),
    _required("used_at", UtcDateTime),
)


# Jobs, workers and tokens; and what all jobs share: turns at hosts, and the calls to models.

jobs = _table(
    "jobs",
    _id_column(),
    _required("user_id", sa.Text),
    _required("kind", sa.Text),
    _required("status", sa.Text, index=True),
    _required("arguments", Json),
    sa.Column("checkpoint", Json),
    sa.Column("complete", sa.Boolean),
    sa.Column("stop_reason", sa.Text),
    _required("warnings", NoticeList),
    _required("cancel_requested", sa.Boolean),
    sa.Column("lease_owner", sa.Text),
    _required("lease_epoch", sa.Integer),
    sa.Column("lease_expires_at", sa.Double),
    _required("created_at", UtcDateTime),
    sa.Column("finished_at", UtcDateTime),
    _required("background", sa.Boolean, server_default=sa.false()),
    sa.Column("parent_id", sa.Text, index=True),
    sa.Column("progress", Json),
    _required("worker_deaths", sa.Integer, server_default="0"),
    sa.Column("pinned_to", sa.Text),  # the process that has the job's password in memory
)

job_log = _table(
    "job_log",
    _id_column(),
    _required("job_id", sa.Text, sa.ForeignKey("jobs.id", ondelete="CASCADE"), index=True),
    _required("at", UtcDateTime),
    _required("message", sa.Text),
)

workers = _table(
    "workers",
    _id_column(),
    _required("process", sa.Text),
    _required("expires_at", sa.Double),
)

host_turns = _table(
    "host_turns",
    _required("host", sa.Text, primary_key=True),
    _required("last_turn", sa.Double),
    _required("held_until", sa.Double),
)

model_replies = _table(
    "model_replies",
    _required("request_hash", sa.Text, primary_key=True),
    _required("model", sa.Text),
    _required("reply", sa.Text),
    _required("created_at", UtcDateTime, index=True),
)

model_calls = _table(
    "model_calls",
    _id_column(),
    _required("user_id", sa.Text),
    sa.Column("job_id", sa.Text, index=True),
    _required("model", sa.Text),
    _required("purpose", sa.Text),
    _required("outcome", sa.Text),
    _required("input_tokens", sa.Integer),
    _required("output_tokens", sa.Integer),
    sa.Column("cost", sa.Double),
    _required("charge", sa.Double),
    _required("created_at", UtcDateTime, index=True),
)

site_logins = _table(
    "site_logins",
    _required("user_id", sa.Text, primary_key=True),
    _required("origin", sa.Text, primary_key=True),
    _required("cookies", Json),
    _required("saved_at", UtcDateTime),
)

tokens = _table(
    "tokens",
    _id_column(),
    _required("user_id", sa.Text),
    _required("secret_hash", sa.Text, unique=True),
    sa.Column("label", sa.Text),
    _required("created_at", UtcDateTime),
    sa.Column("revoked_at", UtcDateTime),
)

secret_links = _table(
    "secret_links",
    _id_column(),
    _required("user_id", sa.Text),
    _required("secret_hash", sa.Text, unique=True),
    _required("selection", Json),  # what it serves: the subject, the filter and the format
    sa.Column("label", sa.Text),
    _required("created_at", UtcDateTime),
    sa.Column("revoked_at", UtcDateTime),
)


# Crawls, their frontier, and the pages that they stored.

crawl_jobs = _table(
    "crawl_jobs",
    _required("id", sa.Text, primary_key=True),  # its job's id; the row outlives a deleted job
    _required("user_id", sa.Text),
    _required("kind", sa.Text),  # crawl, dataset or file: whatever brings entities to review
    _required("seed_url", sa.Text),
    _required("status", sa.Text),
    sa.Column("max_pages", sa.Integer),
    sa.Column("search_term", sa.Text),
    sa.Column("include_subdomains", sa.Boolean),
    _required("created_at", UtcDateTime),
    _required("private", sa.Boolean, server_default=sa.false()),  # only its user sees it
    _required("shared", sa.Boolean, server_default=sa.true()),  # its entities may go to review
)

pages = _table(
    "pages",
    _required("url_hash", sa.Text, primary_key=True),
    _required("url", sa.Text),
    sa.Column("title", sa.Text),
    _required("md", sa.Text),
    _required("html", sa.LargeBinary),
    _required("content_hash", sa.Text),
    _required("engine", sa.Text),
    _required("headers", Json),
    _required("extraction_status", sa.Text),
    sa.Column("extraction_error", sa.Text),
    sa.Column("extracted_with", Json),
    _required("fetched_at", UtcDateTime),
    sa.Column("owner", sa.Text),  # whose credentials fetched it; `url_hash` then ends in `:owner`
)

discovered_urls = _table(
    "discovered_urls",
    _required("job_id", sa.Text, sa.ForeignKey("crawl_jobs.id"), primary_key=True),
    _required("url_hash", sa.Text, primary_key=True),
    _required("url", sa.Text),
    _required("status", sa.Text),
    _required("fetch_attempts", sa.Integer),
    _required("depth", sa.Integer),
    _required("priority", sa.Double),
    _required("position", sa.Integer),
    sa.Column("found_on", sa.Text),
    sa.Column("error", sa.Text),
    sa.Column("page_hash", sa.Text, sa.ForeignKey("pages.url_hash"), index=True),
    sa.Index(None, "job_id", "status", "priority", "position"),
)


# Collecting: hub pages, their links, and the reading list's candidates. Times are ISO 8601 text.


def _queue_columns(error_status: str) -> list[sa.schema.SchemaItem]:
    statuses = f"status IN ('new', 'scrape_error', '{error_status}', 'done')"
    return [
        _required("url", sa.Text, primary_key=True),
        _required("status", sa.Text, index=True),
        sa.Column("source", sa.Text),
        _required("added_at", sa.Text, index=True),
        sa.Column("processed_at", sa.Text),
        sa.Column("data", Json),
        sa.Column("error", sa.Text),
        sa.Column("preprocessing_stats", Json),
        sa.Column("resource_key", sa.Text, unique=True),
        # Whether the local user named it, so that its origin may be a private address.
        sa.Column("granted", sa.Boolean),
        sa.Column("taken_by", sa.Text, index=True),
        sa.Column("judged_for", sa.Text),
        # Set if the last fetch gave a block page, a login or the like. The next run tries again.
        sa.Column("page_status", sa.Text),
        sa.Column("page_shape", Json),  # the shape of the last good copy
        sa.CheckConstraint(statuses, name="known_status"),
    ]


collect_sources = _table("collect_sources", *_queue_columns("extract_error"))

classify_candidates = _table(
    "classify_candidates",
    *_queue_columns("classify_error"),
    sa.Column("source_url", sa.Text),
    sa.Column("collect_relevancy", sa.Double, index=True),
    sa.Column("work_key", sa.Text),  # the key of the URL at which its redirects end
)

collect_links = _table(
    "collect_links",
    _required("url", sa.Text, primary_key=True),
    _required("source_url", sa.Text, sa.ForeignKey("collect_sources.url"), index=True),
    _required("link_text", sa.Text),
    _required("context", sa.Text),
    _required("ai_safety_relevancy", sa.Double, index=True),
    _required("extracted_at", sa.Text),
    _required("promoted_to_classify", sa.Boolean, server_default=sa.false(), index=True),
    _required("resource_key", sa.Text, unique=True),
    _required("best_relevancy", sa.Double, index=True),
    _required("mentions", sa.Integer),
    sa.CheckConstraint(
        "ai_safety_relevancy >= 0.0 AND ai_safety_relevancy <= 1.0", name="relevancy_in_range"
    ),
)

collect_sightings = _table(
    "collect_sightings",
    _required("resource_key", sa.Text, primary_key=True),
    _required(
        "source_url", sa.Text, sa.ForeignKey("collect_sources.url"), primary_key=True, index=True
    ),
    _required("url", sa.Text),
    _required("link_text", sa.Text),
    _required("context", sa.Text),
    _required("relevancy", sa.Double),
    _required("extracted_at", sa.Text),
    _required("precedence", sa.Text),  # sorts the first sighting first
    sa.Index("ix_collect_sightings_first", "resource_key", "precedence"),
    sa.Index(
        "ix_collect_sightings_best", "resource_key", sa.desc(sa.column("relevancy")), "precedence"
    ),
)

collect_state = _table(
    "collect_state",
    _id_column(),
    sa.Column("topic", sa.Text),
    sa.Column("taxonomy", Json),
    sa.Column("dataset_id", sa.Text),
)


# Curation: entities, their links, golden records and the audit log.

entity_types = _table(
    "entity_types",
    _required("name", sa.Text, primary_key=True),
    _required("version", sa.Integer, primary_key=True),
    _required("definition", sa.Text),  # JSONB would lose the order of the fields
    _required("is_preset", sa.Boolean),
    _required("created_at", UtcDateTime),
)

entities = _table(
    "entities",
    _id_column(),
    _required("entity_type", sa.Text),
    _required("origin_hash", sa.Text),
    sa.Column("row_key", sa.Text),
    _required("identity_key", sa.Text),
    _required("key_version", sa.Text),
    _required("observation_id", sa.Text),
    _required("page_url", sa.Text),
    _required("extracted", Json),
    _required("edits", Json),
    _required("fields", Json),  # what was extracted, with the edits over it
    _required("review_status", sa.Text),
    sa.Column("reviewed_at", UtcDateTime),
    sa.Column("reviewed_by", sa.Text),
    _required("auto_reviewed", sa.Boolean),
    _required("changed_since_review", sa.Boolean),
    sa.Column("vanished_at", UtcDateTime),
    sa.Column("preferred", Json),  # the curator's choices, which follow it through merges
    _required("group_id", sa.Text, index=True),  # shared by all that are marked as merged
    sa.Column("golden_id", sa.Text, index=True),
    sa.Column("matched_with", sa.Text),  # a hash of its values when they were last compared
    sa.Column("text_hash", sa.Text),  # the key of its embedding
    _required("created_at", UtcDateTime),
    _required("updated_at", UtcDateTime),
    sa.Index(None, "origin_hash", "entity_type"),
    sa.Index(None, "entity_type", "review_status"),
)

observations = _table(
    "observations",
    _id_column(),
    _required("entity_id", sa.Text, sa.ForeignKey("entities.id"), index=True),
    _required("job_id", sa.Text),
    _required("page_url", sa.Text),
    _required("place", Json),
    _required("extracted", Json),
    _required("type_version", sa.Integer),
    _required("method", sa.Text),
    _required("confidence", sa.Double),
    _required("source_text", sa.Text),
    _required("flags", Json),
    _required("observed_at", UtcDateTime),
)

job_entities = _table(
    "job_entities",
    _required("job_id", sa.Text, sa.ForeignKey("crawl_jobs.id"), primary_key=True),
    _required("entity_id", sa.Text, sa.ForeignKey("entities.id"), primary_key=True, index=True),
)

review_rules = _table(
    "review_rules",
    _id_column(),
    sa.Column("entity_type", sa.Text),
    _required("conditions", Json),
    _required("created_by", sa.Text),
    _required("created_at", UtcDateTime),
)

workspace_settings = _table(
    "workspace_settings",
    _required("name", sa.Text, primary_key=True),
    _required("value", sa.Text),
)

embeddings = _table(
    "embeddings",
    _required("model", sa.Text, primary_key=True),
    _required("text_hash", sa.Text, primary_key=True),
    _required("vector", sa.LargeBinary),
)

match_models = _table(
    "match_models",
    _required("entity_type", sa.Text, primary_key=True),
    _required("state", Json),
    _required("updated_at", UtcDateTime),
)

entity_links = _table(
    "entity_links",
    _required("link_id", sa.Text, primary_key=True),
    _required("entity_type", sa.Text),
    _required("source_a_id", sa.Text, sa.ForeignKey("entities.id")),
    _required("source_b_id", sa.Text, sa.ForeignKey("entities.id"), index=True),
    sa.Column("similarity_score", sa.Double),
    _required("reasons", Json),
    _required("curator_decision", sa.Text),
    sa.Column("curator_notes", sa.Text),
    sa.Column("decided_by", sa.Text),
    sa.Column("decided_at", UtcDateTime),
    _required("in_bulk", sa.Boolean),
    _required("committed", sa.Boolean),
    _required("implied", sa.Boolean),
    _required("created_at", UtcDateTime),
    sa.Column("votes", Json),  # the users who voted to merge, where several must agree
    sa.UniqueConstraint("source_a_id", "source_b_id"),
    sa.Index(None, "entity_type", "curator_decision", "similarity_score"),
)

golden_records = _table(
    "golden_records",
    _id_column(),
    _required("entity_type", sa.Text),
    _required("anchor_id", sa.Text, sa.ForeignKey("entities.id"), index=True),
    _required("status", sa.Text),
    sa.Column("redirect_to", sa.Text),
    _required("sort_key", sa.Text),
    _required("fields", Json),
    _required("source_count", sa.Integer),
    _required("created_at", UtcDateTime),
    _required("updated_at", UtcDateTime),
    sa.Index(None, "entity_type", "status", "sort_key"),
)

audit_log = _table(
    "audit_log",
    _required("id", sa.Integer, primary_key=True),
    _required("action", sa.Text),
    _required("user_id", sa.Text),
    _required("automatic", sa.Boolean),
    _required("summary", sa.Text),
    sa.Column("note", sa.Text),
    sa.Column("undone_by", sa.Integer),
    _required("at", UtcDateTime),
    _required("complete", sa.Boolean, server_default=sa.true()),  # false until its last batch
    sa.Column("undoes", sa.Integer, index=True),
    sqlite_autoincrement=True,
)

audit_changes = _table(
    "audit_changes",
    _required("action_id", sa.Integer, sa.ForeignKey("audit_log.id"), primary_key=True),
    _required("batch", sa.Integer, primary_key=True),
    _required("changes", Json),  # by table, row and column: the values before and after
)

audit_entities = _table(
    "audit_entities",
    _required("entity_id", sa.Text, sa.ForeignKey("entities.id"), primary_key=True),
    _required("action_id", sa.Integer, sa.ForeignKey("audit_log.id"), primary_key=True),
)
