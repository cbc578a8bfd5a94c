"""Crawls, entities, their links, golden records and the audit log."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0003"
down_revision = "0002"

JSON = sa.JSON().with_variant(JSONB(), "postgresql")
MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "entity_types",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("definition", sa.Text(), nullable=False),
        sa.Column("is_preset", sa.Boolean(), nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("name", "version", name=op.f("pk_entity_types")),
    )
    op.create_table(
        "crawl_jobs",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("seed_url", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("max_pages", sa.Integer(), nullable=True),
        sa.Column("search_term", sa.Text(), nullable=True),
        sa.Column("include_subdomains", sa.Boolean(), nullable=True),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.ForeignKeyConstraint(["id"], ["jobs.id"], name=op.f("fk_crawl_jobs_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_crawl_jobs")),
    )
    op.create_table(
        "pages",
        sa.Column("url_hash", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=True),
        sa.Column("md", sa.Text(), nullable=False),
        sa.Column("html", sa.LargeBinary(), nullable=False),
        sa.Column("content_hash", sa.Text(), nullable=False),
        sa.Column("engine", sa.Text(), nullable=False),
        sa.Column("headers", JSON, nullable=False),
        sa.Column("extraction_status", sa.Text(), nullable=False),
        sa.Column("extraction_error", sa.Text(), nullable=True),
        sa.Column("extracted_with", JSON, nullable=True),
        sa.Column("fetched_at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("url_hash", name=op.f("pk_pages")),
    )
    op.create_table(
        "discovered_urls",
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("url_hash", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("fetch_attempts", sa.Integer(), nullable=False),
        sa.Column("depth", sa.Integer(), nullable=False),
        sa.Column("priority", sa.Double(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("found_on", sa.Text(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("page_hash", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["job_id"], ["crawl_jobs.id"], name=op.f("fk_discovered_urls_job_id")
        ),
        sa.ForeignKeyConstraint(
            ["page_hash"], ["pages.url_hash"], name=op.f("fk_discovered_urls_page_hash")
        ),
        sa.PrimaryKeyConstraint("job_id", "url_hash", name=op.f("pk_discovered_urls")),
    )
    op.create_index(
        op.f("ix_discovered_urls_job_id_status_priority_position"),
        "discovered_urls",
        ["job_id", "status", "priority", "position"],
    )
    op.create_index(op.f("ix_discovered_urls_page_hash"), "discovered_urls", ["page_hash"])
    op.create_table(
        "entities",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("entity_type", sa.Text(), nullable=False),
        sa.Column("origin_hash", sa.Text(), nullable=False),
        sa.Column("row_key", sa.Text(), nullable=True),
        sa.Column("identity_key", sa.Text(), nullable=False),
        sa.Column("key_version", sa.Text(), nullable=False),
        sa.Column("observation_id", sa.Text(), nullable=False),
        sa.Column("page_url", sa.Text(), nullable=False),
        sa.Column("extracted", JSON, nullable=False),
        sa.Column("edits", JSON, nullable=False),
        sa.Column("fields", JSON, nullable=False),
        sa.Column("review_status", sa.Text(), nullable=False),
        sa.Column("reviewed_at", MOMENT, nullable=True),
        sa.Column("reviewed_by", sa.Text(), nullable=True),
        sa.Column("auto_reviewed", sa.Boolean(), nullable=False),
        sa.Column("changed_since_review", sa.Boolean(), nullable=False),
        sa.Column("vanished_at", MOMENT, nullable=True),
        sa.Column("preferred", JSON, nullable=True),
        sa.Column("group_id", sa.Text(), nullable=False),
        sa.Column("golden_id", sa.Text(), nullable=True),
        sa.Column("matched_with", sa.Text(), nullable=True),
        sa.Column("text_hash", sa.Text(), nullable=True),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("updated_at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_entities")),
    )
    op.create_index(
        op.f("ix_entities_entity_type_review_status"), "entities", ["entity_type", "review_status"]
    )
    op.create_index(op.f("ix_entities_golden_id"), "entities", ["golden_id"])
    op.create_index(op.f("ix_entities_group_id"), "entities", ["group_id"])
    op.create_index(
        op.f("ix_entities_origin_hash_entity_type"), "entities", ["origin_hash", "entity_type"]
    )
    op.create_table(
        "observations",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("entity_id", sa.Text(), nullable=False),
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("page_url", sa.Text(), nullable=False),
        sa.Column("place", JSON, nullable=False),
        sa.Column("extracted", JSON, nullable=False),
        sa.Column("type_version", sa.Integer(), nullable=False),
        sa.Column("method", sa.Text(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("source_text", sa.Text(), nullable=False),
        sa.Column("flags", JSON, nullable=False),
        sa.Column("observed_at", MOMENT, nullable=False),
        sa.ForeignKeyConstraint(
            ["entity_id"], ["entities.id"], name=op.f("fk_observations_entity_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_observations")),
    )
    op.create_index(op.f("ix_observations_entity_id"), "observations", ["entity_id"])
    op.create_table(
        "job_entities",
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("entity_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["entity_id"], ["entities.id"], name=op.f("fk_job_entities_entity_id")
        ),
        sa.ForeignKeyConstraint(["job_id"], ["crawl_jobs.id"], name=op.f("fk_job_entities_job_id")),
        sa.PrimaryKeyConstraint("job_id", "entity_id", name=op.f("pk_job_entities")),
    )
    op.create_index(op.f("ix_job_entities_entity_id"), "job_entities", ["entity_id"])
    op.create_table(
        "review_rules",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("entity_type", sa.Text(), nullable=True),
        sa.Column("conditions", JSON, nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_review_rules")),
    )
    op.create_table(
        "embeddings",
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("text_hash", sa.Text(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("model", "text_hash", name=op.f("pk_embeddings")),
    )
    op.create_table(
        "match_models",
        sa.Column("entity_type", sa.Text(), nullable=False),
        sa.Column("state", JSON, nullable=False),
        sa.Column("updated_at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("entity_type", name=op.f("pk_match_models")),
    )
    op.create_table(
        "entity_links",
        sa.Column("link_id", sa.Text(), nullable=False),
        sa.Column("entity_type", sa.Text(), nullable=False),
        sa.Column("source_a_id", sa.Text(), nullable=False),
        sa.Column("source_b_id", sa.Text(), nullable=False),
        sa.Column("similarity_score", sa.Double(), nullable=True),
        sa.Column("reasons", JSON, nullable=False),
        sa.Column("curator_decision", sa.Text(), nullable=False),
        sa.Column("curator_notes", sa.Text(), nullable=True),
        sa.Column("decided_by", sa.Text(), nullable=True),
        sa.Column("decided_at", MOMENT, nullable=True),
        sa.Column("in_bulk", sa.Boolean(), nullable=False),
        sa.Column("committed", sa.Boolean(), nullable=False),
        sa.Column("implied", sa.Boolean(), nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.ForeignKeyConstraint(
            ["source_a_id"], ["entities.id"], name=op.f("fk_entity_links_source_a_id")
        ),
        sa.ForeignKeyConstraint(
            ["source_b_id"], ["entities.id"], name=op.f("fk_entity_links_source_b_id")
        ),
        sa.PrimaryKeyConstraint("link_id", name=op.f("pk_entity_links")),
        sa.UniqueConstraint(
            "source_a_id", "source_b_id", name=op.f("uq_entity_links_source_a_id_source_b_id")
        ),
    )
    op.create_index(
        op.f("ix_entity_links_entity_type_curator_decision_similarity_score"),
        "entity_links",
        ["entity_type", "curator_decision", "similarity_score"],
    )
    op.create_index(op.f("ix_entity_links_source_b_id"), "entity_links", ["source_b_id"])
    op.create_table(
        "golden_records",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("entity_type", sa.Text(), nullable=False),
        sa.Column("anchor_id", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("redirect_to", sa.Text(), nullable=True),
        sa.Column("sort_key", sa.Text(), nullable=False),
        sa.Column("fields", JSON, nullable=False),
        sa.Column("source_count", sa.Integer(), nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("updated_at", MOMENT, nullable=False),
        sa.ForeignKeyConstraint(
            ["anchor_id"], ["entities.id"], name=op.f("fk_golden_records_anchor_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_golden_records")),
    )
    op.create_index(op.f("ix_golden_records_anchor_id"), "golden_records", ["anchor_id"])
    op.create_index(
        op.f("ix_golden_records_entity_type_status_sort_key"),
        "golden_records",
        ["entity_type", "status", "sort_key"],
    )
    op.create_table(
        "audit_log",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("automatic", sa.Boolean(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=True),
        sa.Column("changes", JSON, nullable=False),
        sa.Column("undone_by", sa.Integer(), nullable=True),
        sa.Column("at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_audit_log")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "audit_entities",
        sa.Column("entity_id", sa.Text(), nullable=False),
        sa.Column("action_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["action_id"], ["audit_log.id"], name=op.f("fk_audit_entities_action_id")
        ),
        sa.ForeignKeyConstraint(
            ["entity_id"], ["entities.id"], name=op.f("fk_audit_entities_entity_id")
        ),
        sa.PrimaryKeyConstraint("entity_id", "action_id", name=op.f("pk_audit_entities")),
    )
