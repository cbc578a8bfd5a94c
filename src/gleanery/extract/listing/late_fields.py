"""Moved."""

from gleanery.extract.listing.later_pages import (
    LateFields,  # noqa: F401 moved
    complete_rows,  # noqa: F401 moved
)
