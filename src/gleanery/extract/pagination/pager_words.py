"""Moved."""

from gleanery.extract.pagination.page_urls import PAGE_PARAMETER  # noqa: F401 moved
