"""Moved."""

from gleanery.ai.model import CircuitBreaker as Outages  # noqa: F401 moved
