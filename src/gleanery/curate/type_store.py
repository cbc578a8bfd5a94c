"""A workspace's entity types: the preset, and every version of those that users add."""

from collections.abc import Sequence
from typing import Any, cast

import sqlalchemy as sa

from gleanery.context import WorkspaceContext
from gleanery.core.entities.types import EntityType, preset_types, type_text
from gleanery.core.errors import NotFoundError
from gleanery.core.records import utc_now
from gleanery.core.text import fold_key, suggest
from gleanery.curate.schemas import TypeInfo
from gleanery.store.database import upsert
from gleanery.store.schema import entities, entity_types


def list_types(context: WorkspaceContext) -> list[TypeInfo]:
    """Every entity type's definition, with its `version` and its number of `entities`."""
    query = sa.select(entities.c.entity_type, sa.func.count()).group_by(entities.c.entity_type)
    with context.database.read() as connection:
        types, latest = all_types(connection), _read_latest(connection)
        counts = {row[0]: row[1] for row in connection.execute(query)}
    described = [
        one.model_dump(mode="json")
        | {
            "version": latest[name].version if name in latest else 1,
            "preset": one is preset_types().get(name),
            "entities": counts.get(name, 0),
        }
        for name, one in types.items()
    ]
    return cast(list[TypeInfo], described)


def get_type(context: WorkspaceContext, name: str) -> EntityType:
    with context.database.read() as connection:
        return find_type(connection, name)


def export_type(context: WorkspaceContext, type: str) -> str:
    """The type as TOML, which can be edited and added again."""
    return type_text(get_type(context, type))


def all_types(connection: sa.Connection) -> dict[str, EntityType]:
    """The current types, by name. A user's definition replaces a preset of the same name."""
    own = [row for row in _read_latest(connection).values() if not row.is_preset]
    return dict(preset_types()) | {row.name: _parse_definition(row) for row in own}


def find_type(connection: sa.Connection, name: str) -> EntityType:
    """The type with this plural or singular name, ignoring case and accents."""
    known, wanted = all_types(connection), fold_key(name)
    alike = (t for t in known.values() if wanted in (fold_key(t.name), fold_key(t.noun)))
    found = known.get(name) or next(alike, None)
    if found is None:
        raise NotFoundError(f"There is no entity type {name!r}. {suggest(name, known)}")
    return found


def select_types(connection: sa.Connection, names: Sequence[str]) -> list[EntityType]:
    """The named types, or all if none is named."""
    named = {t.name: t for t in (find_type(connection, name) for name in names)}
    return list((named or all_types(connection)).values())


def save_type(connection: sa.Connection, entity_type: EntityType) -> int:
    """Make the definition the current one, if it is not, and return its version."""
    latest = _read_latest(connection).get(entity_type.name)
    if latest and _parse_definition(latest).fingerprint == entity_type.fingerprint:
        return int(latest.version)
    preset = preset_types().get(entity_type.name)
    version = latest.version + 1 if latest else 1
    row = {
        "name": entity_type.name,
        "version": version,
        "definition": entity_type.model_dump_json(),
        "is_preset": preset is not None and preset.fingerprint == entity_type.fingerprint,
        "created_at": utc_now(),
    }
    connection.execute(upsert(connection, entity_types).values(row).on_conflict_do_nothing())
    return version


def ensure_version(connection: sa.Connection, entity_type: EntityType) -> int:
    """The version that holds this definition. A preset is stored on its first use."""
    same = (entity_types.c.name == entity_type.name) & (
        entity_types.c.definition == entity_type.model_dump_json()
    )
    version = connection.scalar(sa.select(sa.func.max(entity_types.c.version)).where(same))
    return version or save_type(connection, entity_type)


def _read_latest(connection: sa.Connection) -> dict[str, sa.Row[Any]]:
    return {row.name: row for row in connection.execute(entity_types.select().order_by("version"))}


def _parse_definition(row: sa.Row[Any]) -> EntityType:
    return EntityType.model_validate_json(row.definition)
