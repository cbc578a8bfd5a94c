"""Moved."""

from gleanery.core.records import ResultPage as Slice  # noqa: F401 moved
from gleanery.core.records import check_window as checked_window  # noqa: F401 moved
from gleanery.core.records import take_page as slice_of  # noqa: F401 moved
