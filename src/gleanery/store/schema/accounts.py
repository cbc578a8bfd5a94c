"""The tokens by which users are known to a server."""

import sqlalchemy as sa

from gleanery.store.schema.columns import Moment, id_column, metadata, needed

tokens = sa.Table(
    "tokens",
    metadata,
    id_column(),
    needed("user_id", sa.Text),
    needed("secret_hash", sa.Text, unique=True),
    sa.Column("label", sa.Text),
    needed("created_at", Moment),
    sa.Column("revoked_at", Moment),
)
