"""Moved."""

from gleanery.files.readers.url_lists import _NumberedRow as Row  # noqa: F401 moved
from gleanery.files.readers.url_lists import _parse_rows as entries_of_rows  # noqa: F401 moved
