"""Moved."""

from gleanery.extract.pagination.numbered_pagers import PAGE_NUMBER as PAGE_NUMBER
