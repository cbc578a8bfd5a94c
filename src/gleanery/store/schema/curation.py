"""Entities, their links, golden records and the audit log."""

import sqlalchemy as sa

from gleanery.store.schema.columns import Json, Moment, id_column, metadata, needed

entity_types = sa.Table(
    "entity_types",
    metadata,
    needed("name", sa.Text, primary_key=True),
    needed("version", sa.Integer, primary_key=True),
    needed("definition", sa.Text),  # JSONB would lose the order of the fields
    needed("is_preset", sa.Boolean),
    needed("created_at", Moment),
)

entities = sa.Table(
    "entities",
    metadata,
    id_column(),
    needed("entity_type", sa.Text),
    needed("origin_hash", sa.Text),
    sa.Column("row_key", sa.Text),
    needed("identity_key", sa.Text),
    needed("key_version", sa.Text),
    needed("observation_id", sa.Text),
    needed("page_url", sa.Text),
    needed("extracted", Json),
    needed("edits", Json),
    needed("fields", Json),  # what was extracted, with the edits over it
    needed("review_status", sa.Text),
    sa.Column("reviewed_at", Moment),
    sa.Column("reviewed_by", sa.Text),
    needed("auto_reviewed", sa.Boolean),
    needed("changed_since_review", sa.Boolean),
    sa.Column("vanished_at", Moment),
    sa.Column("preferred", Json),  # the curator's choices, which follow it through merges
    needed("group_id", sa.Text, index=True),  # shared by all that are marked as merged
    sa.Column("golden_id", sa.Text, index=True),
    sa.Column("matched_with", sa.Text),  # a hash of what was compared, when it last was
    sa.Column("text_hash", sa.Text),  # the key of its embedding
    needed("created_at", Moment),
    needed("updated_at", Moment),
    sa.Index(None, "origin_hash", "entity_type"),
    sa.Index(None, "entity_type", "review_status"),
)

observations = sa.Table(
    "observations",
    metadata,
    id_column(),
    needed("entity_id", sa.Text, sa.ForeignKey("entities.id"), index=True),
    needed("job_id", sa.Text),
    needed("page_url", sa.Text),
    needed("place", Json),
    needed("extracted", Json),
    needed("type_version", sa.Integer),
    needed("method", sa.Text),
    needed("confidence", sa.Double),
    needed("source_text", sa.Text),
    needed("flags", Json),
    needed("observed_at", Moment),
)

job_entities = sa.Table(
    "job_entities",
    metadata,
    needed("job_id", sa.Text, sa.ForeignKey("crawl_jobs.id"), primary_key=True),
    needed("entity_id", sa.Text, sa.ForeignKey("entities.id"), primary_key=True, index=True),
)

review_rules = sa.Table(
    "review_rules",
    metadata,
    id_column(),
    sa.Column("entity_type", sa.Text),
    needed("conditions", Json),
    needed("created_by", sa.Text),
    needed("created_at", Moment),
)

workspace_settings = sa.Table(
    "workspace_settings",
    metadata,
    needed("name", sa.Text, primary_key=True),
    needed("value", sa.Text),
)

embeddings = sa.Table(
    "embeddings",
    metadata,
    needed("model", sa.Text, primary_key=True),
    needed("text_hash", sa.Text, primary_key=True),
    needed("vector", sa.LargeBinary),
)

match_models = sa.Table(
    "match_models",
    metadata,
    needed("entity_type", sa.Text, primary_key=True),
    needed("state", Json),
    needed("updated_at", Moment),
)

entity_links = sa.Table(
    "entity_links",
    metadata,
    needed("link_id", sa.Text, primary_key=True),
    needed("entity_type", sa.Text),
    needed("source_a_id", sa.Text, sa.ForeignKey("entities.id")),
    needed("source_b_id", sa.Text, sa.ForeignKey("entities.id"), index=True),
    sa.Column("similarity_score", sa.Double),
    needed("reasons", Json),
    needed("curator_decision", sa.Text),
    sa.Column("curator_notes", sa.Text),
    sa.Column("decided_by", sa.Text),
    sa.Column("decided_at", Moment),
    needed("in_bulk", sa.Boolean),
    needed("committed", sa.Boolean),
    needed("implied", sa.Boolean),
    needed("created_at", Moment),
    sa.Column("votes", Json),  # who is for the merge, where several must agree
    sa.UniqueConstraint("source_a_id", "source_b_id"),
    sa.Index(None, "entity_type", "curator_decision", "similarity_score"),
)

golden_records = sa.Table(
    "golden_records",
    metadata,
    id_column(),
    needed("entity_type", sa.Text),
    needed("anchor_id", sa.Text, sa.ForeignKey("entities.id"), index=True),
    needed("status", sa.Text),
    sa.Column("redirect_to", sa.Text),
    needed("sort_key", sa.Text),
    needed("fields", Json),
    needed("source_count", sa.Integer),
    needed("created_at", Moment),
    needed("updated_at", Moment),
    sa.Index(None, "entity_type", "status", "sort_key"),
)

audit_log = sa.Table(
    "audit_log",
    metadata,
    needed("id", sa.Integer, primary_key=True),
    needed("action", sa.Text),
    needed("user_id", sa.Text),
    needed("automatic", sa.Boolean),
    needed("summary", sa.Text),
    sa.Column("note", sa.Text),
    sa.Column("undone_by", sa.Integer),
    needed("at", Moment),
    needed("complete", sa.Boolean, server_default=sa.true()),  # false until its last batch
    sa.Column("undoes", sa.Integer, index=True),
    sqlite_autoincrement=True,
)

audit_changes = sa.Table(
    "audit_changes",
    metadata,
    needed("action_id", sa.Integer, sa.ForeignKey("audit_log.id"), primary_key=True),
    needed("batch", sa.Integer, primary_key=True),
    needed("changes", Json),  # by table, row and column: the values before and after
)

audit_entities = sa.Table(
    "audit_entities",
    metadata,
    needed("entity_id", sa.Text, sa.ForeignKey("entities.id"), primary_key=True),
    needed("action_id", sa.Integer, sa.ForeignKey("audit_log.id"), primary_key=True),
)
