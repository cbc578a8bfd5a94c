"""Moved."""

from gleanery.files.readers.json_rows import read_json  # noqa: F401 moved
