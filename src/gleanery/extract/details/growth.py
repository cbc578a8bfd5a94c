"""Moved."""

from gleanery.extract.details.learning import extend_plan as grown  # noqa: F401 moved
