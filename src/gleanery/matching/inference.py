"""Moved."""

from gleanery.matching.table import (
    _MAX_CELL,  # noqa: F401 moved
    _MAX_COLUMNS,  # noqa: F401 moved
    _TOPIC_WORTH,  # noqa: F401 moved
    _WORDED,  # noqa: F401 moved
    Records,  # noqa: F401 moved
    _cell,  # noqa: F401 moved
    _cells,  # noqa: F401 moved
    _typed,  # noqa: F401 moved
    _without_copies,  # noqa: F401 moved
    _worth,  # noqa: F401 moved
    declared_columns,  # noqa: F401 moved
    inferred_columns,  # noqa: F401 moved
)
