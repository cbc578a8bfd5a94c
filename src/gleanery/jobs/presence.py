"""Moved."""

from gleanery.jobs.liveness import live_workers  # noqa: F401 moved
