"""Reads one stored page by the rules and, if there is one, by a language model.

The model is asked about a part of the page at a time. A value is grounded if the text that it was
shown states it, and others are dropped or flagged. Its answers are then merged with each other and
with what the rules read, so that each thing on the page is one entity.
"""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from datetime import date
from typing import Any, NamedTuple
from urllib.parse import unquote

import pydantic
import sqlalchemy as sa

from gleanery.ai.model import CircuitBreaker, LanguageModel
from gleanery.core.entities.cleaning import UnfitValueError, clean_value
from gleanery.core.entities.events import complete_event, merge_values
from gleanery.core.entities.found import DOUBTFUL, FoundEntity, Values
from gleanery.core.entities.status import CANCELLED, SCHEDULED, in_any_language, languages
from gleanery.core.entities.types import EntityField, EntityType
from gleanery.core.errors import GleaneryError, ModelError, ModelTruncatedError
from gleanery.core.text import fold_key
from gleanery.core.urls.secrets import Redactions, find_secrets, redact
from gleanery.core.values.dates.text import find_all_readings
from gleanery.curate.extraction.stored_pages import GONE, decompress_html
from gleanery.curate.identity import EntityVersion, NamesakeCheck, identity_key, rematch
from gleanery.extract.entities.artists import ArtistNames
from gleanery.extract.entities.page import TextPage
from gleanery.extract.entities.reader import EntityReader
from gleanery.extract.entities.vocabulary import normalize
from gleanery.html.document import Document
from gleanery.html.markdown import Chunk, split_chunk, split_page
from gleanery.store.database import Database
from gleanery.store.schema import pages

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
_INFERRING_METHODS = ("list", "page")
_SAME_CONTENT = "same"  # where rules and a model differ on one page, one has misread it
_CONFIRMED_CONFIDENCE, _UNCONFIRMED_CONFIDENCE = 0.9, 0.4


class PageEntities(NamedTuple):
    found: dict[str, list[FoundEntity]]
    problem: GleaneryError | None = None
    """Why `found` may not be all that the page has."""
    ungrounded: int = 0
    artist_names: ArtistNames | None = None
    """None if neither artists nor events were read."""


class PageReader:
    """Several threads may read at once."""

    def __init__(
        self, database: Database, model: LanguageModel | None, secrets: Redactions | None
    ) -> None:
        self._database, self._model, self._secrets = database, model, secrets
        self._breaker = CircuitBreaker()

    def read(self, key: str, types: Sequence[EntityType], known_artists: Set[str]) -> PageEntities:
        query = sa.select(*pages.c["url", "html", "headers", "fetched_at"])
        with self._database.read() as connection:
            page = connection.execute(query.where(pages.c.url_hash == key)).one()
        found: dict[str, list[FoundEntity]] = {entity_type.name: [] for entity_type in types}
        if GONE in page.headers:
            return PageEntities(found, artist_names=ArtistNames())
        try:
            html = self.redact(decompress_html(page.html), page.url)
            document = Document(html, self.redact(page.url, page.url))
            reader = EntityReader(TextPage(document, page.fetched_at.date()), known_artists)
            found = {entity_type.name: reader.read(entity_type) for entity_type in types}
        except Exception as error:  # noqa: BLE001  it is listed as this page's failure
            cause = f"{page.url} could not be read ({type(error).__name__}: {error})."
            return PageEntities(found, GleaneryError(cause))
        if self._model is None or self._breaker.fatal_error:
            return PageEntities(found, self._breaker.fatal_error, 0, reader.artist_names)
        try:
            answers, ungrounded = _ask_model(self._model, document, types, page.fetched_at.date())
        except ModelError as error:
            self._breaker.record_error(error)
            return PageEntities(found, error, 0, reader.artist_names)
        self._breaker.record_success()
        both = {t.name: _merge_rules_and_model(t, found[t.name], answers[t.name]) for t in types}
        return PageEntities(both, None, ungrounded, reader.artist_names)

    def redact(self, text: str, url: str) -> str:
        """Text from the page at `url`, without the credentials that it was fetched with."""
        if self._secrets is None:
            return text
        return redact(text, self._secrets | find_secrets(url, named_only=True))

    def close(self) -> None:
        if self._model:
            self._model.close()


