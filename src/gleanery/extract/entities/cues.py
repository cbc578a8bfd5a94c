"""Moved."""

from gleanery.extract.entities.vocabulary import normalize as plain  # noqa: F401 moved
