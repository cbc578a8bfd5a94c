"""Moved."""

from gleanery.files.readers.workbook_limits import inspect_package  # noqa: F401 moved
from gleanery.files.readers.workbook_limits import read_chunks as chunks_of  # noqa: F401 moved