def _ask_model(
    model: LanguageModel, document: Document, types: Sequence[EntityType], fetched_on: date
) -> tuple[dict[str, list[FoundEntity]], int]:
    """The grounded entities by type, and the number of those that were not."""
    instructions = "\n\n".join([_TASK, *map(_describe_type, types)])
    schema = _build_answer_schema(types)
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
                found[entity_type.name] = _merge_page_part(entity_type, known, fresh)
    return found, ungrounded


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
        text = "\n".join([document.title, *shown])
        self._stated = find_all_readings(text, document.culture.language)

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
        excerpt = self._find_excerpt(label, values)
        found = FoundEntity(values, "model", confidence, excerpt, tuple(flags))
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
        if field.kind in _VERBATIM_KINDS:
            return self._has_words(value) or value.lower() in self._raw
        return True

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
        name = normalize(label).split()
        others = set(normalize(" ".join(map(str, values.values()))).split())

        def support(at: int) -> int:
            near = "".join(self._plain_lines[max(0, at - _LINES_BEFORE) : at + _LINES_BEFORE + 1])
            return len(others.intersection(near.split()))

        places = [n for n, line in enumerate(self._plain_lines) if all(w in line for w in name)]
        if not places:
            return label
        at = max(places, key=support)
        return "\n".join(self._lines[max(0, at - _LINES_BEFORE) : at + _LINES_AFTER])


def _merge_rules_and_model(
    entity_type: EntityType, by_rules: Sequence[FoundEntity], by_model: Sequence[FoundEntity]
) -> list[FoundEntity]:
    """The site's own markup outranks the model, and the model outranks what rules infer."""
    pairs, joined = _pair_up(entity_type, by_rules, by_model, _SAME_CONTENT), []
    for index, answer in enumerate(by_model):
        if index not in pairs:
            joined.append(answer)
        elif (read := by_rules[pairs[index]]).method not in _INFERRING_METHODS:
            joined.append(_fill_gaps(entity_type, read, answer))
        elif answer.flags:  # the model gave values that the page does not have
            status = {n: v for n, v in answer.values.items() if n == entity_type.status_field}
            joined.append(_fill_gaps(entity_type, read, replace(answer, values=status)))
        else:
            both = _fill_gaps(entity_type, answer, read)
            both = replace(both, source_text=read.source_text, moved_from=read.moved_from)
            flags = tuple(flag for flag in both.flags if flag != DOUBTFUL)
            confidence = max(read.confidence, _CONFIRMED_CONFIDENCE)
            joined.append(replace(both, confidence=confidence, flags=flags))
    confirmed = set(pairs.values())
    others = [read for index, read in enumerate(by_rules) if index not in confirmed]
    return [*joined, *map(_mark_unconfirmed, others)]


def _merge_page_part(
    entity_type: EntityType, known: Sequence[FoundEntity], fresh: Sequence[FoundEntity]
) -> list[FoundEntity]:
    """Add the entities of a further part of the page, which may repeat or complete known ones."""
    unique: dict[str, FoundEntity] = {}
    check = NamesakeCheck(entity_type)
    for number, one in enumerate(fresh):
        key = identity_key(entity_type, one.values)
        if key in unique and check.is_namesake(unique[key].values, {}, one.values):
            key += f" {number}"
        unique[key] = _fill_gaps(entity_type, unique[key], one) if key in unique else one
    joined, distinct = list(known), list(unique.values())
    pairs = _pair_up(entity_type, known, distinct)
    for index, one in enumerate(distinct):
        at = pairs.get(index)
        if at is not None and _name_key(entity_type, known[at]) == _name_key(entity_type, one):
            joined[at] = _fill_gaps(entity_type, joined[at], one)
        else:
            joined.append(one)
    return joined


def _name_key(entity_type: EntityType, found: FoundEntity) -> str:
    return fold_key(str(found.values[entity_type.label]))


def _pair_up(
    entity_type: EntityType,
    old: Sequence[FoundEntity],
    new: Sequence[FoundEntity],
    content_hash: str | None = None,
) -> dict[int, int]:
    """As `rematch`, but ignoring links: on one page, different things often share one."""
    links = {name for name, field in entity_type.fields.items() if field.kind == "url"}
    links -= {*entity_type.identifying}

    def as_version(found: FoundEntity) -> EntityVersion:
        values = {name: value for name, value in found.values.items() if name not in links}
        return EntityVersion(values, None, "", content_hash)

    return rematch(entity_type, [*map(as_version, old)], [*map(as_version, new)])


def _fill_gaps(entity_type: EntityType, first: FoundEntity, second: FoundEntity) -> FoundEntity:
    values = merge_values(entity_type, first.values, second.values)
    if values == first.values:
        return first
    flags = tuple(dict.fromkeys(first.flags + second.flags))
    return replace(first, values=values, flags=flags)


def _mark_unconfirmed(read: FoundEntity) -> FoundEntity:
    if read.method not in _INFERRING_METHODS:
        return read
    flags = (*read.flags, "The model did not find it.")
    return replace(read, confidence=min(read.confidence, _UNCONFIRMED_CONFIDENCE), flags=flags)
