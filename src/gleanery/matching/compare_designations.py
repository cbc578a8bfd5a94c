"""Moved."""

from gleanery.matching.compare_models import (
    _MAX_NUMBERS,  # noqa: F401 moved
    DesignationComparer,  # noqa: F401 moved
    Designations,  # noqa: F401 moved
)
