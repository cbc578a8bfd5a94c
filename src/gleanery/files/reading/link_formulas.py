"""Moved."""

from gleanery.files.readers.hyperlink_formulas import HYPERLINK_CALL as CALL  # noqa: F401 moved
from gleanery.files.readers.hyperlink_formulas import FormulaLink as Link  # noqa: F401 moved
from gleanery.files.readers.hyperlink_formulas import (
    LinkFormula,  # noqa: F401 moved
    column_index,  # noqa: F401 moved
    evaluate_link,  # noqa: F401 moved
)
