"""Moved."""

from gleanery.files.readers.tables import (
    ENDINGS,  # noqa: F401 moved
    read_sheet,  # noqa: F401 moved
)
