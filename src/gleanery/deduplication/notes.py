"""Moved."""

from gleanery.deduplication.earlier_run import (
    _APART,  # noqa: F401 moved
    _FORMERLY,  # noqa: F401 moved
    _JOINED,  # noqa: F401 moved
    _SETTLED,  # noqa: F401 moved
    UNITS,  # noqa: F401 moved
    Notes,  # noqa: F401 moved
    evidence_in,  # noqa: F401 moved
)
