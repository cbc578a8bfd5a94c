"""Moved."""

from gleanery.html.structured_data import currencies_within  # noqa: F401 moved
