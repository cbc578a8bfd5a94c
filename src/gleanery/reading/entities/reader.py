"""Reads the entities of one page."""

from collections.abc import Sequence
from datetime import datetime

from gleanery.core.entities.cleaning import UnfitValueError, cleaned
from gleanery.core.entities.found import Found
from gleanery.core.entities.types import EntityType
from gleanery.reading.details.entity import Graph, first
from gleanery.reading.document import Document
from gleanery.reading.json_ld import json_blocks

READER_VERSION = 1
"""Raised when a page would be read differently, so that stored pages are read again."""


def read_page_entities(
    document: Document, types: Sequence[EntityType], fetched_at: datetime
) -> dict[str, list[Found]]:
    """The page's entities, by the name of their type."""
    graph = Graph(json_blocks(document))
    found: dict[str, list[Found]] = {}
    for entity_type in types:
        by_identity = {}
        for thing in graph.things:
            if first(thing.get("@type")) not in entity_type.schema_org:
                continue
            values, flags = {}, []
            for name, field in entity_type.fields.items():
                for path in field.schema_org:
                    value = thing
                    for step in path.split("."):
                        value = (
                            graph.resolved(first(value.get(step)))
                            if isinstance(value, dict)
                            else None
                        )
                    try:
                        value = cleaned(
                            field, value.get("name") if isinstance(value, dict) else value
                        )
                    except UnfitValueError as error:
                        flags.append(f"Left out {name}: {error}")
                        continue
                    if value is not None:
                        values.setdefault(name, value)
            if all(name in values for name in entity_type.needed):
                key = repr([values.get(name) for name in entity_type.identifying])
                text = str(values[entity_type.label])
                by_identity[key] = Found(values, "json-ld", 0.9, text, tuple(flags))
        found[entity_type.name] = list(by_identity.values())
    return found
