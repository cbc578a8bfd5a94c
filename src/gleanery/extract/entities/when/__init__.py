"""Moved."""

from gleanery.core.values.dates.text import find_all_readings as stated_in  # noqa: F401 moved
