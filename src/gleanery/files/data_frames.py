"""Moved."""

from gleanery.files.exporters.data_frames import (
    as_pandas,  # noqa: F401 moved
    as_polars,  # noqa: F401 moved
)
