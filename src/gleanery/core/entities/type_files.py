"""Moved."""

from gleanery.core.entities.types import (
    preset_types,  # noqa: F401 moved
    read_type,  # noqa: F401 moved
    type_text,  # noqa: F401 moved
)
