"""Moved."""

from gleanery.files.readers.number_formats import apply_format  # noqa: F401 moved
from gleanery.files.readers.number_formats import changes_cells as shows_more  # noqa: F401 moved
