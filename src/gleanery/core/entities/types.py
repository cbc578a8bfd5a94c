"""Entity types and their TOML files. The docs on entity types describe each key."""

import hashlib
import re
from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    model_validator,
)

from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_TABLE_FIELDS
from gleanery.core.text import suggest
from gleanery.core.toml_files import read_toml
from gleanery.core.word_lists import load_toml

Kind = Literal[
    "text", "long_text", "name", "person", "organisation", "address",
    "url", "email", "phone", "code", "number", "year", "date", "event_status",
]  # fmt: skip
MergeRule = Literal["most_complete", "longest", "most_recent", "most_common", "highest", "lowest"]

PRESET = ("artists", "galleries", "events")
# An entity and a golden record carry their fields beside these.
RESERVED = frozenset(
    """id entity_id golden_id entity_type page_url method confidence source_text flags extracted
    edits review_status reviewed_at reviewed_by auto_reviewed changed_since_review vanished_at
    source_count source_ids primary_id job_ids created_at updated_at embedding lineage""".split()
)


def _check_identifier(text: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,49}", text):
        raise ValueError("use lower-case letters, digits and _, starting with a letter")
    return text


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _british_spelling(value: object) -> object:
    return value.lower().replace("ization", "isation") if isinstance(value, str) else value


Identifier = Annotated[str, AfterValidator(_check_identifier)]
Names = Annotated[tuple[str, ...], BeforeValidator(_as_list)]


class EntityField(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: Annotated[Kind, BeforeValidator(_british_spelling)] = "text"
    description: str = ""
    multiple: bool = False
    required: bool = False
    merge: MergeRule = "most_complete"
    """How a golden record chooses among single values. Lists are always joined."""
    all_as: Identifier | None = None
    """A golden record also lists every different value, under this name."""
    schema_org: Names = ()
    """Properties that hold the value, best first. `location.name` reaches into another thing."""
    aliases: Names = ()
    """Other words for the field, as column headers and as labels on a page."""


class EntityType(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Identifier
    """The plural, as in `artists`."""
    singular: str = ""
    description: str = ""
    schema_org: Names = ()
    identity: Names = ()
    """The fields that tell two entities of one page apart. By default, the first."""
    fields: dict[Identifier, EntityField]

    @model_validator(mode="after")
    def _check_fields(self) -> Self:
        if not 0 < len(self.fields) <= MAX_TABLE_FIELDS:
            raise ValueError(f"a type has from 1 to {MAX_TABLE_FIELDS} [fields.NAME] tables")
        names = [*self.fields, *(f.all_as for f in self.fields.values() if f.all_as)]
        if taken := sorted(RESERVED.intersection(names)):
            raise ValueError(f"the field name {taken[0]} is reserved: choose another")
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"all_as = {twice[0]!r} repeats the name of a field")
        for name in self.identity:
            if name not in self.fields:
                hint = suggest(name, self.fields)
                raise ValueError(f"identity names {name!r}, which is not a field. {hint}")
        if self.fields[self.label].multiple:
            raise ValueError(f"the first field, {self.label}, names the entity: it is not multiple")
        statuses = [name for name, field in self.fields.items() if field.kind == "event_status"]
        if any(n != statuses[0] or n == self.label or self.fields[n].multiple for n in statuses):
            raise ValueError(
                "one field at most is an event_status: not the first, and not multiple"
            )
        return self

    @property
    def label(self) -> str:
        """The first field, which names an entity and which every entity has."""
        return next(iter(self.fields))

    @property
    def noun(self) -> str:
        return self.singular or self.name.removesuffix("s").replace("_", " ")

    @property
    def identifying(self) -> tuple[str, ...]:
        return self.identity or (self.label,)

    @property
    def needed(self) -> list[str]:
        return [name for name, f in self.fields.items() if f.required or name == self.label]

    @property
    def golden_fields(self) -> dict[str, EntityField]:
        """The fields, each followed by the list of all its values if it has `all_as`."""
        fields = {}
        for name, field in self.fields.items():
            fields[name] = field
            if field.all_as:
                fields[field.all_as] = EntityField(kind=field.kind, multiple=True)
        return fields

    @property
    def status_field(self) -> str:
        """The field that says whether an event takes place. Empty if there is none."""
        return next((n for n, f in self.fields.items() if f.kind == "event_status"), "")

    def field_for(self, schema_property: str) -> str:
        """The single-valued field that holds a schema.org property. Empty if there is none."""
        single = (name for name, field in self.fields.items() if not field.multiple)
        return next((n for n in single if schema_property in self.fields[n].schema_org), "")

    def counted(self, number: int) -> str:
        return f"{number:,} {self.noun if number == 1 else self.name.replace('_', ' ')}"

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]

    def field(self, name: str) -> EntityField:
        if name not in self.fields:
            raise UsageError(f"{self.name} have no field {name!r}. {suggest(name, self.fields)}")
        return self.fields[name]


@cache
def preset_types() -> Mapping[str, EntityType]:
    written = {name: load_toml(__package__, f"presets/{name}.toml") for name in PRESET}
    return {name: EntityType.model_validate(table) for name, table in written.items()}


def read_type(path: Path) -> EntityType:
    written = read_toml(path, "type file")
    try:
        return EntityType.model_validate(written)
    except ValidationError as error:
        problems = " ".join(_explain(problem) for problem in error.errors()[:5])
        raise UsageError(f"The type file {path} cannot be used. {problems}") from error


def type_text(entity_type: EntityType) -> str:
    """The type as a file that reads back the same. Keys at their defaults are left out."""
    import tomlkit  # slow to import

    written = entity_type.model_dump(mode="json", exclude_defaults=True)
    for name, field in entity_type.fields.items():
        written["fields"][name] = {"kind": field.kind} | written["fields"][name]
    return tomlkit.dumps(written)


def _explain(problem: Mapping[str, Any]) -> str:
    parts = [str(part) for part in problem["loc"] if part != "[key]"]
    key = ".".join(parts)
    if problem["type"] == "missing":
        return f"The key {key} is missing."
    if problem["type"] == "extra_forbidden":
        known = (EntityField if len(parts) > 1 else EntityType).model_fields
        return f"There is no key {key}. {suggest(parts[-1], known)}"
    if problem["type"] == "model_type":
        return f'Write {key} as a table: [{key}], then kind = "text".'
    reason: str = problem["msg"].removeprefix("Value error, ").rstrip(".")
    if not reason.endswith("?"):
        reason += "."
    if not key:
        return reason[0].upper() + reason[1:]
    return f"{key} is {problem['input']!r}: {reason[0].lower()}{reason[1:]}"
