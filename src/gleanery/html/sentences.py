"""Moved."""

from gleanery.core.sentences import (
    first_sentence,  # noqa: F401 moved
    sentence_spans,  # noqa: F401 moved
)
from gleanery.core.sentences import first_sentences as opening  # noqa: F401 moved
from gleanery.core.sentences import shorten as shortened  # noqa: F401 moved
