"""Moved."""

from gleanery.matching.topics import (
    _ENOUGH_ROWS,  # noqa: F401 moved
    _OF_THE_THING,  # noqa: F401 moved
    _SECONDS,  # noqa: F401 moved
    _UUID,  # noqa: F401 moved
    _are_pages_of_few_sites,  # noqa: F401 moved
    _counts_rows,  # noqa: F401 moved
    _is_id,  # noqa: F401 moved
    _is_short,  # noqa: F401 moved
    _is_upkeep,  # noqa: F401 moved
    without_row_ids,  # noqa: F401 moved
)
