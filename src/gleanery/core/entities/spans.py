"""Moved."""

from gleanery.core.entities.events import (
    ZONE,  # noqa: F401 moved
    ends_before,  # noqa: F401 moved
    next_morning,  # noqa: F401 moved
)
