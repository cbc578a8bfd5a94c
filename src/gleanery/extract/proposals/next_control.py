"""Moved."""

from gleanery.extract.proposals.selectors import stays_on_site  # noqa: F401 moved
