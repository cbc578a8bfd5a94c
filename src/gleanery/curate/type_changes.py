"""Adds a type, or a new version of one, without losing a stored value or a decision."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel

from gleanery.context import WorkspaceContext
from gleanery.core.entities.cleaning import UnfitValueError, clean_value
from gleanery.core.entities.found import Values, apply_edits, as_list
from gleanery.core.entities.types import EntityField, EntityType, read_type
from gleanery.core.errors import ConflictError
from gleanery.core.notices import describe_notices
from gleanery.core.paths import expand_path
from gleanery.core.text import fold_key
from gleanery.curate.clusters import lock_entities, recompute_clusters
from gleanery.curate.schemas import AddTypeResult
from gleanery.curate.type_store import all_types, ensure_version, save_type
from gleanery.store.batches import changed_values, update_rows
from gleanery.store.schema import entities


def add_type(context: WorkspaceContext, path: str | Path) -> AddTypeResult:
    """Store the type that a TOML file describes. Returns its `version` and the `changes`."""
    return define_type(context, read_type(expand_path(path)))


def define_type(context: WorkspaceContext, entity_type: EntityType) -> AddTypeResult:
    with context.database.write() as connection:
        return store_type(connection, entity_type)


def store_type(connection: sa.Connection, new: EntityType) -> AddTypeResult:
    lock_entities(connection)
    known = all_types(connection)
    old = known.pop(new.name, None)
    for other in known.values():
        if {fold_key(new.name), fold_key(new.noun)} & {fold_key(other.name), fold_key(other.noun)}:
            raise ConflictError(
                f"{new.name} could not be told from the type {other.name}, whose singular is "
                f"{other.noun}. Change its name or its singular."
            )
    changes = list(_describe_changes(old, new)) if old else []
    warnings = _migrate_entities(connection, old, new) if old and changes else []
    if old:
        ensure_version(connection, old)  # a preset that was never used is still the first version
    version = save_type(connection, new)
    if changes:  # its merge rules may be among them
        published = (entities.c.entity_type == new.name) & entities.c.golden_id.is_not(None)
        ids = connection.scalars(sa.select(entities.c.id).where(published)).all()
        recompute_clusters(connection, ids)
    return AddTypeResult(
        name=new.name,
        version=version,
        created=old is None,
        changes=changes,
        warnings=warnings,
        notices=describe_notices(warnings),
    )


def _describe_changes(old: EntityType, new: EntityType) -> Iterator[str]:
    yield from _describe_changed_keys("", old, new)
    yield from (f"Added the field {name}." for name in new.fields if name not in old.fields)
    yield from (f"Removed the field {name}." for name in old.fields if name not in new.fields)
    shared = [name for name in new.fields if name in old.fields]
    for name in shared:
        yield from _describe_changed_keys(f"{name}.", old.fields[name], new.fields[name])
    if shared != [name for name in old.fields if name in new.fields]:
        yield "Changed the order of the fields."


def _describe_changed_keys(prefix: str, old: BaseModel, new: BaseModel) -> Iterator[str]:
    before = old.model_dump(mode="json")
    for key, value in new.model_dump(mode="json").items():
        if key != "fields" and value != before[key]:
            yield f"Changed {prefix}{key} from {before[key]!r} to {value!r}."


def _migrate_entities(connection: sa.Connection, old: EntityType, new: EntityType) -> list[str]:
    """Convert stored values to their fields' new kinds, and return warnings. A loss is refused."""
    old_forms = {name: (field.kind, field.multiple) for name, field in old.fields.items()}
    altered = {n: f for n, f in new.fields.items() if old_forms.get(n) != (f.kind, f.multiple)}
    query = sa.select(*entities.c["id", "extracted", "edits", "fields"])
    rows = connection.execute(query.where(entities.c.entity_type == new.name)).all()
    filled = Counter(name for row in rows for name in row.fields)
    if filled[new.label] < len(rows):
        raise ConflictError(
            f"{new.label} cannot be the first field, which names an entity: it is empty in "
            f"{new.counted(len(rows) - filled[new.label])}. Keep {old.label} first."
        )
    if altered:
        update_rows(connection, entities, {row.id: _convert_row(row, altered) for row in rows})
    removed = [
        f"{name} is no longer a field, but it stays on {new.counted(filled[name])} for now."
        for name in old.fields
        if name not in new.fields and filled[name]
    ]
    return removed + [
        f"{name} is now required, but it is empty in {new.counted(len(rows) - filled[name])}."
        for name in new.needed
        if name not in old.needed and filled[name] < len(rows)
    ]


def _convert_row(row: sa.Row[Any], altered: dict[str, EntityField]) -> Values:
    extracted = _convert_values(row.id, row.extracted, altered)
    edits = _convert_values(row.id, row.edits, altered)
    fields = apply_edits(extracted, edits)
    return changed_values(row, {"extracted": extracted, "edits": edits, "fields": fields})


def _convert_values(entity_id: str, values: Values, altered: dict[str, EntityField]) -> Values:
    converted = dict(values)
    for name in altered.keys() & values.keys():
        try:
            converted[name] = _convert_losslessly(altered[name], values[name])
        except UnfitValueError as error:
            raise ConflictError(
                f"{name} cannot change like that, because of {entity_id}: {error} Keep the field "
                "as it is, and add one of another name."
            ) from error
    return converted


def _convert_losslessly(field: EntityField, value: Any) -> Any:
    new = clean_value(field, value)
    kept = fold_key(str(new))
    for part in as_list(value):
        if field.kind != "date" and fold_key(str(part)) not in kept and part != new:
            raise UnfitValueError(f"{part!r} would be cut to {new!r}.")
    return new
