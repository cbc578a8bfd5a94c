"""Moved."""

from gleanery.matching.signals import distinctions  # noqa: F401 moved
