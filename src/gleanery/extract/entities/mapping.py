"""Makes entities of drafts, through the schema.org properties that a type's fields name."""

from collections.abc import Iterable
from typing import Any

from gleanery.core.entities.cleaning import UnfitValueError, clean_value
from gleanery.core.entities.events import complete_event, merge_values
from gleanery.core.entities.found import MAX_SOURCE_TEXT, FoundEntity, Values
from gleanery.core.entities.status import CANCELLED, POSTPONED
from gleanery.core.entities.types import EntityField, EntityType
from gleanery.extract.entities.cues import name_key
from gleanery.extract.entities.draft import STATUS, Draft, texts_at
from gleanery.extract.entities.moments import iso_moment
from gleanery.extract.entities.page import Page

_MAX_ENTITIES = 5_000
_MAX_NAME = 300


def field_words(name: str, field: EntityField) -> list[str]:
    """The keys of the words by which a page may label the field."""
    properties = [path.partition(".")[0] for path in field.schema_org]
    return list(dict.fromkeys(map(name_key, (name, *field.aliases, *properties))))


def entities_of(
    page: Page, entity_type: EntityType, drafts: Iterable[Draft], like: EntityType | None
) -> list[FoundEntity]:
    """One for each identity. `like` is the preset that lends paths to fields with none."""
    paths = {name: _paths(entity_type, name, like) for name in entity_type.fields}
    found: dict[tuple[str, ...], FoundEntity] = {}
    for draft in drafts:
        values, flags = _values(page, entity_type, paths, draft)
        if any(name not in values for name in entity_type.needed):
            continue
        if len(str(values[entity_type.label])) > _MAX_NAME:
            continue
        key = tuple(name_key(str(values.get(name, ""))) for name in entity_type.identifying)
        if key in found and any(
            found[key].values.get(n, v) != v for n, v in _years(entity_type, values)
        ):
            key += tuple(str(year) for _, year in _years(entity_type, values))  # a namesake
        if first := found.get(key):
            first.values.update(merge_values(entity_type, first.values, values))
        elif len(found) < _MAX_ENTITIES:
            source = (draft.source or str(values[entity_type.label]))[:MAX_SOURCE_TEXT]
            former = (draft.text("previousStartDate"), *(n.former_date for n in draft.notices))
            confidence, moved_from = round(draft.confidence, 2), tuple(filter(None, former))
            found[key] = FoundEntity(values, draft.method, confidence, source, flags, moved_from)
    return [complete_event(entity_type, one, page.culture) for one in found.values()]


def _years(entity_type: EntityType, values: Values) -> list[tuple[str, object]]:
    return [(n, value) for n, value in values.items() if entity_type.fields[n].kind == "year"]


def _paths(entity_type: EntityType, name: str, like: EntityType | None) -> tuple[str, ...]:
    field = entity_type.fields[name]
    if field.kind == "event_status":
        return (STATUS, "eventStatus")
    if field.schema_org:
        return field.schema_org
    if name == entity_type.label:
        return ("name", "title", "headline")
    for other, preset in like.fields.items() if like else ():
        if set(field_words(name, field)) & set(field_words(other, preset)):
            return (STATUS,) if preset.kind == "event_status" else preset.schema_org
    head, *rest = name.split("_")
    return (head + "".join(map(str.title, rest)),)


def _values(
    page: Page, entity_type: EntityType, paths: dict[str, tuple[str, ...]], draft: Draft
) -> tuple[Values, tuple[str, ...]]:
    values, flags = {}, list(draft.flags)
    for name, field in entity_type.fields.items():
        stated = (texts_at(draft.props, path) for path in paths[name])
        texts = next(filter(None, stated), None) or draft.fields.get(name, [])
        parts = []
        for text in texts if field.multiple else texts[:1]:
            try:
                parts.append(_value(page, field, text))
            except UnfitValueError as error:
                flags.append(f"Left out {name}: {error}")
        if (value := clean_value(field, parts)) is not None:
            values[name] = value
    status, label = draft.text(STATUS), entity_type.label
    if status in (CANCELLED, POSTPONED) and not entity_type.status_field and label in values:
        values[label] = f"{status.title()}: {values[label]}"  # the type has no field for it
    return values, tuple(dict.fromkeys(flags))


def _value(page: Page, field: EntityField, text: str) -> Any:
    if field.kind == "date":
        text = iso_moment(page, text) or text
    elif field.kind == "url" and text.startswith(("/", "./", "../", "?")):
        text = page.document.link(text) or text
    value = clean_value(field, text)
    return value[0] if field.multiple and value else value
