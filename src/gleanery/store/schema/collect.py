"""Hub pages, their links, and the candidates for the reading list. Times are ISO 8601 text."""

import sqlalchemy as sa

from gleanery.store.schema.columns import Json, id_column, metadata, needed


def _queue_columns(error_status: str) -> list[sa.schema.SchemaItem]:
    statuses = f"status IN ('new', 'scrape_error', '{error_status}', 'done')"
    return [
        needed("url", sa.Text, primary_key=True),
        needed("status", sa.Text, index=True),
        sa.Column("source", sa.Text),
        needed("added_at", sa.Text, index=True),
        sa.Column("processed_at", sa.Text),
        sa.Column("data", Json),
        sa.Column("error", sa.Text),
        sa.Column("preprocessing_stats", Json),
        sa.Column("resource_key", sa.Text, unique=True),
        # Whether the local user named it, so that its origin may be a private address.
        sa.Column("granted", sa.Boolean),
        sa.Column("taken_by", sa.Text, index=True),
        sa.Column("judged_for", sa.Text),
        # What last came in place of the page. The next run fetches such a row again.
        sa.Column("page_status", sa.Text),
        sa.Column("page_shape", Json),  # of the last good copy
        sa.CheckConstraint(statuses, name="known_status"),
    ]


collect_sources = sa.Table("collect_sources", metadata, *_queue_columns("extract_error"))

classify_candidates = sa.Table(
    "classify_candidates",
    metadata,
    *_queue_columns("classify_error"),
    sa.Column("source_url", sa.Text),
    sa.Column("collect_relevancy", sa.Double, index=True),
    sa.Column("work_key", sa.Text),  # of the resource at which its redirects end
)

collect_links = sa.Table(
    "collect_links",
    metadata,
    needed("url", sa.Text, primary_key=True),
    needed("source_url", sa.Text, sa.ForeignKey("collect_sources.url"), index=True),
    needed("link_text", sa.Text),
    needed("context", sa.Text),
    needed("ai_safety_relevancy", sa.Double, index=True),
    needed("extracted_at", sa.Text),
    needed("promoted_to_classify", sa.Boolean, server_default=sa.false(), index=True),
    needed("resource_key", sa.Text, unique=True),
    needed("best_relevancy", sa.Double, index=True),
    needed("mentions", sa.Integer),
    sa.CheckConstraint(
        "ai_safety_relevancy >= 0.0 AND ai_safety_relevancy <= 1.0", name="relevancy_in_range"
    ),
)

collect_sightings = sa.Table(
    "collect_sightings",
    metadata,
    needed("resource_key", sa.Text, primary_key=True),
    needed(
        "source_url", sa.Text, sa.ForeignKey("collect_sources.url"), primary_key=True, index=True
    ),
    needed("url", sa.Text),
    needed("link_text", sa.Text),
    needed("context", sa.Text),
    needed("relevancy", sa.Double),
    needed("extracted_at", sa.Text),
    needed("precedence", sa.Text),  # the least is the first sighting
    sa.Index("ix_collect_sightings_first", "resource_key", "precedence"),
    sa.Index(
        "ix_collect_sightings_best", "resource_key", sa.desc(sa.column("relevancy")), "precedence"
    ),
)

collect_state = sa.Table(
    "collect_state",
    metadata,
    id_column(),
    sa.Column("topic", sa.Text),
    sa.Column("taxonomy", Json),
    sa.Column("dataset_id", sa.Text),
)
