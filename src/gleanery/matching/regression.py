"""Moved."""

from gleanery.matching.learning import (
    Array,  # noqa: F401 moved
    corrections,  # noqa: F401 moved
)
