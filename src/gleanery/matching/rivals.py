"""Moved."""

from gleanery.matching.model import (
    _MAX_GAIN,  # noqa: F401 moved
    _MAX_REPEATS,  # noqa: F401 moved
    _MIN_MATCHES,  # noqa: F401 moved
    _PROPAGATION_ROUNDS,  # noqa: F401 moved
    Odds,  # noqa: F401 moved
    Rivalry,  # noqa: F401 moved
    _contest,  # noqa: F401 moved
    find_handicaps,  # noqa: F401 moved
    find_overlaps,  # noqa: F401 moved
    torn,  # noqa: F401 moved
)
