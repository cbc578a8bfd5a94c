"""Moved."""

from gleanery.datasets.pairing import scratch_database  # noqa: F401 moved
