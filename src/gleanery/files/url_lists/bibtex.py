"""Moved."""

from gleanery.files.readers.url_lists import _BIBTEX_ENTRY as BIBTEX_ENTRY  # noqa: F401 moved
from gleanery.files.readers.url_lists import _parse_bibtex as entries_of_bibtex  # noqa: F401 moved
