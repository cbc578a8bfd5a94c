"""Hub pages, their links, and the candidates for the reading list."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0004"
down_revision = "0003"

JSON = sa.JSON().with_variant(JSONB(), "postgresql")
_INDEXES = {
    "collect_sources": "status added_at taken_by",
    "classify_candidates": "status added_at taken_by collect_relevancy",
    "collect_links": "source_url ai_safety_relevancy promoted_to_classify best_relevancy",
    "collect_sightings": "source_url",
}


def upgrade() -> None:
    _create_queue("collect_sources", "extract_error")
    _create_queue(
        "classify_candidates",
        "classify_error",
        sa.Column("source_url", sa.Text(), nullable=True),
        sa.Column("collect_relevancy", sa.Double(), nullable=True),
        sa.Column("work_key", sa.Text(), nullable=True),
    )
    op.create_table(
        "collect_links",
        *_texts("url source_url link_text context"),
        sa.Column("ai_safety_relevancy", sa.Double(), nullable=False),
        *_texts("extracted_at"),
        sa.Column("promoted_to_classify", sa.Boolean(), server_default=sa.false(), nullable=False),
        *_texts("resource_key"),
        sa.Column("best_relevancy", sa.Double(), nullable=False),
        sa.Column("mentions", sa.Integer(), nullable=False),
        sa.CheckConstraint(
            "ai_safety_relevancy >= 0.0 AND ai_safety_relevancy <= 1.0", name="relevancy_in_range"
        ),
        _from_a_source("collect_links"),
        sa.PrimaryKeyConstraint("url", name=op.f("pk_collect_links")),
        sa.UniqueConstraint("resource_key", name=op.f("uq_collect_links_resource_key")),
    )
    op.create_table(
        "collect_sightings",
        *_texts("resource_key source_url url link_text context"),
        sa.Column("relevancy", sa.Double(), nullable=False),
        *_texts("extracted_at precedence"),
        _from_a_source("collect_sightings"),
        sa.PrimaryKeyConstraint("resource_key", "source_url", name=op.f("pk_collect_sightings")),
    )
    op.create_table(
        "collect_state",
        *_texts("id"),
        sa.Column("topic", sa.Text(), nullable=True),
        sa.Column("taxonomy", JSON, nullable=True),
        sa.Column("dataset_id", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_collect_state")),
    )
    for table, columns in _INDEXES.items():
        for column in columns.split():
            op.create_index(op.f(f"ix_{table}_{column}"), table, [column])
    op.create_index(
        "ix_collect_sightings_first", "collect_sightings", ["resource_key", "precedence"]
    )
    by_score: list[str | sa.TextClause] = ["resource_key", sa.text("relevancy DESC"), "precedence"]
    op.create_index("ix_collect_sightings_best", "collect_sightings", by_score)


def _create_queue(table: str, error_status: str, *columns: sa.schema.SchemaItem) -> None:
    op.create_table(
        table,
        *_texts("url status"),
        sa.Column("source", sa.Text(), nullable=True),
        *_texts("added_at"),
        sa.Column("processed_at", sa.Text(), nullable=True),
        sa.Column("data", JSON, nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("preprocessing_stats", JSON, nullable=True),
        sa.Column("resource_key", sa.Text(), nullable=True),
        sa.Column("granted", sa.Boolean(), nullable=True),
        sa.Column("taken_by", sa.Text(), nullable=True),
        sa.Column("judged_for", sa.Text(), nullable=True),
        *columns,
        sa.CheckConstraint(
            f"status IN ('new', 'scrape_error', '{error_status}', 'done')", name="known_status"
        ),
        sa.PrimaryKeyConstraint("url", name=op.f(f"pk_{table}")),
        sa.UniqueConstraint("resource_key", name=op.f(f"uq_{table}_resource_key")),
    )


def _texts(names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text(), nullable=False) for name in names.split()]


def _from_a_source(table: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        ["source_url"], ["collect_sources.url"], name=op.f(f"fk_{table}_source_url")
    )
