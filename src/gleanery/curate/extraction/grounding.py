"""Moved."""

from gleanery.curate.extraction.model_reader import Grounding as Ground  # noqa: F401 moved
