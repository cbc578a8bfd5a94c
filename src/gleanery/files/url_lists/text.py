"""Moved."""

from gleanery.files.readers.url_lists import _find_line_urls as urls_in  # noqa: F401 moved
from gleanery.files.readers.url_lists import _parse_lines as entries_of_text  # noqa: F401 moved
