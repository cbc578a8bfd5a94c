"""Moved."""

from gleanery.core.limits import backoff_seconds  # noqa: F401 moved
