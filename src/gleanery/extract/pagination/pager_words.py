"""Moved."""

from gleanery.extract.pagination.page_urls import PAGE_PARAMETER as PAGE_PARAMETER
