"""Moved."""

from gleanery.matching.compare_addresses import (
    _EARTH,  # noqa: F401 moved
    _IMAGINED_SPACING,  # noqa: F401 moved
    _LEAST_SPACING,  # noqa: F401 moved
    _MOST_SPACING,  # noqa: F401 moved
    _NEIGHBOURS,  # noqa: F401 moved
    Metres,  # noqa: F401 moved
    PointComparer,  # noqa: F401 moved
    _ramp,  # noqa: F401 moved
    _spacing,  # noqa: F401 moved
)
