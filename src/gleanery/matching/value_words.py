"""Moved."""

from gleanery.matching.words import VALUE_WORDS  # noqa: F401 moved
