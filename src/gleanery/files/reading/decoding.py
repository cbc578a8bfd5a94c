"""Moved."""

from gleanery.files.readers.text import (
    Decoded,  # noqa: F401 moved
    decode,  # noqa: F401 moved
)
