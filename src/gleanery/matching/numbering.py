"""Moved."""

from gleanery.matching.clustering import number_clusters  # noqa: F401 moved
