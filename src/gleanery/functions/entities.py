"""`read_entities`."""

from collections.abc import Iterable
from datetime import date, datetime, time
from os import PathLike
from pathlib import Path
from typing import Any

from gleanery.core.entities.type_files import preset_types, read_type
from gleanery.core.entities.types import EntityType
from gleanery.core.errors import UsageError
from gleanery.core.paths import is_a_file
from gleanery.core.records import utc_now
from gleanery.core.text import suggest
from gleanery.extract.entities.reader import read_page_entities
from gleanery.functions.given import given_page

TypeName = str | PathLike[str]


def read_entities(
    html: bytes | str,
    url: str,
    *,
    encoding: str | None = None,
    fetched_at: datetime | date | str | None = None,
    types: TypeName | Iterable[TypeName] | None = None,
) -> dict[str, list[dict[str, Any]]]:
    """Find the entities in a page's HTML, by the name of their type. Nothing is fetched.

    `url` is the page's address, and `encoding` the charset of the HTTP header, if there was one.
    `fetched_at` settles the year of a date that lacks one; by default it is now. `types` are names
    of the preset (artists, galleries, events) or paths of type files; by default, the preset.
    """
    document = given_page(html, url, encoding)
    wanted, moment = _types(types), _moment(fetched_at)
    found = read_page_entities(document, wanted, moment)
    return {
        entity_type.name: [
            {
                **{name: entity.values.get(name) for name in entity_type.fields},
                "page_url": document.url,
                "method": entity.method,
                "confidence": entity.confidence,
                "source_text": entity.source_text,
                "flags": list(entity.flags),
            }
            for entity in found[entity_type.name]
        ]
        for entity_type in wanted
    }


def _moment(given: object) -> datetime:
    if given is None:
        return utc_now()
    if isinstance(given, datetime):
        return given
    if isinstance(given, date):
        return datetime.combine(given, time(12))
    try:
        return datetime.fromisoformat(str(given).strip())
    except ValueError as error:
        raise UsageError(f"fetched_at is {given!r}, not a date such as 2026-03-31.") from error


def _types(given: TypeName | Iterable[TypeName] | None) -> list[EntityType]:
    if given is None:
        return list(preset_types().values())
    several = isinstance(given, Iterable) and not isinstance(given, str | bytes | dict)
    by_name: dict[str, EntityType] = {}
    for entity_type in map(_type, given if several else [given]):  # type: ignore[arg-type]
        if by_name.setdefault(entity_type.name, entity_type) != entity_type:
            raise UsageError(f"Two different types are named {entity_type.name}.")
    if not by_name:
        raise UsageError("types is empty. Leave it out to read artists, galleries and events.")
    return list(by_name.values())


def _type(given: object) -> EntityType:
    presets = preset_types()
    if not isinstance(given, str | PathLike):
        raise UsageError(f"A type is a preset's name or a type file's path, not {given!r}.")
    if isinstance(given, str) and given in presets:
        return presets[given]
    if isinstance(given, str) and given.isidentifier() and not is_a_file(given):
        raise UsageError(f"There is no preset or type file {given!r}. {suggest(given, presets)}")
    return read_type(Path(given))
