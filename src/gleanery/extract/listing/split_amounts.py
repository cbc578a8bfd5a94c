"""Moved."""

from gleanery.extract.listing.prices import complete_amount as whole_amount  # noqa: F401 moved
