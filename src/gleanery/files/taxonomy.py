"""Moved."""

from gleanery.files.readers.taxonomy import (
    Names,  # noqa: F401 moved
    read_taxonomy,  # noqa: F401 moved
)
from gleanery.files.readers.taxonomy import parse_taxonomy as taxonomy_in  # noqa: F401 moved
