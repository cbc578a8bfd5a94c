"""Moved."""

from gleanery.files.exporters.formats import (
    FORMATS,  # noqa: F401 moved
    TEXT_WRITERS,  # noqa: F401 moved
    write_file,  # noqa: F401 moved
    write_stream,  # noqa: F401 moved
)
from gleanery.files.exporters.formats import choose_destination as destination_for  # noqa: F401 moved
from gleanery.files.exporters.formats import resolve_format as checked_format  # noqa: F401 moved
from gleanery.files.exporters.formats import write_atomically as write_whole  # noqa: F401 moved
