"""Moved."""

from gleanery.extract.listing.analysis import ListingAnalysis as Reading  # noqa: F401 moved
from gleanery.extract.listing.analysis import analyse_listing as read_page  # noqa: F401 moved
from gleanery.extract.listing.analysis import find_pager as pager_of  # noqa: F401 moved
