"""What an entity type is. docs/entity-types.md describes each key."""

import hashlib
import re
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, model_validator

from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_TABLE_FIELDS
from gleanery.core.text import suggest

Kind = Literal[
    "text", "long_text", "name", "person", "organisation", "address",
    "url", "email", "phone", "code", "number", "year", "date", "event_status",
]  # fmt: skip
MergeRule = Literal["most_complete", "longest", "most_recent", "most_common", "highest", "lowest"]

# An entity and a golden record carry their fields beside these.
RESERVED = frozenset(
    """id entity_id golden_id entity_type page_url method confidence source_text flags extracted
    edits review_status reviewed_at reviewed_by auto_reviewed changed_since_review vanished_at
    source_count source_ids primary_id job_ids created_at updated_at embedding lineage""".split()
)


def _identifier(text: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,49}", text):
        raise ValueError("use lower-case letters, digits and _, starting with a letter")
    return text


def _several(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _spelled_our_way(value: object) -> object:
    return value.lower().replace("ization", "isation") if isinstance(value, str) else value


Identifier = Annotated[str, AfterValidator(_identifier)]
Names = Annotated[tuple[str, ...], BeforeValidator(_several)]


class Field(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: Annotated[Kind, BeforeValidator(_spelled_our_way)] = "text"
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
    fields: dict[Identifier, Field]

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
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
    def golden_fields(self) -> dict[str, Field]:
        """The fields, each followed by the list of all its values if it has `all_as`."""
        fields = {}
        for name, field in self.fields.items():
            fields[name] = field
            if field.all_as:
                fields[field.all_as] = Field(kind=field.kind, multiple=True)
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

    def field(self, name: str) -> Field:
        if name not in self.fields:
            raise UsageError(f"{self.name} have no field {name!r}. {suggest(name, self.fields)}")
        return self.fields[name]
