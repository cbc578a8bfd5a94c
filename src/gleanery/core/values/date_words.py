"""Moved."""

from gleanery.core.values.dates.words import (
    LANGUAGES,  # noqa: F401 moved
    NAMED_DAYS,  # noqa: F401 moved
    vocabularies,  # noqa: F401 moved
)
