"""Moved."""

from gleanery.extract.pagination.page_urls import PLACEHOLDER  # noqa: F401 moved
