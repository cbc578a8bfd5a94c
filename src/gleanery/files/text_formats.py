"""Moved."""

from gleanery.files.exporters.csv_json import (
    write_csv,  # noqa: F401 moved
    write_json,  # noqa: F401 moved
    write_json_lines,  # noqa: F401 moved
)
