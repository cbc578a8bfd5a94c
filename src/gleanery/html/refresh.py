"""Moved."""

from gleanery.html.metadata import refresh_target  # noqa: F401 moved
