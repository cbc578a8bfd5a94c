"""Moved."""

from gleanery.extract.proposals.selectors import is_same_list as is_same_list
