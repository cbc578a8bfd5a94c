"""Runs the migrations in the transaction that `upgrade` hands over."""

from alembic import context

from gleanery.store.schema import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    transactional_ddl=True,
)
with context.begin_transaction():
    context.run_migrations()
