"""Moved."""

from gleanery.files.exporters.table import ExportColumn as Column  # noqa: F401 moved
from gleanery.files.exporters.table import ExportTable as Table  # noqa: F401 moved
