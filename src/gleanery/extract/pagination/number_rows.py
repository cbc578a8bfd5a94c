"""Moved."""

from gleanery.extract.pagination.numbered_pagers import PAGE_NUMBER  # noqa: F401 moved
