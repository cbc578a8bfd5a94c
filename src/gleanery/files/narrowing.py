"""Moved."""

from gleanery.files.exporters.table import StorageType as Kind  # noqa: F401 moved
from gleanery.files.exporters.table import convert_rows as converted_rows  # noqa: F401 moved
from gleanery.files.exporters.table import infer_storage_types as kinds_of  # noqa: F401 moved
