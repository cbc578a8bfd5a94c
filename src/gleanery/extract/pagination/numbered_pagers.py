"""Moved."""

from gleanery.extract.pagination.pager import PAGE_NUMBER as PAGE_NUMBER
from gleanery.extract.pagination.pager import find_next_option as find_next_option
