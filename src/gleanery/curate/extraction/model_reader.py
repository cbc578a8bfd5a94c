"""Asks a language model for a page's entities, a part at a time, and checks them against the page.

A value is grounded if the text that the model was shown states it. Others are dropped or flagged.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple
from urllib.parse import unquote

import pydantic

from gleanery.ai.model import LanguageModel
from gleanery.core.entities.cleaning import UnfitValueError, clean_value
from gleanery.core.entities.events import complete_event
from gleanery.core.entities.found import FoundEntity, Values
from gleanery.core.entities.status import CANCELLED, SCHEDULED, in_any_language, languages
from gleanery.core.entities.types import EntityField, EntityType
from gleanery.core.errors import ModelTruncatedError
from gleanery.core.values.dates.text import find_all_readings
from gleanery.curate.extraction.merging import merge_page_part
from gleanery.extract.entities.vocabulary import normalize
from gleanery.html.chunks import Chunk, split_chunk, split_page
from gleanery.html.document import Document

# The size of a part. The answer repeats much of a listing, and must fit the model's window too.
_SMALL_TOKENS, _TOKENS = 1_200, 4_500
_MAX_HALVINGS = 3
_MAX_ENTITIES_PER_TYPE = 200  # a small model repeats itself for as long as the schema lets it
_TASK = """\
The data is a web page, or a part of one, in Markdown. List every entity of the types below that \
it describes, in JSON. Copy names and texts as the page has them, and never add what it does not \
say. Use null for a value that is not given, and an empty list for a type that is absent. Menus \
and advertisements describe no entities.
Write a date as ISO 8601 in local time, no more precise than the page: 2027-03, 2027-03-04 or \
2027-03-04T19:30. Work out a missing year from the page, or else from the day it was fetched."""
_GROUNDED_CONFIDENCE, _FLAGGED_CONFIDENCE = 0.8, 0.5
_LINES_BEFORE, _LINES_AFTER = 2, 8
_VERBATIM_KINDS = ("name", "person", "organisation", "email", "code")
_LINK_TARGET = re.compile(r"\]\([^)\s]*+")


class ModelResult(NamedTuple):
    found: dict[str, list[FoundEntity]]
    ungrounded: int


def ask_about_page(
    model: LanguageModel, document: Document, types: Sequence[EntityType], fetched_on: date
) -> ModelResult:
    instructions, schema = (
        "\n\n".join([_TASK, *map(_describe_type, types)]),
        _build_answer_schema(types),
    )
    facts = f"Title: {document.title[:200]}\nAddress: {document.url}\nFetched: {fetched_on}\n\n"

    def ask(part: Chunk, halvings: int) -> Iterator[tuple[Chunk, dict[str, Any]]]:
        try:
            reply = model.ask("entities", instructions, facts + part.text, schema)
        except ModelTruncatedError:
            smaller = split_chunk(part)
            if len(smaller) < 2 or halvings == _MAX_HALVINGS:
                raise
            for half in smaller:
                yield from ask(half, halvings + 1)
        else:
            yield part, reply.model_dump(by_alias=True)

    found: dict[str, list[FoundEntity]] = {entity_type.name: [] for entity_type in types}
    ungrounded = 0
    wanted = _SMALL_TOKENS if model.may_be_small else _TOKENS
    for whole in split_page(document, model.token_budget(instructions + facts, schema, wanted)):
        for part, reply in ask(whole, 0):
            grounding = _Grounding(part.text, document)
            for entity_type in types:
                read = [grounding.verify(entity_type, given) for given in reply[entity_type.name]]
                ungrounded += read.count(None)
                known, fresh = found[entity_type.name], list(filter(None, read))
                found[entity_type.name] = merge_page_part(entity_type, known, fresh)
    return ModelResult(found, ungrounded)


def _describe_type(entity_type: EntityType) -> str:
    fields = (
        f"- {name} ({field.kind.replace('_', ' ')}) {field.description}".rstrip()
        for name, field in entity_type.fields.items()
    )
    return "\n".join([f"{entity_type.name}: {entity_type.description}".rstrip(), *fields])


def _build_answer_schema(types: Sequence[EntityType]) -> type[pydantic.BaseModel]:
    """Field names are aliases here, since one such as `copy` would clash with pydantic's."""
    lists: dict[str, Any] = {}
    for entity_type in types:
        fields: dict[str, Any] = {
            f"f{n}": (
                list[str] if field.multiple else str | None,
                pydantic.Field(None if field.kind == "event_status" else ..., alias=name),
            )
            for n, (name, field) in enumerate(entity_type.fields.items())
        }
        one = pydantic.create_model(f"Of_{entity_type.name}", **fields)
        bounded = pydantic.Field(alias=entity_type.name, max_length=_MAX_ENTITIES_PER_TYPE)
        lists[f"t{len(lists)}"] = (list[one], bounded)  # type: ignore[valid-type]
    return pydantic.create_model("Entities", **lists)


