"""Moved."""

from gleanery.matching.linking.likeness import Link  # noqa: F401 moved
