"""Moved."""

from gleanery.matching.relevance.categories import (
    _LEAST_SCORE,  # noqa: F401 moved
    _SHARE_OF_THE_BEST,  # noqa: F401 moved
    Sorter,  # noqa: F401 moved
)
