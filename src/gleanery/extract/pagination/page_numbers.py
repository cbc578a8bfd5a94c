"""Moved."""

from gleanery.extract.pagination.page_urls import PLACEHOLDER as PLACEHOLDER
from gleanery.extract.pagination.page_urls import find_page_step as step_between  # noqa: F401 moved
from gleanery.extract.pagination.page_urls import parse_page_number as number_in  # noqa: F401 moved
