"""Moved."""

from gleanery.curate.imports.rows import _StatusColumns as StatusColumns  # noqa: F401 moved
