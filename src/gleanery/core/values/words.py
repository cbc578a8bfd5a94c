"""Moved."""

from gleanery.core.text import ascii_digits  # noqa: F401 moved
