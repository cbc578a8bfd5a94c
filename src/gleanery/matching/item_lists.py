"""Moved."""

from gleanery.matching.bags import (
    ItemLists,  # noqa: F401 moved
    flags_at,  # noqa: F401 moved
)
