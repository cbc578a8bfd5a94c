"""Moved."""

from gleanery.files.readers.workbook_formatting import read_ods_formatting as read_ods_appearance  # noqa: F401 moved
