"""Entity types in TOML: a user's files, and the preset."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from gleanery.core.entities.types import EntityType, Field
from gleanery.core.errors import UsageError
from gleanery.core.text import suggest
from gleanery.core.toml_files import read_toml

PRESET = ("artists", "galleries", "events")


@cache
def preset_types() -> Mapping[str, EntityType]:
    folder = Path(__file__).with_name("presets")
    return {name: read_type(folder / f"{name}.toml") for name in PRESET}


def read_type(path: Path) -> EntityType:
    written = read_toml(path, "type file")
    try:
        return EntityType.model_validate(written)
    except ValidationError as error:
        problems = " ".join(_explained(problem) for problem in error.errors()[:5])
        raise UsageError(f"The type file {path} cannot be used. {problems}") from error


def type_text(entity_type: EntityType) -> str:
    """The type as a file that reads back the same. Keys at their defaults are left out."""
    import tomlkit  # slow to import

    written = entity_type.model_dump(mode="json", exclude_defaults=True)
    for name, field in entity_type.fields.items():
        written["fields"][name] = {"kind": field.kind} | written["fields"][name]
    return tomlkit.dumps(written)


def _explained(problem: Mapping[str, Any]) -> str:
    parts = [str(part) for part in problem["loc"] if part != "[key]"]
    key = ".".join(parts)
    if problem["type"] == "missing":
        return f"The key {key} is missing."
    if problem["type"] == "extra_forbidden":
        known = (Field if len(parts) > 1 else EntityType).model_fields
        return f"There is no key {key}. {suggest(parts[-1], known)}"
    if problem["type"] == "model_type":
        return f'Write {key} as a table: [{key}], then kind = "text".'
    reason: str = problem["msg"].removeprefix("Value error, ").rstrip(".")
    reason += "." * (not reason.endswith("?"))
    if not key:
        return reason[0].upper() + reason[1:]
    return f"{key} is {problem['input']!r}: {reason[0].lower()}{reason[1:]}"
