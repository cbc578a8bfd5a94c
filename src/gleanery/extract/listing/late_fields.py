"""Moved."""

from gleanery.extract.listing.later_pages import LateFields as LateFields
from gleanery.extract.listing.later_pages import complete_rows as complete_rows
