"""Keeps a token in each link from making every entity of an origin new or changed."""

from collections.abc import Sequence

from gleanery.core.entities.found import Values
from gleanery.core.entities.types import EntityType
from gleanery.core.link_tokens import Sighting, find_tokens, without_tokens

_MOST_SIGHTINGS = 2000


def with_known_links(
    entity_type: EntityType, stored: Sequence[Values], fresh: Sequence[Values]
) -> list[Values]:
    """The fresh values, with the stored link in place of each that differs only in a token."""
    result = list(fresh)
    for name in (name for name, field in entity_type.fields.items() if field.kind == "url"):
        old, new = (_sightings(entity_type, side, name) for side in (stored, fresh))
        places = find_tokens(old[:_MOST_SIGHTINGS], new[:_MOST_SIGHTINGS])
        if not places:
            continue
        known = {(item, without_tokens(url, places)): url for item, url in old}
        for index, values in enumerate(result):
            if value := values.get(name):
                item = _name_of(entity_type, values)
                urls = [known.get((item, without_tokens(u, places)), u) for u in _listed(value)]
                result[index] = values | {name: urls if isinstance(value, list) else urls[0]}
    return result


def _sightings(entity_type: EntityType, side: Sequence[Values], name: str) -> list[Sighting]:
    """In order of their names, so that the first of two sides are of the same items."""
    return sorted(
        Sighting(_name_of(entity_type, values), url)
        for values in side
        for url in _listed(values.get(name))
    )


def _name_of(entity_type: EntityType, values: Values) -> str:
    names = (name for name in entity_type.identifying if entity_type.fields[name].kind != "url")
    return repr([values.get(name) for name in (entity_type.label, *names)])


def _listed(value: object) -> list[str]:
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, str)]
