"""Moved."""

from gleanery.core.values.dates.text import find_dates as scan  # noqa: F401 moved
