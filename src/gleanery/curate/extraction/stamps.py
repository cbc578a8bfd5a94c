"""What a page was last read with, by type, and so whether reading it again could find more."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from gleanery.core.entities.types import EntityType
from gleanery.curate.extraction.plan import Plan
from gleanery.curate.extraction.stored_pages import GONE
from gleanery.extract.entities.version import READER_VERSION


def stamp(page: sa.Row[Any], entity_type: EntityType, model: str | None) -> dict[str, Any]:
    return {
        "content": GONE if GONE in page.headers else page.content_hash,
        "type": entity_type.fingerprint,
        "reader": READER_VERSION,
        "model": model,
    }


def due_types(page: sa.Row[Any], types: Sequence[EntityType], plan: Plan) -> list[EntityType]:
    stamps = page.extracted_with or {}
    return [
        entity_type
        for entity_type in types
        if plan.again
        or not _stands(stamps.get(entity_type.name, {}), stamp(page, entity_type, plan.model))
    ]


def _stands(stored: dict[str, Any], wanted: dict[str, Any]) -> bool:
    """A model's reading is not given up for one without a model."""
    if stored.get("model") and not wanted["model"]:
        return all(stored.get(name) == wanted[name] for name in ("content", "type"))
    return stored == wanted
