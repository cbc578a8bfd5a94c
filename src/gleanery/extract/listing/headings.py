"""Moved."""

from gleanery.extract.listing.sections import LONGEST_DAY as LONGEST_DAY
from gleanery.extract.listing.sections import LONGEST_HEADING as LONGEST_HEADING
from gleanery.extract.listing.sections import is_day_heading as is_day_heading
from gleanery.extract.listing.sections import is_heading_like as is_heading_like
from gleanery.extract.listing.sections import looks_like_day as looks_like_day
