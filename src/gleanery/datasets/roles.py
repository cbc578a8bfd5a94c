"""A dataset's title and link columns, which keep their roles under any name."""

from collections.abc import Mapping, Sequence
from typing import Any

from gleanery.core.schemas import JsonObject
from gleanery.datasets.schemas import FieldInfo

ROLES = ("title", "link")


def column_for(role: str, fields: Sequence[Mapping[str, Any]]) -> str | None:
    """The name of the column that has the role."""
    declared = (field["name"] for field in fields if field.get("role") == role)
    named = (f["name"] for f in fields if f["name"] == role and "role" not in f)
    return next(declared, None) or next(named, None)


def find_renames(earlier: Sequence[FieldInfo], later: Sequence[FieldInfo]) -> dict[str, str]:
    """By its earlier name, the later name of a title or a link that was renamed."""
    names = ((column_for(role, earlier), column_for(role, later)) for role in ROLES)
    return {old: new for old, new in names if old and new and old != new}


def rename_keys(by_name: Mapping[str, Any], renames: Mapping[str, str]) -> JsonObject:
    """Rename a row's or a schema's keys. One whose name is taken is kept as `earlier_NAME`."""
    displaced = {new: f"earlier_{new}" for new in renames.values()}
    names = displaced | dict(renames)
    return {names.get(name, name): value for name, value in by_name.items()}


def rename_fields(fields: Sequence[FieldInfo], renames: Mapping[str, str]) -> list[FieldInfo]:
    by_name = rename_keys({field["name"]: field for field in fields}, renames)
    return [field | {"name": name} for name, field in by_name.items()]
