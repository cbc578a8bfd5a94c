"""Drafts, which are things in schema.org's terms, and their conversion to entities of a type."""

import dataclasses
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from gleanery.core.entities.cleaning import UnfitValueError, clean_value
from gleanery.core.entities.events import complete_event, merge_values
from gleanery.core.entities.found import (
    DOUBTFUL,
    MAX_SOURCE_TEXT,
    MIN_UNFLAGGED,
    FoundEntity,
    Values,
    as_list,
)
from gleanery.core.entities.status import CANCELLED, POSTPONED, StatusNotice
from gleanery.core.entities.types import EntityField, EntityType, preset_types
from gleanery.extract.entities.page import Span, TextPage
from gleanery.extract.entities.vocabulary import name_key

Props = dict[str, Any]

STATUS = "readStatus"
"""The property that holds an event's status once all that the page says of it is weighed."""
NO_DATE = "The page gives no date."

EVENT_KINDS = frozenset(preset_types()["events"].schema_org)
PERFORMER_KINDS = frozenset(preset_types()["artists"].schema_org)
GROUP_KINDS = PERFORMER_KINDS - {"Person"}
"""A type with one of these is read as artists are."""
VENUE_KINDS = frozenset(preset_types()["galleries"].schema_org)
_ADDRESS = ("streetAddress", "postalCode", "addressLocality", "addressRegion", "addressCountry")
_MAX_ENTITIES = 5_000
_MAX_NAME = 300


@dataclasses.dataclass(eq=False)
class Draft:
    """A thing as one method read it, before its values are cleaned."""

    kinds: tuple[str, ...]
    props: Props
    """By schema.org property: texts, further `Props`, or lists of either."""
    method: str
    confidence: float
    source: str
    flags: list[str] = dataclasses.field(default_factory=list)
    span: Span | None = None
    """Where in the page's text it was read."""
    fields: dict[str, list[str]] = dataclasses.field(default_factory=dict)
    """Texts that the page labels with the names of a type's own fields."""
    about: Span | None = None
    """All the text that is about it, where `span` is only its title."""
    notices: list[StatusNotice] = dataclasses.field(default_factory=list)
    """What its title, or the page beside it, says of whether it takes place."""
    is_in_series: bool = False
    """Whether it is one of the dates of a schedule."""
    role: str = ""
    """The property through which another thing of the markup holds it, such as `performer`."""

    @property
    def name(self) -> str:
        return self.text("name")

    @property
    def start(self) -> str:
        return self.text("startDate")

    @property
    def day(self) -> str:
        return self.start[:10]

    @property
    def is_run(self) -> bool:
        """Whether it is an event of several days, with no time."""
        return self.text("endDate")[:10] > self.day and "T" not in self.start

    def text(self, path: str) -> str:
        if "." not in path and isinstance(value := self.props.get(path) or "", str):
            return value  # by far the commonest case
        return first_text(self.props, path)


def values_at(props: Props, path: str) -> list[Any]:
    """The values at a dotted path, such as `location.name`."""
    values: list[Any] = [props]
    for step in path.split("."):
        values = [one for v in values if isinstance(v, dict) for one in as_list(v.get(step))]
    return values


def texts_at(props: Props, path: str) -> list[str]:
    """The values as texts. A thing stands for its name, and an address for its parts."""
    return list(filter(None, map(as_text, values_at(props, path))))


def first_text(props: Props, path: str) -> str:
    return next(iter(texts_at(props, path)), "")


def as_text(value: Any) -> str:
    if not isinstance(value, dict):
        return value if isinstance(value, str) else ""
    name = first_text(value, "name")
    if name and value.keys().isdisjoint(_ADDRESS):
        return name
    street, code, town, region, country = (first_text(value, key) for key in _ADDRESS)
    is_address = "PostalAddress" in as_list(value.get("@type"))
    if (street or town) and (is_address or not name):
        area = [town, f"{region} {code}"] if region else [f"{code} {town}"]
        rest = [part.strip() for part in (*area, country) if part.strip() not in street]
        return ", ".join(filter(None, [street, *rest]))
    person = " ".join([*texts_at(value, "givenName"), *texts_at(value, "familyName")])
    others = (text for key in ("value", "url", "address") for text in texts_at(value, key))
    return name or person or next(others, "")


