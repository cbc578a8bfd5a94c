"""Moved."""

from gleanery.matching.linking.fields import (
    _DAY_COUNT,  # noqa: F401 moved
    _DAY_ZERO,  # noqa: F401 moved
    _FULL_YEAR,  # noqa: F401 moved
    _RUN_TOGETHER,  # noqa: F401 moved
    _best_reading,  # noqa: F401 moved
    _day_numbers,  # noqa: F401 moved
    _iso,  # noqa: F401 moved
    _join_date_parts,  # noqa: F401 moved
    _read,  # noqa: F401 moved
    _read_numbers_as_dates,  # noqa: F401 moved
    unify_dates,  # noqa: F401 moved
    with_clock,  # noqa: F401 moved
)
