"""Moved."""

from gleanery.extract.pagination.numbered_pagers import find_next_option as next_option  # noqa: F401 moved
