"""Moved."""

from gleanery.extract.listing.typed_rows import (
    TypedRow,  # noqa: F401 moved
    cell_name,  # noqa: F401 moved
    currency_name,  # noqa: F401 moved
)
