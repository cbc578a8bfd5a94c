"""Moved."""

from gleanery.html.visibility import find_hiding_selectors as hiding_selectors  # noqa: F401 moved
