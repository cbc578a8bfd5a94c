"""Brings a database to this release's schema and views, whole or not at all.

The preset entity types have read-only views, with one column for each field. They are dropped for
a migration and made again, since SQLite cannot rebuild a table that a view refers to.
"""

import threading
from importlib.resources import files
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext

from gleanery.core.entities.types import EntityType, preset_types
from gleanery.core.errors import WorkspaceError
from gleanery.store.backup import back_up
from gleanery.store.schema import REVISION, metadata

_FIRST_RELEASE = "0006"
_ADVISORY_LOCK = 0x676C65616E  # any number that no other program on the server takes
_alembic_lock = threading.Lock()  # Alembic keeps its context in a global

_ENTITY_COLUMNS = "review_status, reviewed_at, created_at, updated_at"
_LINK_COLUMNS = (
    "link_id, source_a_id, source_b_id, similarity_score, reasons, curator_decision, curator_notes"
)


def upgrade(engine: sa.Engine, file: Path | None) -> None:
    """A new database gets the tables at once. An older SQLite `file` is backed up first."""
    config = Config()
    folder = str(files("gleanery.store.migrations"))
    config.set_main_option("script_location", folder.replace("%", "%%"))
    is_sqlite = engine.dialect.name == "sqlite"
    with _alembic_lock, engine.connect() as connection:
        connection.detach()  # its settings must not return to the pool
        if is_sqlite:
            # With foreign keys on, rebuilding a table would delete its children.
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
        # Read under the lock, since another process may just have upgraded it.
        revision = MigrationContext.configure(connection).get_current_revision()
        if revision is not None and revision < _FIRST_RELEASE:
            raise WorkspaceError(f"The workspace has format {revision}, which no release wrote.")
        if file and revision not in (None, REVISION):
            back_up(file, file.with_name(f"{file.name}.format-{revision}.bak"))
        config.attributes["connection"] = connection
        views = _define_views(connection.dialect.name)
        if revision is None:
            metadata.create_all(connection, checkfirst=False)  # never adopt another program's table
            command.stamp(config, REVISION)
        else:
            for name in views:
                connection.exec_driver_sql(f"DROP VIEW IF EXISTS {name}")
            command.upgrade(config, "head")
        for name, query in views.items():
            connection.exec_driver_sql(f"CREATE VIEW {name} AS {query}")
        if is_sqlite and connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise WorkspaceError("The upgrade would break links between records, and was undone.")
        connection.commit()


def _define_views(dialect: str) -> dict[str, str]:
    """Each view's query, by its name."""
    views = {}
    for name, entity_type in preset_types().items():
        fields = _select_fields(entity_type, dialect)
        of_type = f"WHERE entity_type = '{name}'"
        views[f"extracted_{name}"] = (
            f"SELECT id, page_url, {fields}, {_ENTITY_COLUMNS} FROM entities {of_type}"
        )
        views[f"{entity_type.noun}_links"] = f"SELECT {_LINK_COLUMNS} FROM entity_links {of_type}"
        if name == "events":
            fields += f", {_select_text('venue_name', dialect)} AS venue_text"
        views[f"golden_{name}"] = (
            f"SELECT id AS entity_id, {fields}, source_count, updated_at FROM golden_records "
            f"{of_type} AND status = 'active'"
        )
    if dialect == "postgresql":  # which lets a view of one table be written to, unless it has this
        return {name: f"{query} OFFSET 0" for name, query in views.items()}
    return views


def _select_fields(entity_type: EntityType, dialect: str) -> str:
    columns = []
    for name, field in entity_type.fields.items():
        value = _select_text(name, dialect)
        if dialect == "postgresql" and field.multiple:
            value = f"fields -> '{name}'"
        elif dialect == "postgresql" and field.kind == "year":
            value = (
                f"CASE WHEN jsonb_typeof(fields -> '{name}') = 'number' THEN ({value})::numeric END"
            )
        columns.append(f"{value} AS {name}")
    return ", ".join(columns)


def _select_text(name: str, dialect: str) -> str:
    return f"json_extract(fields, '$.{name}')" if dialect == "sqlite" else f"fields ->> '{name}'"
