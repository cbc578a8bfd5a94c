"""Moved."""

from gleanery.extract.proposals.selectors import is_same_list  # noqa: F401 moved