def field_words(name: str, field: EntityField) -> list[str]:
    """The keys of the words by which a page may label the field."""
    properties = [path.partition(".")[0] for path in field.schema_org]
    return list(dict.fromkeys(map(name_key, (name, *field.aliases, *properties))))


def build_entities(
    page: TextPage, entity_type: EntityType, drafts: Iterable[Draft], preset: EntityType | None
) -> list[FoundEntity]:
    """One entity for each identity. Fields that name no schema.org property take `preset`'s."""
    paths = {name: _property_paths(entity_type, name, preset) for name in entity_type.fields}
    found: dict[tuple[str, ...], FoundEntity] = {}
    # The events of a page repeat their venue, their dates and much else.
    clean_text = cache(lambda name, text: _clean_text(page, entity_type.fields[name], text))
    for draft in drafts:
        values, flags = _clean_values(entity_type, paths, draft, clean_text)
        if any(name not in values for name in entity_type.needed):
            continue
        if len(str(values[entity_type.label])) > _MAX_NAME:
            continue
        key = tuple(name_key(str(values.get(name, ""))) for name in entity_type.identifying)
        years = {n: value for n, value in values.items() if entity_type.fields[n].kind == "year"}
        if key in found and any(found[key].values.get(n, v) != v for n, v in years.items()):
            key += tuple(map(str, years.values()))  # a namesake, such as one born in another year
        confidence = round(draft.confidence, 2)
        if first := found.get(key):
            first.values.update(merge_values(entity_type, first.values, values))
            if confidence > first.confidence:
                found[key] = dataclasses.replace(first, confidence=confidence)
        elif len(found) < _MAX_ENTITIES:
            source = (draft.source or str(values[entity_type.label]))[:MAX_SOURCE_TEXT]
            former = (draft.text("previousStartDate"), *(n.former_date for n in draft.notices))
            moved_from = tuple(filter(None, former))
            found[key] = FoundEntity(values, draft.method, confidence, source, flags, moved_from)
    return [_flag_doubt(complete_event(entity_type, one, page.culture)) for one in found.values()]


def _flag_doubt(found: FoundEntity) -> FoundEntity:
    """One that has a flag already gives a more exact reason to check it."""
    if found.flags or found.confidence >= MIN_UNFLAGGED:
        return found
    return dataclasses.replace(found, flags=(DOUBTFUL,))


def _property_paths(
    entity_type: EntityType, name: str, preset: EntityType | None
) -> tuple[str, ...]:
    field = entity_type.fields[name]
    if field.kind == "event_status":
        return (STATUS, "eventStatus")
    if field.schema_org:
        return field.schema_org
    if name == entity_type.label:
        return ("name", "title", "headline")
    for other, preset_field in preset.fields.items() if preset else ():
        if set(field_words(name, field)) & set(field_words(other, preset_field)):
            return (STATUS,) if preset_field.kind == "event_status" else preset_field.schema_org
    head, *rest = name.split("_")
    return (head + "".join(map(str.title, rest)),)


def _clean_values(
    entity_type: EntityType,
    paths: dict[str, tuple[str, ...]],
    draft: Draft,
    clean_text: Callable[[str, str], Any],
) -> tuple[Values, tuple[str, ...]]:
    values, flags = {}, list(draft.flags)
    for name, field in entity_type.fields.items():
        given = (path for path in paths[name] if draft.props.get(path.partition(".")[0]))
        stated = (texts_at(draft.props, path) for path in given)
        texts = next(filter(None, stated), None) or draft.fields.get(name, [])
        if not texts:
            continue
        parts = []
        for text in texts if field.multiple else texts[:1]:
            try:
                parts.append(clean_text(name, text))
            except UnfitValueError as error:
                flags.append(f"Left out {name}: {error}")
        if parts := list(dict.fromkeys(part for part in parts if part is not None)):
            values[name] = parts if field.multiple else parts[0]
    status, label = draft.text(STATUS), entity_type.label
    if status in (CANCELLED, POSTPONED) and not entity_type.status_field and label in values:
        values[label] = f"{status.title()}: {values[label]}"  # the type has no field for it
    return values, tuple(dict.fromkeys(flags))


def _clean_text(page: TextPage, field: EntityField, text: str) -> Any:
    if field.kind == "date":
        text = page.parse_moment(text) or text
    elif field.kind == "url" and text.startswith(("/", "./", "../", "?")):
        text = page.document.link(text) or text
    value = clean_value(field, text)
    return value[0] if field.multiple and value else value
