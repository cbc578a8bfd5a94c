"""Moved."""

from gleanery.files.readers.layout import find_units_rows as find_units_rows
