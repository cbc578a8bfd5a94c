"""Asks a model for the entities of a page, a part at a time."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, create_model

from gleanery.ai.model import LanguageModel
from gleanery.core.entities.found import Found
from gleanery.core.entities.types import EntityType
from gleanery.core.errors import ModelTruncatedError
from gleanery.curate.extraction.combining import without_repeats
from gleanery.curate.extraction.grounding import Ground
from gleanery.html.document import Document
from gleanery.html.parts import Part, halves, parts_of

# The answer repeats much of a listing, so it is the room for that which bounds a part.
_SMALL_TOKENS, _TOKENS = 1_200, 4_500
_MOST_HALVINGS = 3
_MOST_OF_A_TYPE = 200  # a small model repeats itself for as long as the schema lets it

_TASK = """\
The data is a web page, or a part of one, in Markdown. List every entity of the types below that \
it describes, in JSON. Copy names and texts as the page has them, and never add what it does not \
say. Use null for a value that is not given, and an empty list for a type that is absent. Menus \
and advertisements describe no entities.
Write a date as ISO 8601 in local time, no more precise than the page: 2027-03, 2027-03-04 or \
2027-03-04T19:30. Work out a missing year from the page, or else from the day it was fetched."""


class Answer(NamedTuple):
    found: dict[str, list[Found]]
    ungrounded: int


def ask_about_page(
    model: LanguageModel, document: Document, types: Sequence[EntityType], fetched_on: date
) -> Answer:
    instructions, form = "\n\n".join([_TASK, *map(_described, types)]), _form(types)
    facts = f"Title: {document.title[:200]}\nAddress: {document.url}\nFetched: {fetched_on}\n\n"

    def ask(part: Part, halvings: int) -> Iterator[tuple[Part, dict[str, Any]]]:
        try:
            reply = model.ask("entities", instructions, facts + part.text, form)
        except ModelTruncatedError:
            smaller = halves(part)
            if len(smaller) < 2 or halvings == _MOST_HALVINGS:
                raise
            for half in smaller:
                yield from ask(half, halvings + 1)
        else:
            yield part, reply.model_dump(by_alias=True)

    found: dict[str, list[Found]] = {entity_type.name: [] for entity_type in types}
    ungrounded = 0
    wanted = _SMALL_TOKENS if model.may_be_small else _TOKENS
    for whole in parts_of(document, model.room_for(instructions + facts, form, wanted)):
        for part, reply in ask(whole, 0):
            ground = Ground(part.text, document)
            for entity_type in types:
                read = [ground.entity(entity_type, given) for given in reply[entity_type.name]]
                ungrounded += read.count(None)
                known, fresh = found[entity_type.name], list(filter(None, read))
                found[entity_type.name] = without_repeats(entity_type, known, fresh)
    return Answer(found, ungrounded)


def _described(entity_type: EntityType) -> str:
    fields = (
        f"- {name} ({field.kind.replace('_', ' ')}) {field.description}".rstrip()
        for name, field in entity_type.fields.items()
    )
    return "\n".join([f"{entity_type.name}: {entity_type.description}".rstrip(), *fields])


def _form(types: Sequence[EntityType]) -> type[BaseModel]:
    """Users' names are aliases here, since one such as `copy` would clash with pydantic's."""
    lists: dict[str, Any] = {}
    for entity_type in types:
        fields: dict[str, Any] = {
            f"f{n}": (
                list[str] if field.multiple else str | None,
                Field(None if field.kind == "event_status" else ..., alias=name),
            )
            for n, (name, field) in enumerate(entity_type.fields.items())
        }
        one = create_model(f"Of_{entity_type.name}", **fields)
        bounded = Field(alias=entity_type.name, max_length=_MOST_OF_A_TYPE)
        lists[f"t{len(lists)}"] = (list[one], bounded)  # type: ignore[valid-type]
    return create_model("Entities", **lists)
