"""Moved."""

from gleanery.matching.compare_texts import (
    _MAX_ITEMS,  # noqa: F401 moved
    _SEPARATOR,  # noqa: F401 moved
    ListComparer,  # noqa: F401 moved
    _items,  # noqa: F401 moved
    holds_lists,  # noqa: F401 moved
)
