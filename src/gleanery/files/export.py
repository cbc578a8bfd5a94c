"""Moved."""

from gleanery.files.exporters.formats import resolve_format as checked_format  # noqa: F401 moved
