"""Actions that are written in batches, and settings that belong to the workspace."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0007"
down_revision = "0006"

JSON = sa.JSON(none_as_null=True).with_variant(JSONB(none_as_null=True), "postgresql")


def upgrade() -> None:
    op.create_table(
        "audit_changes",
        sa.Column("action_id", sa.Integer(), nullable=False),
        sa.Column("batch", sa.Integer(), nullable=False),
        sa.Column("changes", JSON, nullable=False),
        sa.ForeignKeyConstraint(
            ["action_id"], ["audit_log.id"], name=op.f("fk_audit_changes_action_id")
        ),
        sa.PrimaryKeyConstraint("action_id", "batch", name=op.f("pk_audit_changes")),
    )
    op.execute(
        "INSERT INTO audit_changes SELECT id, 0, changes FROM audit_log "
        "WHERE action NOT IN ('add_rule', 'delete_rule')"
    )
    op.execute("ALTER TABLE audit_log DROP COLUMN changes")
    op.add_column(
        "audit_log", sa.Column("complete", sa.Boolean(), nullable=False, server_default=sa.true())
    )
    op.add_column("audit_log", sa.Column("undoes", sa.Integer(), nullable=True))
    op.create_index(op.f("ix_audit_log_undoes"), "audit_log", ["undoes"])
    op.create_table(
        "workspace_settings",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_workspace_settings")),
    )
