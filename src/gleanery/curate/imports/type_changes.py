"""Moved."""

from gleanery.curate.type_changes import add_type  # noqa: F401 moved
