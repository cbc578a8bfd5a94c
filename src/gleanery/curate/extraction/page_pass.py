"""Moved."""

from gleanery.curate.extraction.job import PageExtractor as PagePass  # noqa: F401 moved
