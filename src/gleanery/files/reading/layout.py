"""Moved."""

from gleanery.files.readers.layout import find_table as laid_out  # noqa: F401 moved
