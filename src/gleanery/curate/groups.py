"""Moved."""

from gleanery.curate.clusters import DisjointSets as Groups  # noqa: F401 moved
