"""Moved."""

from gleanery.files.readers.url_lists import _parse_markup as entries_of_markup  # noqa: F401 moved
