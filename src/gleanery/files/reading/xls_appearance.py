"""Moved."""

from gleanery.files.readers.workbook_formatting import read_xls_formatting as read_xls_appearance  # noqa: F401 moved
