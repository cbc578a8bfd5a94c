"""Moved."""

from gleanery.matching.relevance.scorer import (
    _EVEN_ODDS,  # noqa: F401 moved
    _FACET_SHARE,  # noqa: F401 moved
    _SAME_SUBJECT,  # noqa: F401 moved
    _SLOPE,  # noqa: F401 moved
    _SOFTNESS,  # noqa: F401 moved
    ByMeaning,  # noqa: F401 moved
    Embed,  # noqa: F401 moved
    Matrix,  # noqa: F401 moved
    background,  # noqa: F401 moved
)
