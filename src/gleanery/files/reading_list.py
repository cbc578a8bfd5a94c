"""Moved."""

from gleanery.files.exporters.markdown import (
    Row,  # noqa: F401 moved
    write_reading_list,  # noqa: F401 moved
)
