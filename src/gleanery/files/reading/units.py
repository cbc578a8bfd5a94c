"""Moved."""

from gleanery.files.readers.units import find_units_rows  # noqa: F401 moved
