"""Moved."""

from gleanery.core.sentences import shorten as shortened  # noqa: F401 moved
