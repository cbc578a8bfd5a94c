"""Sources, recipes and their datasets."""

import sqlalchemy as sa

from gleanery.store.schema.columns import Json, Moment, Notices, id_column, metadata, needed

sources = sa.Table(
    "sources",
    metadata,
    id_column(),
    needed("canonical_hash", sa.Text, unique=True),  # a long URL would not fit an index
    needed("canonical_url", sa.Text),
    needed("url", sa.Text),
    needed("version", sa.Integer),
    needed("total_scrapes", sa.Integer),
    needed("total_pages", sa.BigInteger),
    needed("total_items", sa.BigInteger),
    sa.Column("last_used", Moment),
    needed("created_by", sa.Text),
    needed("created_at", Moment),
    needed("updated_at", Moment),
)

source_versions = sa.Table(
    "source_versions",
    metadata,
    needed("source_id", sa.Text, sa.ForeignKey("sources.id"), primary_key=True),
    needed("version", sa.Integer, primary_key=True),
    needed("overrides", Json),
    needed("structure", Json),
    needed("validation", Json),
    needed("created_at", Moment),
)

source_samples = sa.Table(
    "source_samples",
    metadata,
    needed("source_id", sa.Text, sa.ForeignKey("sources.id"), primary_key=True),
    needed("version", sa.Integer, primary_key=True),
    needed("user_id", sa.Text, primary_key=True),
    needed("markdown_excerpt", sa.Text),
    needed("html_excerpt", sa.Text),
    needed("sample_items", Json),
    sa.Column("screenshot", sa.LargeBinary),
)

recipes = sa.Table(
    "recipes",
    metadata,
    id_column(),
    needed("user_id", sa.Text),
    needed("name", sa.Text),
    needed("auto_named", sa.Boolean),
    sa.Column("description", sa.Text),
    needed("source_id", sa.Text, sa.ForeignKey("sources.id"), index=True),
    needed("source_version", sa.Integer),
    needed("base_url", sa.Text),
    needed("extraction", Json),
    needed("execution", Json),
    sa.Column("access", Json),
    sa.Column("saved_from", sa.Text),
    sa.Column("retention", Json),
    sa.Column("memory", Json),
    sa.Column("detail_plan", Json),
    sa.Column("schedule", Json),
    sa.Column("webhook", Json),
    needed("status", sa.Text),
    sa.Column("active_dataset_id", sa.Text),
    needed("total_runs", sa.Integer),
    needed("created_at", Moment),
    needed("updated_at", Moment),
    sa.UniqueConstraint("user_id", "name"),
)

datasets = sa.Table(
    "datasets",
    metadata,
    id_column(),
    sa.Column("recipe_id", sa.Text, sa.ForeignKey("recipes.id"), index=True),
    needed("user_id", sa.Text),
    needed("status", sa.Text),
    needed("fields", Json),
    needed("total_items", sa.Integer),
    needed("pages_scraped", sa.Integer),
    needed("last_page_scraped", sa.Integer),
    needed("errors", sa.Integer),
    needed("duration_ms", sa.BigInteger),
    needed("size_bytes", sa.BigInteger),
    sa.Column("stop_reason", sa.Text),
    needed("warnings", Notices),
    needed("metadata", Json),
    needed("created_at", Moment),
    sa.Column("completed_at", Moment),
    needed("revision", sa.Integer, server_default="0"),  # rises with each change to its items
    sa.Column("embedded_revision", sa.Integer),
)

items = sa.Table(
    "items",
    metadata,
    id_column(),
    needed("dataset_id", sa.Text, sa.ForeignKey("datasets.id", ondelete="CASCADE")),
    needed("page_number", sa.Integer),
    needed("item_index", sa.Integer),
    needed("item_key", sa.Text),
    needed("extracted_data", Json),
    needed("displayed", Json),
    sa.Column("raw_markdown", sa.Text),
    sa.Column("raw_html", sa.Text),
    needed("scraped_at", Moment),
    sa.Column("source_url", sa.Text),
    sa.Column("page_url", sa.Text),
    sa.UniqueConstraint("dataset_id", "page_number", "item_index", name="unique_item_per_page"),
)

page_copies = sa.Table(
    "page_copies",
    metadata,
    needed("recipe_id", sa.Text, sa.ForeignKey("recipes.id", ondelete="CASCADE"), primary_key=True),
    needed("url_hash", sa.Text, primary_key=True),
    needed("url", sa.Text),
    needed("headers", Json),
    needed("body", sa.LargeBinary),
    needed("used_at", Moment),
)
