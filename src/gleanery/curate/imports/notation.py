"""Moved."""

from gleanery.curate.imports.formats import ColumnFormats as Notations  # noqa: F401 moved
from gleanery.curate.imports.formats import FormatHints as Habits  # noqa: F401 moved
from gleanery.curate.imports.formats import FormatKind as Written  # noqa: F401 moved
from gleanery.curate.imports.formats import Texts  # noqa: F401 moved
from gleanery.curate.imports.formats import detect_formats as settled  # noqa: F401 moved
from gleanery.curate.imports.formats import parse_decimal_mark as checked_decimal  # noqa: F401 moved
