"""Moved."""

from gleanery.files.exporters.parquet import write_parquet  # noqa: F401 moved
