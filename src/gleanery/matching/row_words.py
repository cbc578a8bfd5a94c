"""Moved."""

from gleanery.matching.features import (
    _MAX_TEXT,  # noqa: F401 moved
    _PUNCTUATION,  # noqa: F401 moved
    _WITH_DIGIT,  # noqa: F401 moved
    RowWords,  # noqa: F401 moved
    _is_code,  # noqa: F401 moved
    _words,  # noqa: F401 moved
)
