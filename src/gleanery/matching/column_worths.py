"""Moved."""

from gleanery.matching.table_facts import (
    _SLIGHT,  # noqa: F401 moved
    ColumnWorths,  # noqa: F401 moved
    weigh_columns,  # noqa: F401 moved
)
