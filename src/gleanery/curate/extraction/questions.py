"""Moved."""

from gleanery.curate.extraction.model_reader import ModelResult as Answer  # noqa: F401 moved
from gleanery.curate.extraction.model_reader import ask_about_page  # noqa: F401 moved
