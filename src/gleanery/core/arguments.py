"""Moved."""

from gleanery.core.limits import check_count as checked_count  # noqa: F401 moved
