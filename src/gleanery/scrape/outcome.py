"""Moved."""

from gleanery.scrape.run.result import Run  # noqa: F401 moved
