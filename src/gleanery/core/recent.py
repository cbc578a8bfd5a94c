"""Moved."""

from gleanery.core.cache import LRUCache as Recent  # noqa: F401 moved
