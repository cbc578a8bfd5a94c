"""Moved."""

from gleanery.html.visibility import applies_to_screen  # noqa: F401 moved
