"""Merges several readings of one page, so that each thing on it is one entity."""

from collections.abc import Sequence
from dataclasses import replace

from gleanery.core.entities.events import merge_values
from gleanery.core.entities.found import FoundEntity
from gleanery.core.entities.types import EntityType
from gleanery.core.text import fold_key
from gleanery.curate.identity import EntityVersion, identity_key, rematch
from gleanery.curate.namesakes import NamesakeCheck

_INFERRING_METHODS = ("list", "page")
_SAME_CONTENT = "same"  # where rules and a model differ on one page, one has misread it
_CONFIRMED_CONFIDENCE, _UNCONFIRMED_CONFIDENCE = 0.9, 0.4


def merge_rules_and_model(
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
            joined.append(_with_status_of(entity_type, read, answer))
        else:
            both = _fill_gaps(entity_type, answer, read)
            both = replace(both, source_text=read.source_text, moved_from=read.moved_from)
            joined.append(replace(both, confidence=_CONFIRMED_CONFIDENCE))
    confirmed = set(pairs.values())
    return joined + [
        _mark_unconfirmed(read) for n, read in enumerate(by_rules) if n not in confirmed
    ]


def merge_page_part(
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


def _with_status_of(entity_type: EntityType, read: FoundEntity, answer: FoundEntity) -> FoundEntity:
    status = {n: v for n, v in answer.values.items() if n == entity_type.status_field}
    return _fill_gaps(entity_type, read, replace(answer, values=status))


def _mark_unconfirmed(read: FoundEntity) -> FoundEntity:
    if read.method not in _INFERRING_METHODS:
        return read
    flags = (*read.flags, "The model did not find it.")
    return replace(read, confidence=min(read.confidence, _UNCONFIRMED_CONFIDENCE), flags=flags)
