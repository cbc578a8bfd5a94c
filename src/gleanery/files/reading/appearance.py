"""Moved."""

from gleanery.files.readers.workbook_formatting import URL_HEADERS  # noqa: F401 moved
from gleanery.files.readers.workbook_formatting import Position as Place  # noqa: F401 moved
from gleanery.files.readers.workbook_formatting import SheetFormatting as Appearance  # noqa: F401 moved
from gleanery.files.readers.workbook_formatting import expose_links as with_addresses  # noqa: F401 moved
