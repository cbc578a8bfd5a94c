"""Moved."""

from gleanery.matching.relevance.scorer import (
    _FACET_WEIGHT,  # noqa: F401 moved
    _FILLERS,  # noqa: F401 moved
    _HEAD_WEIGHT,  # noqa: F401 moved
    _STEM,  # noqa: F401 moved
    ByWords,  # noqa: F401 moved
    _stems,  # noqa: F401 moved
)
