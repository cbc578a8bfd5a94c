"""The text of a value, and of a record for its embedding."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from gleanery.core.entities.types import EntityType
from gleanery.core.text import clean
from gleanery.matching.values.blanks import is_blank, may_be_blank

_EMBEDDED_KINDS = ("name", "person", "organisation", "text", "address", "long_text")
_MAX_EMBEDDED = 300


def parts_of(value: object) -> list[str]:
    """A cell's values as texts, without those that stand for nothing."""
    return [text for text in texts_of(value) if not is_blank(text) and not may_be_blank(text)]


def texts_of(value: object) -> list[str]:
    """A cell's values as texts."""
    if value is None:
        return []
    if not isinstance(value, str):
        if isinstance(value, Mapping):
            is_point = "coordinates" in value or any(str(key).startswith("lat") for key in value)
            value = str(dict(value)) if is_point else list(value.values())
        if isinstance(value, set | frozenset):
            value = sorted(value, key=str)
        if isinstance(value, list | tuple):
            return [part for item in value for part in texts_of(item)]
        if isinstance(value, float) and value.is_integer():
            value = int(value)
    text = clean(value.isoformat() if isinstance(value, date) else str(value))
    return [text] if text else []


def embedding_texts(
    records: Sequence[Mapping[str, Any]], entity_type: EntityType | None = None
) -> list[str]:
    """What to embed for each record: its label, then its other words. Never empty."""
    names = None
    if entity_type:
        fields = entity_type.fields.items()
        worded = [name for name, field in fields if field.kind in _EMBEDDED_KINDS]
        names = list(dict.fromkeys([entity_type.label, *worded]))
    texts = []
    for record in records:
        parts = [part for name in names or record for part in parts_of(record.get(name))]
        texts.append(". ".join(parts)[:_MAX_EMBEDDED] or "-")
    return texts
