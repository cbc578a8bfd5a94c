"""Moved."""

from gleanery.store.upgrade import drop_views  # noqa: F401 moved
