"""Changes to the work tables."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column(
        "jobs", sa.Column("worker_deaths", sa.Integer(), server_default="0", nullable=False)
    )
