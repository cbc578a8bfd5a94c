"""Moved."""

from gleanery.curate.similarity.job import MatchInput as Stock  # noqa: F401 moved
