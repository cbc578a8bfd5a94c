"""Moved."""

from gleanery.core.values.dates.clocks import Clock  # noqa: F401 moved
