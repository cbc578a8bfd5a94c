"""Moved."""

from gleanery.deduplication.pairs_file import (
    _COLUMNS,  # noqa: F401 moved
    answered_readings,  # noqa: F401 moved
    describe_stakes,  # noqa: F401 moved
)
