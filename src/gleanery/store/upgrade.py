"""Brings a database to this release's schema, whole or not at all."""

import threading
from importlib.resources import files
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext

from gleanery.core.errors import WorkspaceError
from gleanery.store.backup import back_up
from gleanery.store.schema import REVISION
from gleanery.store.views import create_views, drop_views

_LOCK = 0x676C65616E  # any number that no other program on the server takes
_one_at_a_time = threading.Lock()  # Alembic keeps its context in a global


def upgrade(engine: sa.Engine, file: Path | None) -> None:
    """A SQLite `file` is backed up first."""
    config = Config()
    folder = str(files("gleanery.store.migrations"))
    config.set_main_option("script_location", folder.replace("%", "%%"))
    is_sqlite = engine.dialect.name == "sqlite"
    with _one_at_a_time, engine.connect() as connection:
        connection.detach()  # its settings must not return to the pool
        if is_sqlite:
            # With foreign keys on, rebuilding a table would delete its children.
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCK)))
        # Read under the lock, since another process may just have upgraded it.
        revision = MigrationContext.configure(connection).get_current_revision()
        if file and revision not in (None, REVISION):
            back_up(file, file.with_name(f"{file.name}.format-{revision}.bak"))
        config.attributes["connection"] = connection
        drop_views(connection)
        command.upgrade(config, "head")
        create_views(connection)
        if is_sqlite and connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise WorkspaceError("The upgrade would break links between records, and was undone.")
        connection.commit()
