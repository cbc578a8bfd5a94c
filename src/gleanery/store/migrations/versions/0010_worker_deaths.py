"""Jobs count the workers that died under them."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column(
        "jobs", sa.Column("worker_deaths", sa.Integer(), server_default="0", nullable=False)
    )
