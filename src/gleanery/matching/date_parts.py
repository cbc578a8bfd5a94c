"""Moved."""

from gleanery.matching.moments import (
    _SMALL,  # noqa: F401 moved
    _YEAR_LAST,  # noqa: F401 moved
    _date,  # noqa: F401 moved
    _part,  # noqa: F401 moved
    _small_number,  # noqa: F401 moved
    with_separators,  # noqa: F401 moved
    with_whole_dates,  # noqa: F401 moved
)
