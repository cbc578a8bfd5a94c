"""Events get a status."""

from alembic import op

from gleanery.store.migrations.event_statuses import add_event_statuses

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    add_event_statuses(op.get_bind())
