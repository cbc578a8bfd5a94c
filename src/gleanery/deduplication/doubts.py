"""Moved."""

from gleanery.deduplication.outcome import (
    _MOST_READINGS,  # noqa: F401 moved
    _QUESTIONS,  # noqa: F401 moved
    Doubt,  # noqa: F401 moved
    Doubts,  # noqa: F401 moved
)
