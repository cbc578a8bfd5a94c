"""Moved."""

from gleanery.files.exporters.xlsx import (
    MAX_CELL_LENGTH,  # noqa: F401 moved
    MAX_ROWS,  # noqa: F401 moved
    write_xlsx,  # noqa: F401 moved
)
