"""Moved."""

from gleanery.matching.linking.likeness import (
    _CANDIDATES,  # noqa: F401 moved
    _MAX_LIKELY,  # noqa: F401 moved
    _MAX_PAIRS,  # noqa: F401 moved
    _MAX_QUERIES,  # noqa: F401 moved
    LikelyPair,  # noqa: F401 moved
    _rows,  # noqa: F401 moved
    find_likely_pairs,  # noqa: F401 moved
)
