"""Moved."""

from gleanery.extract.pagination.page_urls import PLACEHOLDER as PLACEHOLDER
