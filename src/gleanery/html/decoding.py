"""Moved."""

from gleanery.html.document import decode  # noqa: F401 moved
