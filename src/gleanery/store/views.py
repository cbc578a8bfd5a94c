"""Read-only views of the preset types, with one column for each field.

They are dropped for a migration and made again: SQLite cannot rebuild a table under one.
"""

import sqlalchemy as sa

from gleanery.core.entities.type_files import preset_types
from gleanery.core.entities.types import EntityType

_ENTITY = "review_status, reviewed_at, created_at, updated_at"
_LINK = (
    "link_id, source_a_id, source_b_id, similarity_score, reasons, curator_decision, curator_notes"
)


def drop_views(connection: sa.Connection) -> None:
    for name in _views(connection):
        connection.exec_driver_sql(f"DROP VIEW IF EXISTS {name}")


def create_views(connection: sa.Connection) -> None:
    for name, query in _views(connection).items():
        connection.exec_driver_sql(f"CREATE VIEW {name} AS {query}")


def _views(connection: sa.Connection) -> dict[str, str]:
    views = {}
    for name, entity_type in preset_types().items():
        fields = _fields(entity_type, connection.dialect.name)
        of_type = f"WHERE entity_type = '{name}'"
        views[f"extracted_{name}"] = (
            f"SELECT id, page_url, {fields}, {_ENTITY} FROM entities {of_type}"
        )
        views[f"{entity_type.noun}_links"] = f"SELECT {_LINK} FROM entity_links {of_type}"
        if name == "events":
            fields += f", {_text('venue_name', connection.dialect.name)} AS venue_text"
        views[f"golden_{name}"] = (
            f"SELECT id AS entity_id, {fields}, source_count, updated_at FROM golden_records "
            f"{of_type} AND status = 'active'"
        )
    # PostgreSQL would write through a view of one table.
    return {
        name: f"{query} OFFSET 0" if _is_postgres(connection) else query
        for name, query in views.items()
    }


def _is_postgres(connection: sa.Connection) -> bool:
    return connection.dialect.name == "postgresql"


def _fields(entity_type: EntityType, dialect: str) -> str:
    columns = []
    for name, field in entity_type.fields.items():
        value = _text(name, dialect)
        if dialect == "postgresql" and field.multiple:
            value = f"fields -> '{name}'"
        elif dialect == "postgresql" and field.kind == "year":
            value = (
                f"CASE WHEN jsonb_typeof(fields -> '{name}') = 'number' THEN ({value})::numeric END"
            )
        columns.append(f"{value} AS {name}")
    return ", ".join(columns)


def _text(name: str, dialect: str) -> str:
    return f"json_extract(fields, '$.{name}')" if dialect == "sqlite" else f"fields ->> '{name}'"
