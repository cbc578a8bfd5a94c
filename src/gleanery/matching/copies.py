"""Moved."""

from gleanery.matching.answers import (
    _PATIENCE,  # noqa: F401 moved
    VAGUE,  # noqa: F401 moved
    question_on_copies,  # noqa: F401 moved
    vague_rows,  # noqa: F401 moved
)
