"""Moved."""

from gleanery.files.readers.workbooks import read_workbook  # noqa: F401 moved
