"""Moved."""

from gleanery.files.readers.workbook_formatting import read_xlsx_formatting as read_xlsx_appearance  # noqa: F401 moved
