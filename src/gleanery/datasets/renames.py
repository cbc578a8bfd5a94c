"""Matches the columns of two datasets whose recipe was given other names between them."""

from collections.abc import Mapping, Sequence
from typing import Any

from gleanery.core.schemas import JsonObject
from gleanery.datasets.catalog import column_for
from gleanery.datasets.schemas import DatasetInfo, FieldInfo


def find_renames(before: DatasetInfo, after: DatasetInfo) -> dict[str, str]:
    """By its name in `before`, the name in `after` of each column that was renamed."""
    earlier, later = before["schema"]["fields"], after["schema"]["fields"]
    later_names = {field["name"] for field in later}
    undone, done = (list(one["metadata"].get("rename_history", ())) for one in (before, after))
    while undone and done and undone[0] == done[0]:
        del undone[0], done[0]
    renames = {}
    for name in (field["name"] for field in earlier):
        new = name
        for step in reversed(undone):
            new = next((old for old, given in step.items() if given == new), new)
        if not done and new not in later_names:  # a recipe file has the names, and no history
            continue
        for step in done:
            new = step.get(new, new)
        if new != name:
            renames[name] = new
    for role in ("title", "link"):
        old_name, new_name = column_for(role, earlier), column_for(role, later)
        if old_name and new_name and old_name != new_name:
            if old_name not in renames and new_name not in renames.values():
                renames[old_name] = new_name
    return renames


def rename_keys(by_name: Mapping[str, Any], renames: Mapping[str, str]) -> JsonObject:
    """Rename a row's or a schema's keys. One whose name is taken is kept as `earlier_NAME`."""
    displaced = {new: f"earlier_{new}" for new in renames.values()}
    names = displaced | dict(renames)
    return {names.get(name, name): value for name, value in by_name.items()}


def rename_fields(fields: Sequence[FieldInfo], renames: Mapping[str, str]) -> list[FieldInfo]:
    renamed = rename_keys({field["name"]: field for field in fields}, renames)
    return [field | {"name": name} for name, field in renamed.items()]
