"""Jobs, and what they share: turns at hosts and the accounts of models."""

import sqlalchemy as sa

from gleanery.store.schema.columns import Json, Moment, Notices, id_column, metadata, needed

jobs = sa.Table(
    "jobs",
    metadata,
    id_column(),
    needed("user_id", sa.Text),
    needed("kind", sa.Text),
    needed("status", sa.Text, index=True),
    needed("arguments", Json),
    sa.Column("checkpoint", Json),
    sa.Column("complete", sa.Boolean),
    sa.Column("stop_reason", sa.Text),
    needed("warnings", Notices),
    needed("cancel_requested", sa.Boolean),
    sa.Column("lease_owner", sa.Text),
    needed("lease_epoch", sa.Integer),
    sa.Column("lease_expires_at", sa.Double),
    needed("created_at", Moment),
    sa.Column("finished_at", Moment),
    needed("background", sa.Boolean, server_default=sa.false()),
    sa.Column("parent_id", sa.Text, index=True),
    sa.Column("progress", Json),
    needed("worker_deaths", sa.Integer, server_default="0"),
)

job_log = sa.Table(
    "job_log",
    metadata,
    id_column(),
    needed("job_id", sa.Text, sa.ForeignKey("jobs.id", ondelete="CASCADE"), index=True),
    needed("at", Moment),
    needed("message", sa.Text),
)

workers = sa.Table(
    "workers", metadata, id_column(), needed("process", sa.Text), needed("expires_at", sa.Double)
)

host_turns = sa.Table(
    "host_turns",
    metadata,
    needed("host", sa.Text, primary_key=True),
    needed("last_turn", sa.Double),
    needed("held_until", sa.Double),
)

model_replies = sa.Table(
    "model_replies",
    metadata,
    needed("request_hash", sa.Text, primary_key=True),
    needed("model", sa.Text),
    needed("reply", sa.Text),
    needed("created_at", Moment, index=True),
)

model_calls = sa.Table(
    "model_calls",
    metadata,
    id_column(),
    needed("user_id", sa.Text),
    sa.Column("job_id", sa.Text, index=True),
    needed("model", sa.Text),
    needed("purpose", sa.Text),
    needed("outcome", sa.Text),
    needed("input_tokens", sa.Integer),
    needed("output_tokens", sa.Integer),
    sa.Column("cost", sa.Double),
    needed("charge", sa.Double),
    needed("created_at", Moment, index=True),
)
