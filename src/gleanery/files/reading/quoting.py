"""Moved."""

from gleanery.files.readers.delimited import NO_SEPARATOR  # noqa: F401 moved
from gleanery.files.readers.delimited import DelimitedRows as Rows  # noqa: F401 moved
from gleanery.files.readers.delimited import _read_rfc_rows as plain_rows  # noqa: F401 moved
from gleanery.files.readers.delimited import _split_lines as lines_of  # noqa: F401 moved
