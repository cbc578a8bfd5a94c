"""Moved."""

from gleanery.files.exporters.table import ExportColumn as Column  # noqa: F401 moved
from gleanery.files.exporters.table import ExportTable as Table  # noqa: F401 moved
from gleanery.files.exporters.table import list_as_text  # noqa: F401 moved
from gleanery.files.exporters.table import parse_iso_date as as_date  # noqa: F401 moved
