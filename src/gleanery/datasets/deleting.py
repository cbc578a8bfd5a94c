"""Moved."""

from gleanery.datasets.history import delete_datasets  # noqa: F401 moved
