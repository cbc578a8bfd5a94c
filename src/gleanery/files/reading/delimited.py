"""Moved."""

from gleanery.files.readers.delimited import (
    DECLARED_SEPARATOR,  # noqa: F401 moved
    read_delimited,  # noqa: F401 moved
)
