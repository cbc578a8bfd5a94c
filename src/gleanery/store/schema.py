"""The tables. A change here needs a migration, and a test holds the two together."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB

REVISION = "0002"

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)
Json = sa.JSON(none_as_null=True).with_variant(JSONB(none_as_null=True), "postgresql")


class Moment(sa.TypeDecorator[datetime]):
    """A time in UTC. SQLite forgets time zones."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


def _needed(name: str, kind: Any, *extras: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, *extras, nullable=False, **options)


def _id() -> sa.Column[str]:
    return _needed("id", sa.Text, primary_key=True)


sources = sa.Table(
    "sources",
    metadata,
    _id(),
    _needed("canonical_hash", sa.Text, unique=True),  # a long URL would not fit an index
    _needed("canonical_url", sa.Text),
    _needed("url", sa.Text),
    _needed("version", sa.Integer),
    _needed("total_scrapes", sa.Integer),
    _needed("total_pages", sa.BigInteger),
    _needed("total_items", sa.BigInteger),
    sa.Column("last_used", Moment),
    _needed("created_by", sa.Text),
    _needed("created_at", Moment),
    _needed("updated_at", Moment),
)

source_versions = sa.Table(
    "source_versions",
    metadata,
    _needed("source_id", sa.Text, sa.ForeignKey("sources.id"), primary_key=True),
    _needed("version", sa.Integer, primary_key=True),
    _needed("overrides", Json),
    _needed("structure", Json),
    _needed("validation", Json),
    _needed("created_at", Moment),
)

source_samples = sa.Table(
    "source_samples",
    metadata,
    _needed("source_id", sa.Text, sa.ForeignKey("sources.id"), primary_key=True),
    _needed("version", sa.Integer, primary_key=True),
    _needed("user_id", sa.Text, primary_key=True),
    _needed("markdown_excerpt", sa.Text),
    _needed("html_excerpt", sa.Text),
    _needed("sample_items", Json),
    sa.Column("screenshot", sa.LargeBinary),
)

recipes = sa.Table(
    "recipes",
    metadata,
    _id(),
    _needed("user_id", sa.Text),
    _needed("name", sa.Text),
    _needed("auto_named", sa.Boolean),
    sa.Column("description", sa.Text),
    _needed("source_id", sa.Text, sa.ForeignKey("sources.id"), index=True),
    _needed("source_version", sa.Integer),
    _needed("base_url", sa.Text),
    _needed("extraction", Json),
    _needed("execution", Json),
    sa.Column("access", Json),
    sa.Column("saved_from", sa.Text),
    sa.Column("retention", Json),
    sa.Column("memory", Json),
    sa.Column("detail_plan", Json),
    sa.Column("schedule", Json),
    _needed("status", sa.Text),
    sa.Column("active_dataset_id", sa.Text),
    _needed("total_runs", sa.Integer),
    _needed("created_at", Moment),
    _needed("updated_at", Moment),
    sa.UniqueConstraint("user_id", "name"),
)

datasets = sa.Table(
    "datasets",
    metadata,
    _id(),
    sa.Column("recipe_id", sa.Text, sa.ForeignKey("recipes.id"), index=True),
    _needed("user_id", sa.Text),
    _needed("status", sa.Text),
    _needed("fields", Json),
    _needed("total_items", sa.Integer),
    _needed("pages_scraped", sa.Integer),
    _needed("last_page_scraped", sa.Integer),
    _needed("errors", sa.Integer),
    _needed("duration_ms", sa.BigInteger),
    _needed("size_bytes", sa.BigInteger),
    sa.Column("stop_reason", sa.Text),
    _needed("warnings", Json),
    _needed("metadata", Json),
    _needed("created_at", Moment),
    sa.Column("completed_at", Moment),
)

items = sa.Table(
    "items",
    metadata,
    _id(),
    _needed("dataset_id", sa.Text, sa.ForeignKey("datasets.id", ondelete="CASCADE")),
    _needed("page_number", sa.Integer),
    _needed("item_index", sa.Integer),
    _needed("item_key", sa.Text),
    _needed("extracted_data", Json),
    _needed("displayed", Json),
    sa.Column("raw_markdown", sa.Text),
    sa.Column("raw_html", sa.Text),
    _needed("scraped_at", Moment),
    sa.Column("source_url", sa.Text),
    sa.Column("page_url", sa.Text),
    sa.UniqueConstraint("dataset_id", "page_number", "item_index", name="unique_item_per_page"),
)

page_copies = sa.Table(
    "page_copies",
    metadata,
    _needed(
        "recipe_id", sa.Text, sa.ForeignKey("recipes.id", ondelete="CASCADE"), primary_key=True
    ),
    _needed("url_hash", sa.Text, primary_key=True),
    _needed("url", sa.Text),
    _needed("headers", Json),
    _needed("body", sa.LargeBinary),
    _needed("used_at", Moment),
)

jobs = sa.Table(
    "jobs",
    metadata,
    _id(),
    _needed("user_id", sa.Text),
    _needed("kind", sa.Text),
    _needed("status", sa.Text, index=True),
    _needed("arguments", Json),
    sa.Column("checkpoint", Json),
    sa.Column("complete", sa.Boolean),
    sa.Column("stop_reason", sa.Text),
    _needed("warnings", Json),
    _needed("cancel_requested", sa.Boolean),
    sa.Column("lease_owner", sa.Text),
    _needed("lease_epoch", sa.Integer),
    sa.Column("lease_expires_at", sa.Double),
    _needed("created_at", Moment),
    sa.Column("finished_at", Moment),
)

host_turns = sa.Table(
    "host_turns",
    metadata,
    _needed("host", sa.Text, primary_key=True),
    _needed("last_turn", sa.Double),
    _needed("held_until", sa.Double),
)

model_replies = sa.Table(
    "model_replies",
    metadata,
    _needed("request_hash", sa.Text, primary_key=True),
    _needed("model", sa.Text),
    _needed("reply", sa.Text),
    _needed("created_at", Moment, index=True),
)

model_calls = sa.Table(
    "model_calls",
    metadata,
    _id(),
    _needed("user_id", sa.Text),
    sa.Column("job_id", sa.Text, index=True),
    _needed("model", sa.Text),
    _needed("purpose", sa.Text),
    _needed("outcome", sa.Text),
    _needed("input_tokens", sa.Integer),
    _needed("output_tokens", sa.Integer),
    sa.Column("cost", sa.Double),
    _needed("charge", sa.Double),
    _needed("created_at", Moment, index=True),
)
