"""Moved."""

from gleanery.matching.linking.record_lists import (
    _MAX_BLOCKS,  # noqa: F401 moved
    _SURELY_APART,  # noqa: F401 moved
    Blocks,  # noqa: F401 moved
    Layout,  # noqa: F401 moved
    _are_mixed,  # noqa: F401 moved
    _exclusions,  # noqa: F401 moved
    _join_overlapping,  # noqa: F401 moved
    find_blocks,  # noqa: F401 moved
    join_nested,  # noqa: F401 moved
    renumber,  # noqa: F401 moved
)
