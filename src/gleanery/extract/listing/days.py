"""Moved."""

from gleanery.extract.listing.headings import is_day_heading as names_day  # noqa: F401 moved
