"""Sources and candidates remember their last good page, and what came in place of it."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0009"
down_revision = "0008"

JSON = sa.JSON().with_variant(JSONB(), "postgresql")


def upgrade() -> None:
    for name in ("collect_sources", "classify_candidates"):
        op.add_column(name, sa.Column("page_status", sa.Text()))
        op.add_column(name, sa.Column("page_shape", JSON))
    # A blocked hub used to count as done, and was never fetched again.
    names = ("status", "error", "page_status")
    sources = sa.table("collect_sources", sa.column("data", JSON), *map(sa.column, names))
    blocked = sources.update().where(sources.c.data["kind"].as_string() == "blocked_content")
    op.execute(
        blocked.values(
            status="scrape_error",
            error="it showed a challenge, a login or a paywall",
            page_status="blocked",
        )
    )