class _Grounding:
    """The text that a model was shown, prepared for looking up the values in its answer."""

    def __init__(self, markdown: str, document: Document) -> None:
        self._culture = document.culture
        self._lines = [line for line in markdown.splitlines() if line.strip()]
        # Links are searched apart, or their words would break up the sentences around them.
        shown = [_LINK_TARGET.sub("]", line) for line in self._lines]
        self._plain_lines = [f" {normalize(line)} " for line in shown]
        self._text = f" {normalize(' '.join([*shown, document.title]))} "
        self._raw = unquote(f"{markdown} {document.url} ").replace("\\", "").lower()
        self._stated = find_all_readings(
            "\n".join([document.title, *shown]), document.culture.language
        )

    def verify(self, entity_type: EntityType, given: Mapping[str, Any]) -> FoundEntity | None:
        """The entity with its grounded values. None if its name or a required value is not."""
        values: Values = {}
        flags: list[str] = []
        for name, field in entity_type.fields.items():
            texts = given[name] if field.multiple else [given[name]]
            kept = [text for text in texts if self._verify_value(name, field, text, flags)]
            if (value := clean_value(field, kept)) is not None:
                values[name] = value
        if any(name not in values for name in entity_type.needed):
            return None
        if not self._has_words(label := str(values[entity_type.label])):
            return None
        confidence = _FLAGGED_CONFIDENCE if flags else _GROUNDED_CONFIDENCE
        found = FoundEntity(
            values, "model", confidence, self._find_excerpt(label, values), tuple(flags)
        )
        return complete_event(entity_type, found, self._culture)

    def _verify_value(
        self, name: str, field: EntityField, text: str | None, flags: list[str]
    ) -> bool:
        """Whether to keep the value. Any doubt is added to `flags`."""
        try:
            value = clean_value(field.model_copy(update={"multiple": False}), text)
        except UnfitValueError as error:
            flags.append(f"Left out {name}: {error}")
            return False
        if value is None:
            return False
        if field.kind == "date":
            if not self._has_moment(value):
                flags.append(f"The page does not state the {name} that the model gave.")
        elif field.kind == "event_status":
            if value != SCHEDULED and not self._has_status(value):
                flags.append(f"Left out {name}: the page does not say that it is {value}.")
                return False
        elif not self._has_value(field, value):
            flags.append(f"Left out {name}: the page does not have {str(value)[:80]!r}.")
            return False
        return True

    def _has_value(self, field: EntityField, value: Any) -> bool:
        if field.kind == "url":
            bare = re.sub(r"^https?://(?:www\.)?", "", unquote(value).lower())
            return bare.rstrip("/") in self._raw
        if field.kind in ("phone", "year", "number"):
            digits = re.sub(r"\D", "", str(value).removesuffix(".0"))[-7:]
            return re.search(r"\D{0,3}".join(digits), self._raw) is not None
        return (
            field.kind not in _VERBATIM_KINDS
            or self._has_words(value)
            or value.lower() in self._raw
        )

    def _has_status(self, status: str) -> bool:
        """In a language whose words are not known, the model is believed."""
        if all(language.code != self._culture.language for language in languages()):
            return True
        if status == CANCELLED:
            words = in_any_language("cancelled", "cancellation")
        else:
            words = in_any_language("postponed", "postponement", "moved")
        return words.search(self._raw) is not None

    def _has_words(self, text: str) -> bool:
        """In one line they may come in any order, as in "Picasso, Pablo"."""
        words = normalize(text)
        if not words:
            return text in self._raw
        if f" {words} " in self._text or (not words.isascii() and words in self._text):
            return True
        return any(all(f" {w} " in line for w in words.split()) for line in self._plain_lines)

    def _has_moment(self, moment: str) -> bool:
        year, month, day, hour, minute = [*map(int, re.findall(r"\d+", moment)), *[None] * 4][:5]
        if day is None:
            return str(year) in self._text
        days, clocks = self._stated
        has_day = (year, month, day) in days or (None, month, day) in days
        return has_day and (hour is None or (hour, minute) in clocks)

    def _find_excerpt(self, label: str, values: Values) -> str:
        """The lines around the mention of the name that has most of its other values near it."""
        name, others = (
            normalize(label).split(),
            {*normalize(" ".join(map(str, values.values()))).split()},
        )

        def support(at: int) -> int:
            near = "".join(self._plain_lines[max(0, at - _LINES_BEFORE) : at + _LINES_BEFORE + 1])
            return len(others.intersection(near.split()))

        places = [n for n, line in enumerate(self._plain_lines) if all(w in line for w in name)]
        if not places:
            return label
        at = max(places, key=support)
        return "\n".join(self._lines[max(0, at - _LINES_BEFORE) : at + _LINES_AFTER])
